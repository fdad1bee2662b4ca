package netkeeper

import "golang.org/x/sys/unix"

// networkOf returns 0 before Linux 5.14, which cannot tell.
func networkOf(socket int) uint64 {
	cookie, _ := unix.GetsockoptUint64(socket, unix.SOL_SOCKET, unix.SO_NETNS_COOKIE)
	return cookie
}

// isUnusedTCP excludes a socket whose connection has failed and not yet said so.
func isUnusedTCP(socket int) bool {
	info, err := unix.GetsockoptTCPInfo(socket, unix.IPPROTO_TCP, unix.TCP_INFO)
	if err != nil || info.State != unix.BPF_TCP_CLOSE {
		return false
	}
	watched := []unix.PollFd{{Fd: int32(socket)}}
	_, _ = unix.Poll(watched, 0)
	return watched[0].Revents&unix.POLLERR == 0
}
