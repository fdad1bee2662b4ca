package term

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// holdSIGTTOU blocks the signal on this thread only. Children would inherit it
// if it were ignored.
func holdSIGTTOU() (release func()) {
	runtime.LockOSThread()
	var set, before unix.Sigset_t
	set.Val[0] = 1 << (unix.SIGTTOU - 1)
	_ = unix.PthreadSigmask(unix.SIG_BLOCK, &set, &before) // the arguments are valid
	return func() {
		_ = unix.PthreadSigmask(unix.SIG_SETMASK, &before, nil)
		runtime.UnlockOSThread()
	}
}
