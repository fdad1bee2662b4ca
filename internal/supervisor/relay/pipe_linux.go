package relay

import "golang.org/x/sys/unix"

// bytesWaiting is FIONREAD.
const bytesWaiting = unix.TIOCINQ

// widen lets a fast writer go on while a chunk is searched. Only a pipe that has
// filled up gets this, since a user's pipes share a budget.
func widen(pipe int) {
	_, _ = unix.FcntlInt(uintptr(pipe), unix.F_SETPIPE_SZ, 4*chunkSize) // it works at any size
}
