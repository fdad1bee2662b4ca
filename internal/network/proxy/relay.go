package proxy

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"time"
)

// Forward joins each client of listener to a connection from dial, until the
// listener is closed.
func Forward(listener net.Listener, dial func() (net.Conn, error)) {
	acceptEach(listener, func(client net.Conn) {
		server, err := dial()
		if err != nil {
			// A reset is the nearest thing to "connection refused" that is left.
			if tcp, ok := client.(*net.TCPConn); ok {
				_ = tcp.SetLinger(0)
			}
			return
		}
		defer server.Close()
		relay(newStream(client), newStream(server))
	})
}

// DialLoopback connects to a port on this network namespace's loopback, over
// IPv4 or else IPv6: servers that listen on "localhost" pick either.
func DialLoopback(port uint16) (net.Conn, error) {
	return dialFirst(localhost(), port)
}

func localhost() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}

// maxClients bounds the memory and descriptors that one listener's clients
// can take. More wait in the kernel's queue.
const maxClients = 1024

func acceptEach(listener net.Listener, serve func(net.Conn)) {
	slots := make(chan struct{}, maxClients)
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, most likely
			time.Sleep(50 * time.Millisecond)
			continue
		}
		slots <- struct{}{}
		go func() {
			defer func() {
				_ = recover() // one client must not take the workspace's keeper down
				conn.Close()
				<-slots
			}()
			serve(conn)
		}()
	}
}

// relay copies both ways, passing on each side's end of input, until both are done.
func relay(a, b stream) {
	_ = a.SetDeadline(time.Time{})
	_ = b.SetDeadline(time.Time{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		pump(a, b)
	}()
	pump(b, a)
	<-done
}

func pump(to, from stream) {
	// WriteTo empties the buffer and then lets the kernel splice the rest.
	if _, err := from.in.WriteTo(to.Conn); err != nil {
		to.Close()
		from.Close()
		return
	}
	closeWrite(to.Conn)
}

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	} else {
		conn.Close()
	}
}

// finish lets the client read a last answer: closing with its input unread
// would reset the connection and discard the answer.
func finish(client stream) {
	closeWrite(client.Conn)
	_ = client.SetReadDeadline(time.Now().Add(time.Second))
	_, _ = io.Copy(io.Discard, client.Conn)
}
