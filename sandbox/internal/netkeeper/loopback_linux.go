package netkeeper

import (
	"encoding/binary"

	"golang.org/x/sys/unix"
)

// What is here only makes a download faster, so a failure is ignored.

// leaveUnpaced spares a socket on the loopback the timer that BBR sets for each packet.
// It must come before listen or connect, since a connection that began with BBR stays paced.
func leaveUnpaced(socket int) {
	_ = unix.SetsockoptString(socket, unix.IPPROTO_TCP, unix.TCP_CONGESTION, "reno")
}

// enlargePackets lets a packet on a network's loopback carry several segments, since most of
// what the relay costs is paid by the packet. It needs Linux 5.19 for IPv6, and 6.3 for IPv4.
func (socket SocketMaker) enlargePackets() {
	fd, err := socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	const loopbackIndex, largest = 1, 7 << 16
	type attribute struct {
		unix.RtAttr
		value uint32
	}
	var request struct {
		header unix.NlMsghdr
		link   unix.IfInfomsg
		sizes  [2]attribute
	}
	request.header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.RTM_SETLINK, Flags: unix.NLM_F_REQUEST}
	request.link.Index = loopbackIndex
	for i, kind := range [...]uint16{unix.IFLA_GSO_MAX_SIZE, unix.IFLA_GSO_IPV4_MAX_SIZE} {
		request.sizes[i] = attribute{unix.RtAttr{Len: unix.SizeofRtAttr + 4, Type: kind}, largest}
	}
	if message, err := binary.Append(nil, binary.NativeEndian, request); err == nil {
		_, _ = unix.Write(fd, message)
	}
}
