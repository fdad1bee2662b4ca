package interp

import (
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const reportsContinued = unix.WCONTINUED

// signalAction is the kernel's struct sigaction, which starts with the handler.
type signalAction [4]uint64

// overridden holds the Go runtime's handlers for the signals taken from it.
var overridden struct {
	sync.Mutex
	actions [lastSignal + 1]signalAction
	set     signalSet
}

func sigaction(s syscall.Signal, action, old *signalAction) bool {
	const sigsetSize = 8
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), sigsetSize, 0, 0)
	return errno == 0
}

// overrideSignal has the kernel ignore a signal or take its default action.
// That costs far less at start-up than os/signal's goroutine and thread.
func overrideSignal(s syscall.Signal, ignore bool) bool {
	overridden.Lock()
	defer overridden.Unlock()
	var action, old signalAction
	if ignore {
		action[0] = 1 // SIG_IGN
	}
	if !sigaction(s, &action, &old) {
		return false
	}
	if !overridden.set.has(s) {
		overridden.actions[s] = old
		overridden.set |= signalBit(s)
	}
	return true
}

// restoreSignal gives a signal back to the Go runtime.
func restoreSignal(s syscall.Signal) {
	overridden.Lock()
	defer overridden.Unlock()
	if overridden.set.has(s) {
		sigaction(s, &overridden.actions[s], nil)
		overridden.set &^= signalBit(s)
	}
}

// heldByRuntime reports whether fd may be Go's epoll or eventfd descriptor.
func heldByRuntime(fd int) bool {
	var system unix.Statfs_t
	return unix.Fstatfs(fd, &system) == nil && system.Type == unix.ANON_INODE_FS_MAGIC
}

// systemResources returns the limits that only this system has.
func systemResources() []resource {
	return []resource{
		{'R', unix.RLIMIT_RTTIME, 1, "real-time non-blocking time", "microseconds"},
		{'e', unix.RLIMIT_NICE, 1, "scheduling priority", ""},
		{'i', unix.RLIMIT_SIGPENDING, 1, "pending signals", ""},
		{'q', unix.RLIMIT_MSGQUEUE, 1, "POSIX message queues", "bytes"},
		{'r', unix.RLIMIT_RTPRIO, 1, "real-time priority", ""},
		{'x', unix.RLIMIT_LOCKS, 1, "file locks", ""},
	}
}

// dieOf has a signal end the process at once.
func dieOf(s syscall.Signal) { overrideSignal(s, false) }
