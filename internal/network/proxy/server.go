// Package proxy is the sandbox's only way to the network. It lets through what a
// call may reach, and counts it. Clients come over HTTP, CONNECT and SOCKS5, or
// with a destination that the gate has seen. It avoids net/http, which every
// start of gsh would pay for.
package proxy

import (
	"bufio"
	"crypto/subtle"
	"net"
	"sync"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

// Config describes a proxy.
type Config struct {
	// Env is the host's environment, which may name a company proxy.
	Env environ.List
	// Secret, when set, is the password that clients must give. A proxy on a
	// loopback that other users share needs one.
	Secret string
	// Vouch, when set, can admit a client that has no password, as the JVM has not.
	Vouch func(client net.Conn) bool
	// Inside, when set, connects to a loopback server that is the sandbox's own.
	// Such a server comes before the host's on the same port. It returns nil
	// and no error when there is none.
	Inside func(hostpattern.Target) (net.Conn, error)
}

// Refusal reports a destination that the proxy did not let through.
type Refusal struct {
	// Host is the destination as host:port. Reason says why it was refused.
	Host, Reason string
	// Allow is the pattern that would let it through; empty when none would.
	Allow string
}

// Server is a proxy. It is safe for concurrent use.
type Server struct {
	config Config
	dialer dialer

	mu    sync.Mutex
	calls map[string]*Call
	// newest lends its configured hosts to the clients of no known call.
	newest *Call
}

// New returns a proxy that is ready to Serve. It lets nothing through until a call is opened.
func New(config Config) *Server {
	s := &Server{config: config, dialer: newDialer(config.Env), calls: map[string]*Call{}}
	s.newest = &Call{server: s}
	return s
}

// Serve answers clients until the listener is closed.
func (s *Server) Serve(listener net.Listener) {
	AcceptEach(listener, func(client net.Conn) { s.serve(client, nil) })
}

// handshakeTimeout bounds how long a client or a company proxy may take to say what it wants.
const handshakeTimeout = 30 * time.Second

// serve answers one client. origin is its call, if that is known without asking.
func (s *Server) serve(conn net.Conn, origin *Call) {
	client := newStream(conn)
	_ = conn.SetReadDeadline(time.Now().Add(handshakeTimeout))
	first, err := client.in.Peek(1)
	switch {
	case err != nil:
	case first[0] == socksVersion:
		s.serveSOCKS(client, origin)
	default:
		s.serveHTTP(client, origin)
	}
}

// login is what a client gave: its call's id and the proxy's secret.
type login struct{ call, secret string }

func (s *Server) admits(client stream, given login) bool {
	return s.config.Secret == "" || subtle.ConstantTimeCompare([]byte(given.secret), []byte(s.config.Secret)) == 1 ||
		s.config.Vouch != nil && s.config.Vouch(client.Conn)
}

type refusedError Refusal

func (e refusedError) Error() string { return "blocked: " + e.Host + ": " + e.Reason }

// stream is a connection from which some bytes may already have been buffered.
type stream struct {
	net.Conn
	in *bufio.Reader
}

func newStream(conn net.Conn) stream { return stream{conn, bufio.NewReader(conn)} }

func (s stream) Read(p []byte) (int, error) { return s.in.Read(p) }
