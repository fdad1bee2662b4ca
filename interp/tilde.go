//go:build unix

package interp

import (
	"strings"

	"gsh/internal/sys/account"
)

func (sh *shell) home() string {
	if home, set := sh.variable("HOME").Value(); set {
		return home
	}
	return account.Own().Home
}

// tilde returns the directory that ~prefix names.
func (sh *shell) tilde(prefix string) (string, bool) {
	switch prefix {
	case "":
		return sh.home(), true
	case "+":
		return sh.variable("PWD").Value()
	case "-":
		return sh.variable("OLDPWD").Value()
	}
	dirs := sh.directories()
	if at, isIndex := stackIndex(prefix, len(dirs)); isIndex && at >= 0 {
		return dirs[at], true
	}
	a, found := account.Named(prefix)
	return a.Home, found
}

func (sh *shell) expandTilde(name string) string {
	if !strings.HasPrefix(name, "~") {
		return name
	}
	prefix, _, _ := strings.Cut(name[1:], "/")
	if dir, ok := sh.tilde(prefix); ok {
		return dir + name[1+len(prefix):]
	}
	return name
}
