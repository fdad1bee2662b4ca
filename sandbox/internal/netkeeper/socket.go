//go:build unix

package netkeeper

import (
	"errors"
	"net"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// SocketMaker makes a descriptor in one network, as socket(2) does.
type SocketMaker func(family, kind, protocol int) (int, error)

// localhost returns a port's IPv4 address, and then its IPv6 one.
func localhost(port uint16) []netip.AddrPort {
	return []netip.AddrPort{netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), port), netip.AddrPortFrom(netip.IPv6Loopback(), port)}
}

func sockaddr(at netip.AddrPort) (family int, address unix.Sockaddr) {
	if at.Addr().Is4() {
		return unix.AF_INET, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	return unix.AF_INET6, &unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())}
}

func addressOf(listener net.Listener) netip.AddrPort {
	return unmapped(listener.Addr().(*net.TCPAddr).AddrPort())
}

func unmapped(at netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(at.Addr().Unmap(), at.Port())
}

// open makes a socket, attaches it to an address, and hands it to package net.
func open[T any](socket SocketMaker, kind int, at netip.AddrPort, attach func(int, unix.Sockaddr) error, wrap func(*os.File) (T, error)) (opened T, err error) {
	family, address := sockaddr(at)
	fd, err := socket(family, kind, 0)
	if err != nil {
		return opened, err
	}
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	if kind == unix.SOCK_STREAM {
		leaveUnpaced(fd)
	}
	if err := attach(fd, address); err != nil {
		return opened, err
	}
	return wrap(file)
}

func (socket SocketMaker) listen(at netip.AddrPort) (net.Listener, error) {
	return open(socket, unix.SOCK_STREAM, at, func(fd int, address unix.Sockaddr) error {
		_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1) // only spares a wait after a restart
		if err := unix.Bind(fd, address); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	}, net.FileListener)
}

func (socket SocketMaker) listenPackets(at netip.AddrPort) (net.PacketConn, error) {
	return open(socket, unix.SOCK_DGRAM, at, unix.Bind, net.FilePacketConn)
}

// dial connects to the first of the addresses that answers.
func (socket SocketMaker) dial(addresses ...netip.AddrPort) (conn net.Conn, err error) {
	for _, to := range addresses {
		if conn, err = open(socket, unix.SOCK_STREAM, to, unix.Connect, net.FileConn); err == nil {
			break
		}
	}
	return conn, err
}

// listeners are those of one port on localhost.
type listeners []net.Listener

// listenOnLocalhost picks a port when given 0. A system may lack IPv6, but where
// another server has either address, "localhost" could lead to that one.
func (socket SocketMaker) listenOnLocalhost(port uint16) (listeners, error) {
	first, err := socket.listen(localhost(port)[0])
	if err != nil {
		return nil, err
	}
	second, err := socket.listen(localhost(addressOf(first).Port())[1])
	switch {
	case err == nil:
		return listeners{first, second}, nil
	case errors.Is(err, unix.EADDRINUSE):
		first.Close()
		return nil, err
	}
	return listeners{first}, nil
}

func (l listeners) port() uint16 { return addressOf(l[0]).Port() }

func (l listeners) close() {
	for _, listener := range l {
		listener.Close()
	}
}
