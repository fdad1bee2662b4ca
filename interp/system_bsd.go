//go:build unix && !linux

package interp

import (
	"syscall"

	"golang.org/x/sys/unix"
)

func overrideSignal(syscall.Signal, bool) bool { return false }

func restoreSignal(syscall.Signal) {}

// heldByRuntime cannot tell Go's descriptors from others here.
func heldByRuntime(fd int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil
}

func systemResources() []resource { return nil }
