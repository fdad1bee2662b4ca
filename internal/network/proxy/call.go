package proxy

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"time"

	"gsh/internal/network/hostpattern"
)

// Source says what lets a call reach a host. It is the rule of a connection in the log.
type Source string

// The sources.
const (
	Configured Source = "network.allow"
	HostPort   Source = "network.host_ports"
	Granted    Source = "grant"
	Approved   Source = "approval"
)

// Access is what a call may reach when it starts.
type Access struct {
	// Allow holds the configured host patterns, and Granted this call's own.
	Allow, Granted []string
	HostPorts      []uint16
	Vault          Vault
}

// Caller hears what the proxy has to say about a call. Its methods run on any goroutine.
type Caller interface {
	// Refused is told before the client is. What it passes to Call.Allow before
	// it returns still counts for that client.
	Refused(Refusal)
	// Connected is told of each connection, before it carries anything.
	Connected()
}

// permit is a host pattern, and where it comes from.
type permit struct {
	pattern hostpattern.Pattern
	text    string
	source  Source
}

// Call is the proxy's view of one call: the clients that give its id as their
// user name, or that its gate has seen.
type Call struct {
	server    *Server
	id        string
	caller    Caller
	hostPorts []uint16
	vault     Vault

	// The server's mutex guards the rest.
	permits []permit
	// refusedAt spares the caller a question for each turn of a retry loop.
	refusedAt map[Refusal]time.Time
	meters    map[string]*meter
}

// Open starts a call.
func (s *Server) Open(id string, access Access, caller Caller) (*Call, error) {
	c := &Call{
		server: s, id: id, caller: caller, hostPorts: access.HostPorts, vault: access.Vault,
		refusedAt: map[Refusal]time.Time{}, meters: map[string]*meter{},
	}
	if err := c.Allow(access.Allow, Configured); err != nil {
		return nil, err
	}
	if err := c.Allow(access.Granted, Granted); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[id], s.newest = c, c
	return c, nil
}

// Allow lets this call reach more hosts.
func (c *Call) Allow(patterns []string, source Source) error {
	list, err := hostpattern.ParseList(patterns)
	if err != nil {
		return err
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	for i, pattern := range list {
		c.permits = append(c.permits, permit{pattern, patterns[i], source})
	}
	// A server on localhost picks either family, so one spelling of its port opens both.
	for _, port := range list.LocalhostPorts() {
		c.permits = append(c.permits, localPermit(port, source))
	}
	return nil
}

func localPermit(port uint16, source Source) permit {
	text := "localhost:" + strconv.Itoa(int(port))
	pattern, _ := hostpattern.Parse(text) // port 0 gives the pattern that matches nothing
	return permit{pattern, text, source}
}

// Close ends the call.
func (c *Call) Close() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	delete(c.server.calls, c.id)
}

// ServeProxy answers a client of the proxy that is known to be this call's.
func (c *Call) ServeProxy(conn net.Conn) { c.server.serve(conn, c) }

// client is whoever asks for a connection.
type client struct {
	*Call
	// stranger is set when its call is unknown. It then gets the newest call's
	// configured hosts, and counts towards that call.
	stranger bool
	// told are the calls that hear of a refusal.
	told []*Call
}

// clientOf prefers the call that a client names: a daemon may work for a later call than its own.
func (s *Server) clientOf(id string, origin *Call) client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if named := s.calls[id]; named != nil {
		origin = named
	}
	if origin != nil {
		return client{origin, false, []*Call{origin}}
	}
	unknown := client{Call: s.newest, stranger: true}
	if id == "" {
		unknown.told = slices.Collect(maps.Values(s.calls))
	}
	return unknown
}

// permitsFor returns the patterns that decide on a target.
func (c client) permitsFor(target hostpattern.Target) []permit {
	if target.IsLocalhost() && slices.Contains(c.hostPorts, target.Port) {
		return []permit{localPermit(target.Port, HostPort)}
	}
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.permits), func(p permit) bool { return c.stranger && p.source != Configured })
}

// connect reaches target, or returns why not.
func (c client) connect(target hostpattern.Target, kind traffic) (route, error) {
	if inside := c.server.config.Inside; inside != nil && target.IsLoopback() {
		if conn, err := inside(target); err != nil {
			return route{}, err
		} else if conn != nil {
			return route{stream: newStream(conn), meter: new(meter)}, nil
		}
	}
	return c.connectOutside(target, kind)
}

func (c client) connectOutside(target hostpattern.Target, kind traffic) (route, error) {
	// A name may need one yes, and its private address another.
	for {
		permits := c.permitsFor(target)
		list := make(hostpattern.List, len(permits))
		for i, p := range permits {
			list[i] = p.pattern
		}
		way, refusal, err := c.server.dialer.dial(list, target, kind)
		if err != nil {
			return route{}, err
		}
		if refusal == nil {
			if way.meter = c.meterFor(target, permits); !c.stranger {
				way.injector = c.vault.injectorFor(target)
			}
			return way, nil
		}
		for _, call := range c.told {
			call.ask(*refusal)
		}
		if refusal.Allow == "" || len(c.permitsFor(target)) == len(permits) {
			return route{}, refusedError(*refusal)
		}
	}
}

// askAgainAfter is how long a refusal stands before the caller is asked again.
const askAgainAfter = time.Second

func (c *Call) ask(refusal Refusal) {
	isRecent := func(at time.Time) bool { return time.Since(at) < askAgainAfter }
	c.server.mu.Lock()
	maps.DeleteFunc(c.refusedAt, func(_ Refusal, at time.Time) bool { return !isRecent(at) })
	_, recent := c.refusedAt[refusal]
	c.server.mu.Unlock()
	if recent {
		return
	}
	c.caller.Refused(refusal)
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.refusedAt[refusal] = time.Now()
}

// Dial is a connection under way, for a program that knows nothing of proxies.
type Dial struct {
	// Done is closed when the connection is made, or has failed.
	Done chan struct{}
	way  route
	err  error
}

// Dial starts to connect to a target outside the sandbox. The caller must call Serve or Abandon.
func (c *Call) Dial(target hostpattern.Target) *Dial {
	d := &Dial{Done: make(chan struct{})}
	go func() {
		defer close(d.Done)
		defer func() {
			if cause := recover(); cause != nil { // one client must not take the workspace's keeper down
				d.err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		d.way, d.err = client{c, false, []*Call{c}}.connectOutside(target, tunnel)
	}()
	return d
}

// Err waits for the outcome. IsRefusal tells a refusal from a failure.
func (d *Dial) Err() error {
	<-d.Done
	return d.err
}

// Serve joins the program's end to the connection, until both sides are done.
func (d *Dial) Serve(conn net.Conn) {
	if d.Err() != nil {
		reset(conn)
		return
	}
	defer d.way.Close()
	d.way.carry(newStream(conn))
}

// Abandon closes the connection, once there is one.
func (d *Dial) Abandon() {
	if d.Err() == nil {
		d.way.Close()
	}
}

// IsRefusal reports whether an error is the proxy's own no.
func IsRefusal(err error) bool {
	_, refused := errors.AsType[refusedError](err)
	return refused
}
