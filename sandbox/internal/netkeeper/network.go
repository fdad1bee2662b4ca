//go:build unix

// Package netkeeper is the keeper's end of a closed network: the proxy, the name
// stub, the connections that the gate has trapped, and loopback ports in both
// directions. Hosts and ports belong to each call, so a change to them needs no
// new keeper.
package netkeeper

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"gsh/internal/kernel/sockets"
	"gsh/internal/network/dnsstub"
	"gsh/internal/network/hostpattern"
	"gsh/internal/network/proxy"
)

// NameServer is where the stub listens in a network of the sandbox's own.
const NameServer = "127.0.53.53"

const namePort = 53

// Config describes the network that commands see.
type Config struct {
	// Host makes sockets outside. Inside makes them in the sandbox's own network,
	// of which Init is a process; it is nil when commands share the host's loopback.
	Host, Inside SocketMaker
	Init         int
	// Vouch can admit a client of a shared loopback that has no password.
	Vouch func(net.Conn) bool
	// HostEnv holds the host's own proxy variables.
	HostEnv []string
}

// loopback is one network's: the host's, or the sandbox's.
type loopback struct {
	SocketMaker
	table *sockets.Table
}

// Network serves the calls of one keeper. It is safe for concurrent use.
type Network struct {
	// inside is host when the two are shared.
	host, inside *loopback
	proxy        *proxy.Server
	port         uint16
	secret       string
	names        dnsstub.Stub
	redirector   *redirector
	trusts       trusts
	enlarged     sync.Once
	// values maps a credential's Reuse to its value.
	values sync.Map

	mu    sync.Mutex
	calls []*Call
	ports ports
}

// Start opens the proxy and the name stub.
func Start(config Config) (*Network, error) {
	n := &Network{host: &loopback{config.Host, sockets.Host()}, ports: newPorts()}
	n.names.Hostname, _ = os.Hostname()
	settings := proxy.Config{Env: config.HostEnv, Inside: n.dialOwnServer}
	if config.Inside != nil {
		n.inside = &loopback{config.Inside, sockets.Of(config.Init, config.Inside)}
		queries, err := n.inside.listenPackets(netip.AddrPortFrom(netip.MustParseAddr(NameServer), namePort))
		if err != nil {
			return nil, fmt.Errorf("cannot start the sandbox's name server: %w", err)
		}
		go n.names.ServePackets(queries)
	} else { // there is nothing to forward, and someone to keep out
		n.inside, n.secret = n.host, rand.Text()
		settings.Secret, settings.Vouch = n.secret, config.Vouch
	}
	listener, err := n.inside.listen(localhost(0)[0])
	if err != nil {
		return nil, fmt.Errorf("cannot start the sandbox's proxy: %w", err)
	}
	n.proxy, n.port, n.redirector = proxy.New(settings), addressOf(listener).Port(), newRedirector(n.inside.SocketMaker, listener)
	go n.proxy.Serve(listener)
	return n, nil
}

func (n *Network) shared() bool { return n.inside == n.host }

// ownServer finds a command's server for an address on the loopback.
func (n *Network) ownServer(to netip.AddrPort) bool {
	listeners := n.inside.accepting(to)
	if len(listeners) == 0 {
		return false
	}
	if n.shared() {
		call, _ := n.holderOf(listeners[0].Inode)
		return call != nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.ports.borrowed[to.Port()] == nil || !slices.Contains(localhost(to.Port()), to)
}

func (n *Network) dialOwnServer(target hostpattern.Target) (net.Conn, error) {
	for _, to := range addressesOf(target) {
		if n.ownServer(to) && to.Port() != n.port {
			return n.inside.dial(to)
		}
	}
	// Taken for the host's, a published port would lead a credential back inside.
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ports.isPublishedAt(target.Port) {
		return nil, syscall.ECONNREFUSED
	}
	return nil, nil
}

// hostServer finds the user's server for a target on the loopback. A port that
// this keeper has published is none, since it leads back inside.
func (n *Network) hostServer(target hostpattern.Target) (server sockets.TCP, found bool) {
	n.mu.Lock()
	published := n.ports.isPublishedAt(target.Port)
	n.mu.Unlock()
	for _, to := range addressesOf(target) {
		if listeners := n.host.accepting(to); len(listeners) > 0 && !published {
			return listeners[0], true
		}
	}
	return server, false
}

// holderOf returns the call and the process that hold a socket, or nil.
func (n *Network) holderOf(socket sockets.Inode) (*Call, int) {
	n.mu.Lock()
	calls := slices.Clone(n.calls)
	n.mu.Unlock()
	for _, call := range slices.Backward(calls) {
		for _, pid := range call.settings.Members() {
			if slices.Contains(sockets.HeldBy(pid), socket) {
				return call, pid
			}
		}
	}
	return nil, 0
}

// explain names the program behind a refused port on the host's loopback.
func (n *Network) explain(refusal proxy.Refusal) proxy.Refusal {
	target, err := hostpattern.ParseTarget(refusal.Host, 0)
	if err != nil || refusal.Allow == "" || !target.IsLoopback() {
		return refusal
	}
	if server, found := n.hostServer(target); found {
		program := strings.Replace(sockets.Describe(server), "gsh (", "another sandbox's gsh (", 1)
		refusal.Reason = program + " listens there, outside the sandbox, and neither network.host_ports nor network.allow names the port"
		if target.IsLocalhost() {
			refusal.Allow = hostpattern.Target{Name: "localhost", Port: target.Port}.String()
		}
	}
	return refusal
}

func (l *loopback) accepting(to netip.AddrPort) []sockets.TCP {
	return slices.DeleteFunc(l.table.Listeners(to.Port()), func(s sockets.TCP) bool { return !s.Accepts(to) })
}

func addressesOf(target hostpattern.Target) []netip.AddrPort {
	if target.Addr.IsValid() {
		return []netip.AddrPort{netip.AddrPortFrom(target.Addr, target.Port)}
	}
	return localhost(target.Port)
}
