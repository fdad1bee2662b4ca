package proxy

import (
	"net"

	"golang.org/x/sys/unix"
)

// queued returns how many bytes can be read from a TCP connection without waiting.
func queued(conn net.Conn) int64 {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return 0
	}
	var n int
	if raw, err := tcp.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = unix.IoctlGetInt(int(fd), unix.SIOCINQ) }) // 0 will do
	}
	return int64(n)
}
