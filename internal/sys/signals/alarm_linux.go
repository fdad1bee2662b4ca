package signals

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Alarm continues this process at a set time, if it has been stopped. It is a
// timer of the kernel's, since Go's own stop with the process. The zero value is off.
type Alarm struct {
	id   int32
	made bool
}

// Set makes the alarm go off after a delay, and again and again until Stop.
func (a *Alarm) Set(delay time.Duration) {
	if !a.made {
		event := struct { // struct sigevent, which notifies by a signal unless told otherwise
			_      uint64
			signal int32
			_      [52]byte
		}{signal: int32(unix.SIGCONT)}
		_, _, errno := unix.Syscall(unix.SYS_TIMER_CREATE, unix.CLOCK_MONOTONIC, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&a.id)))
		if a.made = errno == 0; !a.made {
			return
		}
	}
	const again = 100 * time.Millisecond
	times := unix.ItimerSpec{Interval: unix.NsecToTimespec(int64(again)), Value: unix.NsecToTimespec(int64(max(delay, 1)))}
	_, _, _ = unix.Syscall6(unix.SYS_TIMER_SETTIME, uintptr(a.id), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0)
}

// Stop switches the alarm off.
func (a *Alarm) Stop() {
	if a.made {
		_, _, _ = unix.Syscall(unix.SYS_TIMER_DELETE, uintptr(a.id), 0, 0)
		a.made = false
	}
}
