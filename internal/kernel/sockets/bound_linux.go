package sockets

import (
	"errors"

	"golang.org/x/sys/unix"
)

// IsBound is false for a socket file that its server has left behind. It
// connects a datagram socket, which no server notices.
func IsBound(path string) bool {
	probe, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return true
	}
	defer unix.Close(probe)
	return !errors.Is(unix.Connect(probe, &unix.SockaddrUnix{Name: path}), unix.ECONNREFUSED)
}
