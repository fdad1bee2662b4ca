// Package proxy is the sandbox's only way to the network: an HTTP, CONNECT and
// SOCKS5 proxy that lets through what network.allow names, and forwarders for
// single loopback ports. It avoids net/http, which every start of gsh would
// pay for.
package proxy

import (
	"bufio"
	"crypto/subtle"
	"net"
	"slices"
	"sync"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

// Config describes a proxy.
type Config struct {
	// Allow holds the host patterns that every client may reach.
	Allow []string
	// Env is the host's environment, which may name a company proxy.
	Env environ.List
	// Secret, when set, is the password that clients must give. A proxy on a
	// loopback that other users share needs one.
	Secret string
	// Vouch, when set, can admit a client that has no password, as the JVM has not.
	Vouch func(client net.Conn) bool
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
	allow  hostpattern.List
	dialer dialer

	mu    sync.Mutex
	calls map[string]*Call
}

// New returns a proxy that is ready to Serve.
func New(config Config) (*Server, error) {
	allow, err := hostpattern.ParseList(config.Allow)
	if err != nil {
		return nil, err
	}
	return &Server{config: config, allow: allow, dialer: newDialer(config.Env), calls: map[string]*Call{}}, nil
}

// Call is the proxy's view of one call: the clients that give its id as their
// user name.
type Call struct {
	server   *Server
	id       string
	refused  func(Refusal)
	extra    hostpattern.List
	reported []string
}

// Open starts a call. refused hears of each destination once, before the
// client does. It also hears of clients that give no name, but not of jobs
// that other calls left behind.
func (s *Server) Open(id string, refused func(Refusal)) *Call {
	call := &Call{server: s, id: id, refused: refused}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[id] = call
	return call
}

// Allow lets this call reach more hosts.
func (c *Call) Allow(patterns []string) error {
	extra, err := hostpattern.ParseList(patterns)
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.extra = append(c.extra, extra...)
	return err
}

// Close ends the call. Its remaining jobs can still reach Config.Allow.
func (c *Call) Close() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	delete(c.server.calls, c.id)
}

// Serve answers clients until the listener is closed.
func (s *Server) Serve(listener net.Listener) { acceptEach(listener, s.serve) }

// handshakeTimeout bounds how long a client or a company proxy may take to say what it wants.
const handshakeTimeout = 30 * time.Second

func (s *Server) serve(conn net.Conn) {
	client := newStream(conn)
	_ = conn.SetReadDeadline(time.Now().Add(handshakeTimeout))
	first, err := client.in.Peek(1)
	switch {
	case err != nil:
	case first[0] == socksVersion:
		s.serveSOCKS(client)
	default:
		s.serveHTTP(client)
	}
}

// credentials are what a client gave: its call's id and the proxy's secret.
type credentials struct{ call, secret string }

func (s *Server) admits(client stream, given credentials) bool {
	return s.config.Secret == "" || subtle.ConstantTimeCompare([]byte(given.secret), []byte(s.config.Secret)) == 1 ||
		s.config.Vouch != nil && s.config.Vouch(client.Conn)
}

// connect reaches target for a call's client, or returns why not.
func (s *Server) connect(call string, target hostpattern.Target, kind traffic) (route, error) {
	s.mu.Lock()
	allow := s.allow
	if c := s.calls[call]; c != nil {
		allow = slices.Concat(allow, c.extra)
	}
	s.mu.Unlock()

	way, refusal, err := s.dialer.dial(allow, target, kind)
	if refusal != nil {
		s.report(call, *refusal)
		return route{}, refusedError(*refusal)
	}
	return way, err
}

// maxReports keeps a crawler from burying the call's output.
const maxReports = 8

func (s *Server) report(id string, refusal Refusal) {
	var listeners []func(Refusal)
	s.mu.Lock()
	for _, call := range s.calls {
		if (id == "" || id == call.id) && call.refused != nil &&
			len(call.reported) < maxReports && !slices.Contains(call.reported, refusal.Host) {
			call.reported = append(call.reported, refusal.Host)
			listeners = append(listeners, call.refused)
		}
	}
	s.mu.Unlock()
	for _, refused := range listeners {
		refused(refusal)
	}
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
