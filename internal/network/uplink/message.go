//go:build unix

// Package uplink is the line between a call's supervisor and the network that
// its keeper runs. The supervisor passes on the connections that its gate traps,
// and the keeper asks about hosts that the call may not reach, and reports
// traffic. The line outlives the call if jobs do: a warden then takes it over.
package uplink

import (
	"syscall"

	"gsh/internal/network/proxy"
	"gsh/internal/wire/codec"
)

// Verb says what a message means.
type Verb byte

// From the supervisor. Those with an ID are answered by Done.
const (
	Route Verb = iota // with the program's socket, if that could be had
	Allow
	Flush
	// Pause comes back as it is, and the supervisor then reads no more.
	Pause
)

// From the keeper. Refused, Value and Withheld are answered by Done.
const (
	Refused Verb = iota + 16
	// Connected makes sure that a call with traffic has something to read.
	Connected
	Traffic
	Serving
	Warning
	// Value asks for that of the credential in Withholding, which comes back as Text.
	Value
	Withheld
)

// Done answers the message with the same ID.
const Done Verb = 32

// Message has the fields of every verb.
type Message struct {
	Verb Verb
	ID   uint64
	// Text is a Route's destination or a Warning.
	Text        string
	Hosts       []string
	Source      proxy.Source
	Refusal     proxy.Refusal
	Uses        []proxy.Use
	Server      Server
	Outcome     Outcome
	Withholding proxy.Withholding
}

// Outcome is how a trapped connect ends.
type Outcome struct {
	// Handled is set when the program's call must not run, but return Errno.
	Handled bool
	Errno   syscall.Errno
	// Inside is set when the destination is a server of the sandbox's own.
	Inside bool
}

// Server is a program in the sandbox that the host can reach.
type Server struct {
	// Pid is the host's id of the process that listens.
	Pid int
	// Port is the one that it listens on, and Address where the host reaches it.
	Port    uint16
	Address string
}

// Fields implements codec.Message.
func (s *Server) Fields(c *codec.Codec) {
	c.Ints(&s.Pid)
	codec.Integer(c, &s.Port)
	c.Strings(&s.Address)
}

// Fields implements codec.Message.
func (m *Message) Fields(c *codec.Codec) {
	codec.Byte(c, &m.Verb)
	codec.Integer(c, &m.ID)
	c.Strings(&m.Text, &m.Refusal.Host, &m.Refusal.Reason, &m.Refusal.Allow)
	c.Strings(&m.Withholding.Name, &m.Withholding.Host, &m.Withholding.Reason)
	c.Lists(&m.Hosts)
	codec.String(c, &m.Source)
	codec.List(c, &m.Uses, func(c *codec.Codec, use *proxy.Use) {
		c.Strings(&use.Host, &use.Pattern)
		codec.String(c, &use.Source)
		codec.Integer(c, &use.Connections)
		codec.Integer(c, &use.Sent)
		codec.Integer(c, &use.Received)
	})
	m.Server.Fields(c)
	errno := int(m.Outcome.Errno)
	c.Ints(&errno)
	c.Bools(&m.Outcome.Handled, &m.Outcome.Inside)
	m.Outcome.Errno = syscall.Errno(errno)
}
