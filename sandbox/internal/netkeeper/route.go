//go:build unix

package netkeeper

import (
	"errors"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/sockets"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
)

const noSocket = -1

// proceed lets the program's own connect run, which the kernel confines.
func proceed() uplink.Outcome { return uplink.Outcome{} }

func fail(errno unix.Errno) uplink.Outcome { return uplink.Outcome{Handled: true, Errno: errno} }

// route carries out a program's connect. What leaves the sandbox is decided
// here, on the address given, so a program gains nothing by changing it later.
func (c *Call) route(socket int, asked netip.AddrPort) uplink.Outcome {
	n, to := c.network, netip.AddrPortFrom(sockets.Reached(asked.Addr()), asked.Port())
	if socket != noSocket && !n.redirector.canTake(socket) {
		return proceed()
	}
	if !n.shared() { // the host's loopback is not gsh's to change
		n.enlarged.Do(n.inside.enlargePackets)
	}
	target := hostpattern.Target{Addr: to.Addr(), Port: to.Port()}
	name, named := n.names.NameAt(to.Addr())
	if named {
		target = hostpattern.Target{Name: name, Port: to.Port()}
	}
	local := to.Addr().IsLoopback()
	switch {
	case to.Port() == 0:
		return fail(unix.ECONNREFUSED)
	case to == localhost(n.port)[0] && socket != noSocket:
		return n.redirector.redirect(socket, asked, c.proxy.ServeProxy, nil)
	case local && !n.shared() && n.ownServer(to): // on a shared loopback the gate has looked
		return uplink.Outcome{Inside: true}
	case to.Port() == namePort && socket == noSocket:
		return c.cannotRedirect("a name server")
	case to.Port() == namePort && !named:
		return n.redirector.redirect(socket, asked, func(conn net.Conn) { n.names.ServeStream(conn) }, nil)
	case local && c.borrows(target):
		target = hostpattern.Target{Name: "localhost", Port: to.Port()}
	case local:
		if _, found := n.hostServer(target); !found {
			return fail(unix.ECONNREFUSED)
		}
	}
	return c.connect(socket, asked, target)
}

func (c *Call) connect(socket int, asked netip.AddrPort, target hostpattern.Target) uplink.Outcome {
	dial := c.proxy.Dial(target)
	if c.await(dial, c.patienceFor(socket, asked, target)) {
		if err := dial.Err(); err != nil {
			return fail(errnoOf(err, target))
		}
		c.mu.Lock()
		c.reached[asked] = true
		c.mu.Unlock()
	}
	if socket != noSocket {
		return c.network.redirector.redirect(socket, asked, dial.Serve, dial.Abandon)
	}
	// The host is allowed, and on a shared loopback the program can get there itself.
	go dial.Abandon()
	if target.IsLoopback() && (c.network.shared() || c.borrows(target)) {
		return proceed()
	}
	return c.cannotRedirect(target.String())
}

// await reports whether a dial has ended in time. The supervisor's time does not count.
func (c *Call) await(dial *proxy.Dial, patience time.Duration) (ended bool) {
	for waiting := patience > 0; waiting; waiting = c.asking.Load() > 0 {
		select {
		case <-dial.Done:
			return true
		case <-time.After(patience):
		}
	}
	return false
}

// patienceFor says how long a connect waits for the real connection, so that it
// fails when that does. An event loop stands still meanwhile, so it waits
// briefly, and not for a host that has answered before.
func (c *Call) patienceFor(socket int, asked netip.AddrPort, target hostpattern.Target) time.Duration {
	flags, err := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case err != nil || flags&unix.O_NONBLOCK == 0 || target.IsLoopback():
		return 45 * time.Second
	case c.reached[asked]:
		return 0
	}
	return 2 * time.Second
}

func (c *Call) cannotRedirect(to string) uplink.Outcome {
	c.warn("a program's own connection to " + to + " failed, because this system does not let gsh take over sockets (pidfd_getfd); " +
		"use a program or an option that honours $https_proxy")
	return fail(unix.ENETUNREACH)
}

func errnoOf(err error, target hostpattern.Target) unix.Errno {
	errno, fromKernel := errors.AsType[unix.Errno](err)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case proxy.IsRefusal(err) && target.IsLoopback():
		return unix.ECONNREFUSED
	case proxy.IsRefusal(err):
		return unix.ENETUNREACH
	case fromKernel:
		return errno
	case timeout != nil && timeout.Timeout():
		return unix.ETIMEDOUT
	}
	return unix.EHOSTUNREACH
}
