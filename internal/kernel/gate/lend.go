//go:build linux && (amd64 || arm64)

package gate

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// Lend gives the caller a copy of a descriptor, and returns its number there.
func (s Syscall) Lend(fd int, closeOnExec bool) (int, error) {
	request := struct { // struct seccomp_notif_addfd
		id                             uint64
		flags, source, target, fdFlags uint32
	}{id: s.ID, source: uint32(fd)}
	if closeOnExec {
		request.fdFlags = unix.O_CLOEXEC
	}
	for {
		switch lent, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.Listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&request))); errno {
		case 0:
			return int(lent), nil
		case unix.EINTR:
		default:
			return -1, errno
		}
	}
}

// NewScratch returns an empty file in memory, for [Change.OpenInstead].
func NewScratch() (*os.File, error) {
	fd, err := unix.MemfdCreate("gsh-draft", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "draft"), nil
}

// SealScratch makes every later write to a scratch file fail.
func SealScratch(file *os.File) {
	_, _ = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_FUTURE_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK) // it was made to allow this
}

// OpenInstead opens a scratch file for the caller, as it asked to open its own.
// The call must then return the descriptor.
func (c Change) OpenInstead(scratch *os.File) (int, error) {
	// The first open of a new file succeeds whatever its mode.
	info, err := scratch.Stat()
	if err == nil {
		err = scratch.Chmod(0o600)
	}
	if err != nil {
		return -1, err
	}
	defer func() { _ = scratch.Chmod(info.Mode()) }()
	fd, err := unix.Open(fsys.OpenPath(int(scratch.Fd())), c.Flags&(unix.O_ACCMODE|unix.O_APPEND|unix.O_TRUNC)|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	return c.call.Lend(fd, c.Flags&unix.O_CLOEXEC != 0)
}
