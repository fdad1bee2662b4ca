package proxy

import (
	"cmp"
	"io"
	"slices"
	"sync/atomic"

	"gsh/internal/network/hostpattern"
)

// Use adds up a call's connections to one host.
type Use struct {
	// Host is host:port. Pattern is the one that allowed it, and Source where that stands.
	Host, Pattern string
	Source        Source
	// Connections counts the new ones. Sent and Received are bytes.
	Connections, Sent, Received int64
}

type meter struct {
	allowedBy                   permit
	connections, sent, received atomic.Int64
}

// A call that reaches more than maxHosts has the rest added up as otherHosts,
// so that a crawler cannot rotate the log away.
const (
	maxHosts   = 1000
	otherHosts = "(other hosts)"
)

// meterFor counts a new connection.
func (c client) meterFor(target hostpattern.Target, permits []permit) *meter {
	allowing := slices.IndexFunc(permits, func(p permit) bool { return hostpattern.List{p.pattern}.Allows(target) })
	if target.IsLocalhost() {
		target = hostpattern.Target{Name: "localhost", Port: target.Port}
	}
	host, call := target.String(), c.Call
	c.server.mu.Lock()
	if c.server.calls[call.id] == nil { // a stranger's, so any call that can still log it will do
		for _, open := range c.server.calls {
			call = open
		}
	}
	if call.meters[host] == nil && len(call.meters) >= maxHosts {
		host = otherHosts
	}
	m := call.meters[host]
	if m == nil {
		m = &meter{allowedBy: permits[allowing]}
		call.meters[host] = m
	}
	c.server.mu.Unlock()
	m.connections.Add(1)
	call.caller.Connected()
	return m
}

// Drain returns the call's use of each host since the last Drain.
func (c *Call) Drain() (uses []Use) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	for host, m := range c.meters {
		use := Use{host, m.allowedBy.text, m.allowedBy.source, m.connections.Swap(0), m.sent.Swap(0), m.received.Swap(0)}
		if use.Connections+use.Sent+use.Received > 0 {
			uses = append(uses, use)
		}
	}
	slices.SortFunc(uses, func(a, b Use) int { return cmp.Compare(a.Host, b.Host) })
	return uses
}

// countingWriter counts bytes before it writes them.
type countingWriter struct {
	to    io.Writer
	count *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.count.Add(int64(len(p)))
	return w.to.Write(p)
}
