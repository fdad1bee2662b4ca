//go:build unix

package netkeeper

import (
	"fmt"
	"maps"
	"net"
	"net/netip"
	"slices"

	"gsh/internal/kernel/sockets"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
)

// ports is what crosses between the two loopbacks. The network's mutex guards it.
type ports struct {
	// borrowed holds the listeners inside for the host's ports, and published
	// those on the host for the ports inside.
	borrowed, published map[uint16]listeners
	// wanted are the ports that the configuration publishes, and whether a call has been told that one is taken.
	wanted map[uint16]bool
	// servers are the listening sockets that were there at the last look.
	servers  map[sockets.Inode]*server
	watching bool
}

func newPorts() ports {
	return ports{borrowed: map[uint16]listeners{}, published: map[uint16]listeners{}, wanted: map[uint16]bool{}, servers: map[sockets.Inode]*server{}}
}

func (p *ports) isPublishedAt(hostPort uint16) bool {
	for _, open := range p.published {
		if open.port() == hostPort {
			return true
		}
	}
	return false
}

func checkPorts(settings Settings) error {
	for _, port := range settings.Publish {
		if slices.Contains(settings.Borrowed, port) {
			return fmt.Errorf("port %d is both published and the host's, so it would lead to itself: remove it from network.publish", port)
		}
	}
	return nil
}

func (c *Call) borrows(target hostpattern.Target) bool {
	return target.IsLocalhost() && slices.Contains(c.settings.Borrowed, target.Port)
}

// arrangePorts opens the ports that a new call has configured, and closes those that no call has any more.
func (n *Network) arrangePorts(c *Call) {
	if !n.ports.watching {
		n.ports.watching = true
		go n.watchServers()
	}
	if n.shared() {
		return
	}
	maps.DeleteFunc(n.ports.borrowed, func(port uint16, open listeners) bool {
		stale := n.callWith(port, borrowedPorts) == nil
		if stale {
			open.close()
		}
		return stale
	})
	for _, port := range c.settings.Borrowed {
		if n.ports.borrowed[port] == nil && !n.ports.isPublishedAt(port) {
			n.borrow(port)
		}
	}
	maps.DeleteFunc(n.ports.wanted, func(port uint16, _ bool) bool { return n.callWith(port, publishedPorts) == nil })
	n.withdrawUnused()
	for _, port := range c.settings.Publish {
		told := n.ports.wanted[port]
		err := n.publishAsItIs(port)
		// Another workspace may hold the port for a while. That must not stop all work here.
		if n.ports.wanted[port] = told || err != nil; err != nil && !told {
			c.warn(fmt.Sprintf("port %d is not published until it is free on the host (%v); it works inside the sandbox", port, err))
		}
	}
}

func borrowedPorts(s Settings) []uint16  { return s.Borrowed }
func publishedPorts(s Settings) []uint16 { return s.Publish }

// callWith returns the newest call that lists a port, or nil.
func (n *Network) callWith(port uint16, list func(Settings) []uint16) *Call {
	for _, call := range slices.Backward(n.calls) {
		if slices.Contains(list(call.settings), port) {
			return call
		}
	}
	return nil
}

// borrow makes one of the host's ports appear inside, unless a job listens on it.
func (n *Network) borrow(port uint16) {
	open, err := n.inside.listenOnLocalhost(port)
	if err != nil {
		return
	}
	n.ports.borrowed[port] = open
	open.serve(func(client net.Conn) {
		n.mu.Lock()
		call := n.callWith(port, borrowedPorts)
		n.mu.Unlock()
		if call != nil {
			call.proxy.Dial(hostpattern.Target{Name: "localhost", Port: port}).Serve(client)
		}
	})
}

// publishAsItIs leads the same port on the host to one inside, in place of any other.
func (n *Network) publishAsItIs(port uint16) error {
	if open := n.ports.published[port]; open != nil && open.port() == port {
		return nil
	}
	return n.publish(port, port)
}

// publish leads a port on the host, or any when that is 0, to one inside.
func (n *Network) publish(port, hostPort uint16) error {
	open, err := n.host.listenOnLocalhost(hostPort)
	if err != nil {
		return err
	}
	n.ports.published[port].close()
	n.ports.published[port] = open
	open.serve(func(client net.Conn) {
		proxy.Forward(client, func() (net.Conn, error) { return n.inside.dial(n.serverAddresses(port)...) })
	})
	return nil
}

// serverAddresses has both of localhost's, since a server there may have picked either family.
func (n *Network) serverAddresses(port uint16) []netip.AddrPort {
	addresses := localhost(port)
	for _, listener := range n.inside.table.Listeners(port) {
		addresses = append(addresses, listener.Local)
	}
	return addresses
}

func (l listeners) serve(serve func(net.Conn)) {
	for _, listener := range l {
		go proxy.AcceptEach(listener, serve)
	}
}
