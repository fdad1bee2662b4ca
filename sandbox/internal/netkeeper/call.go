//go:build unix

package netkeeper

import (
	"crypto/rand"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/network/credential"
	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
	"gsh/internal/wire"
)

// Settings are what one call may do with the network.
type Settings struct {
	proxy.Access
	// Borrowed are the host's ports that appear inside, for programs behind no gate.
	Borrowed []uint16
	// Publish are the ports inside that the host can reach. AutoPublish adds those of the call's servers.
	Publish     []uint16
	AutoPublish bool
	// Credentials are added to requests. Roots are files that verify their
	// servers, and TrustDir is the folder for what commands must trust.
	Credentials []credential.Credential
	Roots       []string
	TrustDir    string
	// Members returns the pids of the call's processes.
	Members func() []int
}

// Call is one call's use of the network.
type Call struct {
	network  *Network
	id       string
	settings Settings
	proxy    *proxy.Call
	line     *uplink.End
	bundle   string
	// values maps a credential to a func() string that fetches it once.
	values sync.Map
	// asking counts the questions that the supervisor has yet to answer.
	asking atomic.Int32

	mu sync.Mutex
	// reached holds the destinations that have answered before.
	reached map[netip.AddrPort]bool
	// reporting is the timer for the next report of traffic, once there has been any.
	reporting *time.Timer
	quiet     time.Duration
	closed    bool
}

// Open starts a call, and returns the supervisor's end of its uplink.
func (n *Network) Open(settings Settings) (c *Call, supervisor int, err error) {
	if err := checkPorts(settings); err != nil && !n.shared() {
		return nil, -1, err
	}
	near, supervisor, err := wire.PolledPair(1 << 20)
	if err != nil {
		return nil, -1, err
	}
	c = &Call{network: n, id: rand.Text(), settings: settings, line: uplink.NewEnd(near), reached: map[netip.AddrPort]bool{}}
	if settings.Vault, err = c.openVault(); err == nil {
		c.proxy, err = n.proxy.Open(c.id, settings.Access, (*proxyCaller)(c))
	}
	if err != nil {
		near.Close()
		unix.Close(supervisor)
		return nil, -1, err
	}
	go c.line.Listen(c.handle)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.calls = append(n.calls, c)
	n.arrangePorts(c)
	return c, supervisor, nil
}

// Address says how the call's commands reach the proxy: its port, the call's id and the secret.
func (c *Call) Address() string {
	return strconv.Itoa(int(c.network.port)) + " " + c.id + " " + c.network.secret
}

// Close is called when the call's last job has ended.
func (c *Call) Close() {
	n := c.network
	n.mu.Lock()
	n.calls = slices.DeleteFunc(n.calls, func(other *Call) bool { return other == c })
	n.mu.Unlock()
	c.proxy.Close()
	c.report()
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.line.Close()
}

func (c *Call) handle(m uplink.Message, fds []int) (more bool) {
	switch m.Verb {
	case uplink.Route:
		go func() {
			defer wire.CloseAll(fds)
			to, _ := netip.ParseAddrPort(m.Text) // an invalid one is no host, and is refused
			c.line.Send(uplink.Message{Verb: uplink.Done, ID: m.ID, Outcome: c.route(append(fds, noSocket)[0], to)})
		}()
	case uplink.Allow:
		_ = c.proxy.Allow(m.Hosts, m.Source) // with a bad pattern the host stays refused, and is reported
	case uplink.Flush:
		c.report()
		c.line.Send(uplink.Message{Verb: uplink.Done, ID: m.ID})
	case uplink.Pause:
		c.line.Send(m)
	}
	return true
}

// A long call's traffic is reported as it goes, with a wait that doubles so
// that a server does not crowd the log.
const firstQuiet, longestQuiet = 10 * time.Second, 10 * time.Minute

func (c *Call) report() {
	c.mu.Lock() // a Flush must not overtake a report under way
	defer c.mu.Unlock()
	if uses := c.proxy.Drain(); len(uses) > 0 {
		c.line.Send(uplink.Message{Verb: uplink.Traffic, Uses: uses})
	}
}

func (c *Call) reportAndWait() {
	c.report()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.quiet = min(2*c.quiet, longestQuiet)
		c.reporting.Reset(c.quiet)
	}
}

func (c *Call) warn(text string) { c.line.Send(uplink.Message{Verb: uplink.Warning, Text: text}) }

// proxyCaller keeps the proxy's callbacks out of Call's exported methods.
type proxyCaller Call

// answerPatience is how long a supervisor may take over a host. It never waits for
// a person, but may first ask the package managers for their registries.
const answerPatience = 15 * time.Second

func (c *proxyCaller) Refused(refusal proxy.Refusal) {
	c.asking.Add(1)
	defer c.asking.Add(-1)
	c.line.Ask(uplink.Message{Verb: uplink.Refused, Refusal: c.network.explain(refusal)}, answerPatience)
}

func (c *proxyCaller) Connected() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reporting == nil {
		c.quiet, c.reporting = firstQuiet, time.AfterFunc(firstQuiet, (*Call)(c).reportAndWait)
		c.line.Send(uplink.Message{Verb: uplink.Connected})
	}
}
