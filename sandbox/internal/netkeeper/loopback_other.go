//go:build unix && !linux

package netkeeper

func leaveUnpaced(int) {}

func (SocketMaker) enlargePackets() {}
