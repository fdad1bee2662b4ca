//go:build unix

package sandbox

import (
	"slices"

	"gsh/internal/network/credential"
	"gsh/internal/network/uplink"
	"gsh/internal/wire"
	"gsh/internal/wire/codec"
)

// verb says what a message between a caller and its keeper means. A call only
// joins a keeper of its own build (see addressOf), but list, stop and pids pass
// between all builds, so their numbers and their fields must never change.
type verb byte

const (
	configure verb = iota // only from the caller that starts the keeper
	join
	joined // with init's pidfd, and the uplink to a closed network
	failed
	started // with the call's mount namespace
	listServers
	servers
	release
	list
	stop
	pids   // the answer to list and stop
	intact // a call's question, and the answer unless its sandbox is ending
	veil
)

// message has the fields of every verb. Fields says which belong to which.
type message struct {
	verb verb
	// fd came with the message; noFD for none.
	fd int
	// uplink came with joined, if admission names a network.
	uplink int

	token string
	// caller is a pid. list and stop spare its running calls.
	caller           string
	apart, lingering bool
	pids             []string
	network          Network
	servers          []uplink.Server
	pid              int
	why              string
	settings         keeperSettings
	admission        admission
	veils            veils
}

// admission is what a caller needs to launch its process.
type admission struct {
	backend Backend
	// mark is the call's, where no namespace identifies it.
	mark string
	// networkAddress is netkeeper.Call.Address; empty when there is no proxy.
	networkAddress string
	// bundle is the file of roots that commands must trust, if the proxy opens TLS.
	bundle string
	// sharedNamespaces says which of init's to join, as clone flags.
	sharedNamespaces int
	layered, notes   []string
}

func (m *message) Fields(c *codec.Codec) {
	var reserved byte
	codec.Byte(c, &m.verb)
	codec.Byte(c, &reserved)
	switch m.verb {
	case configure:
		m.settings.Fields(c)
	case join:
		c.Strings(&m.token, &m.caller)
		c.Bools(&m.apart, &m.network.AutoPublish)
		c.Lists(&m.network.Allow, &m.network.Granted, &m.network.Roots)
		c.Strings(&m.network.TrustDir)
		codec.List(c, &m.network.Credentials, func(c *codec.Codec, each *credential.Credential) { each.Fields(c) })
		codec.List(c, &m.network.HostPorts, codec.Integer)
		codec.List(c, &m.network.Publish, codec.Integer)
	case joined:
		a := &m.admission
		codec.String(c, &a.backend)
		c.Strings(&a.mark, &a.networkAddress, &a.bundle)
		c.Ints(&a.sharedNamespaces)
		c.Lists(&a.layered, &a.notes)
	case failed:
		c.Strings(&m.why)
	case started:
		c.Ints(&m.pid)
	case servers:
		codec.List(c, &m.servers, func(c *codec.Codec, server *uplink.Server) { server.Fields(c) })
	case veil:
		m.veils.fields(c)
	case release:
		c.Bools(&m.lingering)
	case list, stop, listServers:
		c.Strings(&m.token, &m.caller)
	case pids:
		// They fill the message, with no count before them.
		for i := 0; i < len(m.pids) || c.Reading() && len(c.Bytes()) > 0; i++ {
			if c.Reading() {
				m.pids = append(m.pids, "")
			}
			c.Strings(&m.pids[i])
		}
	}
}

const noFD = -1

// link is a connection between a caller and its keeper.
type link struct{ *wire.Conn }

// polledLink is the keeper's end. Commands may be able to connect, so it takes no large message.
func polledLink(fd int) *link { return &link{wire.NewPolledConn(fd, 1<<20)} }

func (l *link) send(m message, fds ...int) error {
	return l.Send(&m, slices.DeleteFunc(fds, func(fd int) bool { return fd == noFD })...)
}

func (l *link) receive() (m message, err error) {
	fds, err := l.Receive(&m)
	if last := len(fds) - 1; last >= 0 && m.admission.networkAddress != "" {
		m.uplink, fds = fds[last], fds[:last]
	}
	if m.fd = noFD; len(fds) > 0 {
		m.fd = fds[0]
		wire.CloseAll(fds[1:])
	}
	return m, err
}
