//go:build unix

// Package foreground reads and sets the process group that has a terminal.
package foreground

import (
	"golang.org/x/sys/unix"
)

// Group returns the group that has the terminal on fd. A group outside this
// process's pid namespace is 0.
func Group(fd int) (int, error) {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return int(int32(group)), err
}

// Give hands the terminal to a group, even from the background.
func Give(fd, group int) error {
	defer holdSIGTTOU()()
	return unix.IoctlSetPointerInt(fd, unix.TIOCSPGRP, group)
}
