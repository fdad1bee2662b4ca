//go:build unix && !linux

package files

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const bytesWaiting = 0x4004667f // FIONREAD

func pipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err = unix.Pipe(ends[:]); err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	return ends, err
}

func anonymous() (int, error) { return temporary() }
