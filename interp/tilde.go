//go:build unix

package interp

import (
	"math"
	"os"
	"strconv"
	"strings"

	"gsh/internal/sys/fsys"
)

// account is a line of /etc/passwd. os/user leaves out the shell, and without cgo
// it makes up an account from the environment for a user who has none.
type account struct{ name, id, home, shell string }

func findAccount(wanted func(account) bool) (account, bool) {
	data, _ := fsys.Read("/etc/passwd", math.MaxInt32) // a container may have none
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) == 7 {
			if a := (account{fields[0], fields[2], fields[5], fields[6]}); wanted(a) {
				return a, true
			}
		}
	}
	return account{}, false
}

func ownAccount() account {
	id := strconv.Itoa(os.Getuid())
	if a, found := findAccount(func(a account) bool { return a.id == id }); found {
		return a
	}
	return account{home: "/", shell: "/bin/sh"}
}

func (sh *shell) home() string {
	if home, set := sh.variable("HOME").Value(); set {
		return home
	}
	return ownAccount().home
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
	a, found := findAccount(func(a account) bool { return a.name == prefix })
	return a.home, found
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
