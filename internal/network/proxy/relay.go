package proxy

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"sync/atomic"
	"time"
)

// Forward joins a client to a connection from dial, until both sides are done.
func Forward(client net.Conn, dial func() (net.Conn, error)) {
	server, err := dial()
	if err != nil {
		reset(client)
		return
	}
	defer server.Close()
	relay(newStream(client), newStream(server), new(meter))
}

// reset makes closing a connection the nearest thing to "connection refused" that is left.
func reset(client net.Conn) {
	if tcp, ok := client.(*net.TCPConn); ok {
		_ = tcp.SetLinger(0)
	}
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

// AcceptEach serves and then closes each client, until the listener is closed.
func AcceptEach(listener net.Listener, serve func(net.Conn)) {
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
func relay(client, server stream, m *meter) {
	_ = client.SetDeadline(time.Time{})
	_ = server.SetDeadline(time.Time{})
	done := make(chan struct{})
	go func() {
		defer close(done)
		pump(client, server, &m.received)
	}()
	pump(server, client, &m.sent)
	<-done
}

func pump(to, from stream, count *atomic.Int64) {
	if copyCounting(to, from, count) != nil {
		to.Close()
		from.Close()
		return
	}
	closeWrite(to.Conn)
}

// copyCounting counts bytes before it passes them on, so the count is whole by
// the time that a client has read them and gone.
func copyCounting(to, from stream, count *atomic.Int64) error {
	for {
		if _, err := from.in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		buffered, _ := from.in.Peek(from.in.Buffered())
		if _, err := (countingWriter{to, count}).Write(buffered); err != nil {
			return err
		}
		_, _ = from.in.Discard(len(buffered))
		// Only a connection that fills the buffer is worth a pipe.
		if len(buffered) == from.in.Size() {
			if err := splice(to.Conn, from.Conn, count); err != nil {
				return err
			}
		}
	}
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
