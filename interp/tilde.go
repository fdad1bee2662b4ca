//go:build unix

package interp

import (
	"math"
	"os"
	"strconv"
	"strings"

	"gsh/internal/sys/fsys"
)

// account is a line of /etc/passwd. os/user would need cgo on some systems.
type account struct{ name, id, home, shell string }

func accounts() (all []account) {
	data, _ := fsys.Read("/etc/passwd", math.MaxInt32) // a container may have none
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) == 7 {
			all = append(all, account{fields[0], fields[2], fields[5], fields[6]})
		}
	}
	return all
}

func ownAccount() account {
	id := strconv.Itoa(os.Getuid())
	for _, a := range accounts() {
		if a.id == id {
			return a
		}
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
	for _, a := range accounts() {
		if a.name == prefix {
			return a.home, true
		}
	}
	return "", false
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
