package spawn

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sigaction is the kernel's, on amd64 and arm64.
type sigaction struct{ handler, flags, restorer, mask uint64 }

const (
	sigIgnore  = 1
	sigsetSize = 8
)

// IsIgnored reports whether this process now ignores a signal.
func IsIgnored(signal unix.Signal) bool {
	var action sigaction
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), 0, uintptr(unsafe.Pointer(&action)), sigsetSize, 0, 0)
	return action.handler == sigIgnore
}

// RestoreFileLimit sets this process's limit on open files back to what it
// started with, for children to inherit. Go raises it before main runs.
func RestoreFileLimit() {
	// Package syscall keeps the original to itself, but restores it in Exec,
	// even in one that fails.
	_ = syscall.Exec("", nil, nil)
}
