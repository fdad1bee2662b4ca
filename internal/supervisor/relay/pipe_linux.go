package relay

import "golang.org/x/sys/unix"

// bytesWaiting is FIONREAD.
const bytesWaiting = unix.TIOCINQ
