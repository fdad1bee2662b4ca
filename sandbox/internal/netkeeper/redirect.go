//go:build unix

package netkeeper

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/sockets"
	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
)

// redirector connects programs' sockets to the keeper, in place of where they
// were going. It serves only the sockets that it has connected itself, which it
// knows by their addresses.
type redirector struct {
	// network identifies the commands' network namespace.
	network uint64
	// entrances give the address of the IPv4 listener, and of the IPv6 one.
	entrances [2]func() (netip.AddrPort, error)
	// expected maps a socket's address to what serves it, a func(net.Conn).
	expected sync.Map
}

// newRedirector takes a listener in the network in which socket makes more.
func newRedirector(socket SocketMaker, sample net.Listener) *redirector {
	r := new(redirector)
	if raw, err := sample.(*net.TCPListener).SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { r.network = networkOf(int(fd)) })
	}
	for i, at := range localhost(0) {
		r.entrances[i] = sync.OnceValues(func() (netip.AddrPort, error) {
			listener, err := socket.listen(at)
			if err != nil {
				return at, err
			}
			go proxy.AcceptEach(listener, r.serve)
			return addressOf(listener), nil
		})
	}
	return r
}

// canTake leaves alone a socket in a network that a command made for itself, and
// one that is connected already: some programs call connect again to find that out.
func (r *redirector) canTake(socket int) bool {
	return isUnusedTCP(socket) && networkOf(socket) == r.network
}

func (r *redirector) serve(conn net.Conn) {
	if serve, found := r.expected.LoadAndDelete(unmapped(conn.RemoteAddr().(*net.TCPAddr).AddrPort())); found {
		(*serve.(*func(net.Conn)))(conn)
	}
}

// arrivalPatience allows for a wait in the listener's queue.
const arrivalPatience = time.Minute

// redirect connects a socket that was asked to go elsewhere. Either serve gets
// the other end, or abandon, which may be nil, is called.
func (r *redirector) redirect(socket int, asked netip.AddrPort, serve func(net.Conn), abandon func()) uplink.Outcome {
	from, to, err := r.endsFor(socket, asked.Addr())
	giveUp := func() {
		if r.expected.CompareAndDelete(from, &serve) && abandon != nil {
			abandon()
		}
	}
	r.expected.Store(from, &serve)
	if err == nil {
		_, address := sockaddr(to)
		err = unix.Connect(socket, address)
	}
	errno, _ := errors.AsType[unix.Errno](err)
	if err == nil || errno == unix.EINPROGRESS {
		time.AfterFunc(arrivalPatience, giveUp)
	} else {
		go giveUp()
	}
	return fail(errno)
}

// endsFor binds the socket if need be, so that its address is known before it connects.
func (r *redirector) endsFor(socket int, asked netip.Addr) (from, to netip.AddrPort, err error) {
	entrance := r.entrances[1]
	if asked.Unmap().Is4() {
		entrance = r.entrances[0]
	}
	if to, err = entrance(); err != nil {
		return from, to, unix.ENETUNREACH
	}
	if asked.Is4In6() {
		to = netip.AddrPortFrom(netip.AddrFrom16(to.Addr().As16()), to.Port())
	}
	if from = localAddress(socket); from.Port() == 0 {
		_, address := sockaddr(netip.AddrPortFrom(to.Addr(), 0))
		err = unix.Bind(socket, address)
		from = localAddress(socket)
	}
	if from.Addr().Unmap().IsUnspecified() {
		return netip.AddrPortFrom(to.Addr().Unmap(), from.Port()), to, err
	}
	return netip.AddrPortFrom(sockets.Reached(from.Addr()), from.Port()), to, err
}

func localAddress(socket int) netip.AddrPort {
	switch address, _ := unix.Getsockname(socket); at := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(at.Addr), uint16(at.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(at.Addr), uint16(at.Port))
	}
	return netip.AddrPort{}
}
