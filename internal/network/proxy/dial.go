package proxy

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

// traffic tells plain HTTP, which the proxy reads, from a tunnel, which it does not.
type traffic int

const (
	tunnel traffic = iota
	plainHTTP
)

// route is an open connection towards a target.
type route struct {
	stream
	// via is set when the other end is an HTTP proxy that still has to be told the target.
	via   *parent
	meter *meter
	// injector is set when credentials name the target.
	injector *injector
}

// carry joins a client to the route, until both sides are done.
func (r route) carry(client stream) {
	if r.injector != nil {
		r.injector.carry(client, r.stream, r.meter)
	} else {
		relay(client, r.stream, r.meter)
	}
}

// dialer decides on destinations and connects to them. Tests replace its functions.
type dialer struct {
	env     environ.List
	resolve func(name string) ([]netip.Addr, error)
	own     func() []netip.Addr
	open    func(addrs []netip.Addr, port uint16) (net.Conn, error)
}

func newDialer(env environ.List) dialer {
	return dialer{env: env, resolve: resolve, own: ownAddresses, open: dialFirst}
}

func (d dialer) dial(allow hostpattern.List, target hostpattern.Target, kind traffic) (route, *Refusal, error) {
	// Before resolving: a query for a refused name would itself carry data out.
	switch host := target.String(); {
	case allow.Denies(target):
		return route{}, &Refusal{Host: host, Reason: "network.allow has an exception for it"}, nil
	case !allow.Allows(target):
		return route{}, &Refusal{Host: host, Reason: "the network is closed, and network.allow does not name this host", Allow: host}, nil
	}
	company, err := parentFor(d.env, target, kind)
	if err != nil {
		return route{}, nil, err
	}
	var addrs []netip.Addr
	switch {
	case target.Addr.IsValid():
		addrs = []netip.Addr{target.Addr}
	case target.IsLoopback():
		addrs = localhost()
	case company == nil: // behind a company proxy, outside names often do not resolve
		if addrs, err = d.resolve(target.Name); err != nil {
			return route{}, nil, err
		}
	}
	addrs, refusal := vet(allow, target, addrs, d.own())
	if refusal != nil {
		return route{}, refusal, nil
	}
	if company != nil {
		way, err := company.connect(target, kind)
		return way, nil, err
	}
	conn, err := d.open(addrs, target.Port)
	if err != nil {
		return route{}, nil, err
	}
	return route{stream: newStream(conn)}, nil, nil
}

// vet keeps the addresses at which target may be reached, or refuses when it drops them all.
func vet(allow hostpattern.List, target hostpattern.Target, addrs, own []netip.Addr) (kept []netip.Addr, refusal *Refusal) {
	for _, addr := range addrs {
		at := netip.AddrPortFrom(addr.Unmap(), target.Port)
		class := allow.CheckAddress(at, own)
		if class == hostpattern.Public {
			kept = append(kept, at.Addr())
		} else if refusal == nil {
			refusal = &Refusal{Host: target.String(), Reason: fmt.Sprintf("its address %s is %s", at.Addr(), class)}
			if class != hostpattern.Excepted && class != hostpattern.Metadata {
				refusal.Allow = at.String()
			}
		}
	}
	if len(kept) > 0 {
		return kept, nil
	}
	return nil, refusal
}

const (
	dialTimeout = 30 * time.Second
	// headStart is how long one address is tried alone (RFC 8305).
	headStart = 250 * time.Millisecond
)

func resolve(name string) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
}

func ownAddresses() []netip.Addr {
	networks, _ := net.InterfaceAddrs()
	var own []netip.Addr
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			own = append(own, prefix.Addr())
		}
	}
	return own
}

// dialFirst returns the first connection that one of addrs accepts. A dead
// address, such as IPv6 without a route, delays the next only briefly.
func dialFirst(addrs []netip.Addr, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), dialTimeout)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	results, over := make(chan attempt), make(chan struct{})
	defer close(over)
	var failure error
	for pending := 0; len(addrs) > 0 || pending > 0; {
		var next <-chan time.Time
		if len(addrs) > 0 {
			go func(addr netip.AddrPort) {
				conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr.String())
				select {
				case results <- attempt{conn, err}:
				case <-over:
					if err == nil {
						conn.Close()
					}
				}
			}(netip.AddrPortFrom(addrs[0], port))
			addrs, next = addrs[1:], time.After(headStart)
			pending++
		}
		select {
		case result := <-results:
			if result.err == nil {
				return result.conn, nil
			}
			if pending--; failure == nil {
				failure = result.err
			}
		case <-next:
		}
	}
	if failure == nil {
		failure = &net.AddrError{Err: "the host has no address"}
	}
	return nil, failure
}
