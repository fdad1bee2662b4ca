// Package account reads /etc/passwd. os/user leaves out the shell, and without cgo
// it makes up an account from the environment for a user who has none.
package account

import (
	"math"
	"os"
	"strconv"
	"strings"

	"gsh/internal/sys/fsys"
)

// Account is a line of /etc/passwd.
type Account struct{ Home, Shell string }

// Named returns a user's account.
func Named(name string) (_ Account, found bool) { return find(0, name) }

// Own returns this user's account, or what bash takes for a user who has none.
func Own() Account {
	if own, found := find(2, strconv.Itoa(os.Getuid())); found {
		return own
	}
	return Account{"/", "/bin/sh"}
}

func find(field int, value string) (_ Account, found bool) {
	data, _ := fsys.Read("/etc/passwd", math.MaxInt32) // a container may have none
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), ":"); len(fields) == 7 && fields[field] == value {
			return Account{fields[5], fields[6]}, true
		}
	}
	return Account{}, false
}
