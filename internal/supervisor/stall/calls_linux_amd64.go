package stall

import "golang.org/x/sys/unix"

// portableCall maps an older system call to the one that takes the same first arguments.
func portableCall(number int) int {
	switch number {
	case unix.SYS_POLL:
		return unix.SYS_PPOLL
	case unix.SYS_SELECT:
		return unix.SYS_PSELECT6
	case unix.SYS_EPOLL_WAIT:
		return unix.SYS_EPOLL_PWAIT
	}
	return number
}
