package files

import "golang.org/x/sys/unix"

const bytesWaiting = unix.TIOCINQ

func pipe() (ends [2]int, err error) {
	err = unix.Pipe2(ends[:], unix.O_CLOEXEC)
	return ends, err
}

// anonymous returns an empty file without a name, even where no folder is writable.
func anonymous() (int, error) {
	if fd, err := unix.MemfdCreate("here-document", unix.MFD_CLOEXEC); err == nil {
		return fd, nil
	}
	return temporary()
}
