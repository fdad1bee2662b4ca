package relay

// bytesWaiting is FIONREAD: _IOR('f', 127, int).
const bytesWaiting = 0x4004667f

// widen has nothing to do: the kernel enlarges a busy pipe itself.
func widen(int) {}
