package fsys

import (
	"errors"

	"golang.org/x/sys/unix"
)

const searchFlags = unix.O_PATH | unix.O_DIRECTORY

func openAtOnce(path string, flags int) (int, error) {
	if flags&unix.O_PATH != 0 {
		flags &^= unix.O_NONBLOCK | unix.O_NOCTTY // openat2 rejects flags without effect
	}
	how := unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS}
	if flags&unix.O_CREAT != 0 {
		how.Mode = newFileMode
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if errors.Is(err, unix.EPERM) { // from a container's filter that predates the call
		err = errors.ErrUnsupported
	}
	return fd, err
}
