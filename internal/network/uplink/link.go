//go:build unix

package uplink

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/network/proxy"
	"gsh/internal/wire"
)

// Listener is the supervisor, as its link needs it. Value runs beside the
// other methods, and those one at a time.
type Listener interface {
	// Refused is asked about a destination while the program waits. Hosts that
	// it passes to Link.Allow still count for that connection.
	Refused(proxy.Refusal)
	// Used is told of the traffic since it was last told.
	Used([]proxy.Use)
	Serving(Server)
	Warn(text string)
	// Value returns a credential's for host:port, or "" after saying why it has none.
	Value(name, host string) string
	Withheld(proxy.Withholding)
}

// Link is the supervisor's end. Until it is attached, as with an open network, it does nothing.
type Link struct {
	listener Listener
	end      *End
	start    sync.Once
	started  atomic.Bool
	pause    sync.Once
	// inside holds the destinations that were lately the sandbox's own.
	inside sync.Map
}

// New returns a link that is not attached.
func New(listener Listener) *Link { return &Link{listener: listener} }

// Attach takes over the line's descriptor, before any other use of the link.
func (l *Link) Attach(fd int) {
	l.end = NewEnd(wire.NewConn(fd))
	// A short call is spared the thread.
	time.AfterFunc(20*time.Millisecond, l.listen)
}

// Attached reports whether there is a closed network behind the link.
func (l *Link) Attached() bool { return l.end != nil }

func (l *Link) listen() {
	l.start.Do(func() {
		l.started.Store(true)
		go l.end.Listen(l.handle)
	})
}

func (l *Link) handle(m Message, _ []int) (more bool) {
	switch m.Verb {
	case Refused:
		l.listener.Refused(m.Refusal)
		l.end.Send(Message{Verb: Done, ID: m.ID})
	case Value:
		go func() {
			l.end.Send(Message{Verb: Done, ID: m.ID, Text: l.listener.Value(m.Withholding.Name, m.Withholding.Host)})
		}()
	case Withheld:
		l.listener.Withheld(m.Withholding)
		l.end.Send(Message{Verb: Done, ID: m.ID})
	case Traffic:
		l.listener.Used(m.Uses)
	case Serving:
		l.listener.Serving(m.Server)
	case Warning:
		l.listener.Warn(m.Text)
	}
	return m.Verb != Pause
}

// How long the keeper may take over a connection, and over anything else.
const (
	routePatience = time.Minute
	patience      = 10 * time.Second
)

// Route has the keeper decide on a program's connect. socket is a copy of the
// program's, or negative when none could be had.
func (l *Link) Route(socket int, to netip.AddrPort) (outcome Outcome, answered bool) {
	if !l.Attached() {
		return outcome, false
	}
	l.listen()
	var fds []int
	if socket >= 0 {
		fds = []int{socket}
	}
	answer, answered := l.end.Ask(Message{Verb: Route, Text: to.String()}, routePatience, fds...)
	if answer.Outcome.Inside {
		l.inside.Store(to, true)
		time.AfterFunc(time.Second, func() { l.inside.Delete(to) })
	}
	return answer.Outcome, answered
}

// IsInside spares a test suite the keeper's time. If its server has gone within
// the last second, the connection is refused, as it would be without gsh.
func (l *Link) IsInside(to netip.AddrPort) bool {
	_, lately := l.inside.Load(to)
	return lately
}

// Allow lets the call reach more hosts.
func (l *Link) Allow(patterns []string, source proxy.Source) {
	if l.Attached() && len(patterns) > 0 {
		l.end.Send(Message{Verb: Allow, Hosts: patterns, Source: source})
	}
}

// Flush returns once the listener has heard of all that has happened so far.
func (l *Link) Flush() {
	if !l.Attached() {
		return
	}
	if !l.started.Load() {
		watched := []unix.PollFd{{Fd: int32(l.end.conn.FD()), Events: unix.POLLIN}}
		if ready, err := unix.Poll(watched, 0); ready == 0 && err == nil && !l.started.Load() {
			return
		}
	}
	l.listen()
	l.end.Ask(Message{Verb: Flush}, patience)
}

// Detach ends the use of the link, and returns its descriptor, if it has one.
// What the keeper says from now on waits there for the next to attach it.
func (l *Link) Detach() []int {
	if !l.Attached() {
		return nil
	}
	if l.start.Do(func() {}); l.started.Load() {
		l.pause.Do(func() { l.end.Ask(Message{Verb: Pause}, patience) })
	}
	return []int{l.end.conn.FD()}
}

// Close ends the line.
func (l *Link) Close() {
	if len(l.Detach()) > 0 {
		l.end.Close()
	}
}
