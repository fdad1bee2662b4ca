//go:build unix

package netkeeper

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"time"

	"gsh/internal/kernel/sockets"
	"gsh/internal/network/uplink"
)

const (
	lookEvery = 500 * time.Millisecond
	// settling is how long a socket must listen to count as a server, and not a test's.
	settling = 900 * time.Millisecond
	// restarting is how long a server's address on the host outlasts it.
	restarting = 3 * time.Second
	// firstOrdinaryPort is the lowest that is published as it is. The host trusts those below.
	firstOrdinaryPort = 1024
)

// server is a listening socket in the network that commands see.
type server struct {
	at                  netip.AddrPort
	firstSeen, lastSeen time.Time
	settled             bool
	// call and pid hold it. call is nil for a socket of the keeper's or the host's.
	call *Call
	pid  int
}

// watchServers looks for servers for as long as there are calls, or ports on the host.
func (n *Network) watchServers() {
	for more := true; more; {
		time.Sleep(lookEvery)
		for socket, s := range n.look() {
			call, pid := n.holderOf(socket)
			n.mu.Lock()
			if s.call, s.pid = call, pid; call != nil {
				n.show(s)
			}
			n.mu.Unlock()
		}
		n.mu.Lock()
		n.withdrawUnused()
		for port := range n.ports.wanted {
			_ = n.publishAsItIs(port) // it may still be taken
		}
		more = len(n.calls)+len(n.ports.published) > 0
		n.ports.watching = more
		n.mu.Unlock()
	}
}

// look brings the list of servers up to date, and returns those that have just settled.
func (n *Network) look() map[sockets.Inode]*server {
	listening, now, settled := n.inside.table.Listeners(0), time.Now(), map[sockets.Inode]*server{}
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, socket := range listening {
		s := n.ports.servers[socket.Inode]
		if s == nil {
			s = &server{at: socket.Local, firstSeen: now}
			n.ports.servers[socket.Inode] = s
		}
		if s.lastSeen = now; !s.settled && now.Sub(s.firstSeen) >= settling && n.isOfInterest(s.at.Port()) {
			s.settled, settled[socket.Inode] = true, s
		}
	}
	maps.DeleteFunc(n.ports.servers, func(_ sockets.Inode, s *server) bool { return now.Sub(s.lastSeen) > restarting })
	return settled
}

// isOfInterest leaves out the ports that the kernel picks, as it does for a test.
func (n *Network) isOfInterest(port uint16) bool {
	first, last := sockets.RandomPorts()
	_, wanted := n.ports.wanted[port]
	return wanted || port < first || port > last
}

// show publishes a server that has settled, and tells its call the address.
func (n *Network) show(s *server) {
	port := s.at.Port()
	_, wanted := n.ports.wanted[port]
	if !n.shared() && n.ports.published[port] == nil && (wanted || s.call.settings.AutoPublish) {
		if port < firstOrdinaryPort || n.publish(port, port) != nil {
			_ = n.publish(port, 0) // without a port it stays unseen
		}
	}
	if found, visible := n.describe(s); visible {
		s.call.line.Send(uplink.Message{Verb: uplink.Serving, Server: found})
	}
}

func (n *Network) describe(s *server) (found uplink.Server, visible bool) {
	at := netip.AddrPortFrom(sockets.Reached(s.at.Addr()), s.at.Port())
	if open := n.ports.published[s.at.Port()]; open != nil {
		at = addressOf(open[0])
	} else if !n.shared() {
		return found, false
	}
	return uplink.Server{Pid: s.pid, Port: s.at.Port(), Address: at.String()}, s.call != nil
}

// withdrawUnused gives the host back the ports that are neither configured nor served.
func (n *Network) withdrawUnused() {
	maps.DeleteFunc(n.ports.published, func(port uint16, open listeners) bool {
		_, used := n.ports.wanted[port]
		for _, s := range n.ports.servers {
			// One that has yet to settle may be the same server, restarted.
			used = used || s.at.Port() == port && (s.call != nil && s.call.settings.AutoPublish || !s.settled && n.isOfInterest(port))
		}
		if !used {
			open.close()
		}
		return !used
	})
}

// Servers returns those of all calls that the host can reach.
func (n *Network) Servers() (servers []uplink.Server) {
	listening := n.inside.table.Listeners(0)
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, socket := range listening {
		if s := n.ports.servers[socket.Inode]; s != nil {
			if found, visible := n.describe(s); visible {
				servers = append(servers, found)
			}
		}
	}
	slices.SortFunc(servers, func(a, b uplink.Server) int {
		return cmp.Or(cmp.Compare(a.Port, b.Port), cmp.Compare(a.Address, b.Address))
	})
	return slices.Compact(servers)
}
