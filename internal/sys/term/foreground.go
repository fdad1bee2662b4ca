//go:build unix

package term

import "golang.org/x/sys/unix"

// Foreground returns the group that has the terminal on fd. A group outside
// this process's pid namespace is 0.
func Foreground(fd int) (int, error) {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return int(int32(group)), err
}

// SetForeground hands the terminal to a group, even from the background.
func SetForeground(fd, group int) error {
	defer holdSIGTTOU()()
	return unix.IoctlSetPointerInt(fd, unix.TIOCSPGRP, group)
}
