package relay

// bytesWaiting is FIONREAD: _IOR('f', 127, int).
const bytesWaiting = 0x4004667f
