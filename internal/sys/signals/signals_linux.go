package signals

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// restoreDefault goes round the Go runtime, which would answer SIGQUIT or
// SIGSEGV with a stack dump and swallow SIGUSR1.
func restoreDefault(s syscall.Signal) bool {
	var action [4]uint64 // a zeroed struct sigaction is SIG_DFL
	const sigsetSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&action)), 0, sigsetSize, 0, 0)
	return errno == 0 || s == unix.SIGKILL
}
