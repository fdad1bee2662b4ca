package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"
)

// scripted is a client that says its input and hangs up.
type scripted struct {
	net.Conn
	input io.Reader
}

func (s scripted) Read(p []byte) (int, error)      { return s.input.Read(p) }
func (s scripted) Write(p []byte) (int, error)     { return len(p), nil }
func (s scripted) SetDeadline(time.Time) error     { return nil }
func (s scripted) SetReadDeadline(time.Time) error { return nil }
func (s scripted) Close() error                    { return nil }

// dialsOnlyAllowed serves one client in memory, with no name resolved and no
// socket opened, and reports whether the proxy tried to connect.
func dialsOnlyAllowed(t testing.TB, input []byte) (dialed bool) {
	s := New(Config{})
	public := netip.MustParseAddr("203.0.113.1")
	s.dialer.own = func() []netip.Addr { return nil }
	s.dialer.resolve = func(name string) ([]netip.Addr, error) {
		if name != "allowed.test" {
			t.Errorf("looked up %q", name)
		}
		return []netip.Addr{public}, nil
	}
	s.dialer.open = func(addrs []netip.Addr, port uint16) (net.Conn, error) {
		if dialed = true; len(addrs) != 1 || addrs[0] != public || port != 80 {
			t.Errorf("connected to %v, port %d", addrs, port)
		}
		return nil, errors.New("no network")
	}
	call, _ := s.Open("call", Access{Allow: []string{"allowed.test:80"}}, refusals(func(refusal Refusal) {
		if strings.ContainsFunc(refusal.Host+refusal.Allow, func(r rune) bool { return r <= ' ' || r > '~' }) {
			t.Errorf("a person would be shown %q and %q", refusal.Host, refusal.Allow)
		}
	}))
	defer call.Close()
	s.serve(scripted{input: bytes.NewReader(input)}, nil)
	return dialed
}

// addSeeds checks that the seeds reach as far as they are meant to.
func addSeeds(f *testing.F, passing, refused []string) {
	for i, seed := range append(passing, refused...) {
		if f.Add([]byte(seed)); dialsOnlyAllowed(f, []byte(seed)) != (i < len(passing)) {
			f.Errorf("%q: want a connection: %v", seed, i < len(passing))
		}
	}
}

func FuzzHTTPClient(f *testing.F) {
	addSeeds(f, []string{
		"GET http://allowed.test/a?b HTTP/1.1\r\nHost: other.test\r\nProxy-Authorization: Basic Y2FsbDp4\r\n\r\n",
		"POST http://ALLOWED.test.:80 HTTP/1.0\nContent-Length: 2\n\nhi",
		"CONNECT allowed.test:80 HTTP/1.1\r\n\r\n",
	}, []string{
		"GET http://allowed.test@other.test/ HTTP/1.1\r\n\r\n",
		"GET http://allowed.test/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
		"CONNECT [2001:db8::1]:80 HTTP/1.1\r\n\r\n",
		"CONNECT allowed.test HTTP/1.1\r\n\r\n",
		"GET / HTTP/1.1\r\nHost: allowed.test\r\n\r\n",
	})
	f.Fuzz(func(t *testing.T, input []byte) { dialsOnlyAllowed(t, input) })
}

func FuzzSOCKSClient(f *testing.F) {
	const anonymous, login = "\x05\x01\x00", "\x05\x01\x02\x01\x04call\x01x"
	addSeeds(f, []string{
		anonymous + "\x05\x01\x00\x03\x0callowed.test\x00\x50",
		login + "\x05\x01\x00\x03\x0callowed.test\x00\x50",
	}, []string{
		anonymous + "\x05\x02\x00\x03\x0callowed.test\x00\x50",
		anonymous + "\x05\x01\x00\x03\x0eallowed.test\x00x\x00\x50",
		anonymous + "\x05\x01\x00\x01\xcb\x00\x71\x01\x00\x50",
		login + "\x05\x01\x00\x04\x20\x01\x0d\xb8" + strings.Repeat("\x00", 12) + "\x00\x50",
		"\x05\xff",
	})
	f.Fuzz(func(t *testing.T, input []byte) { dialsOnlyAllowed(t, input) })
}

// A server must find one request in what the proxy passes on. A second one
// could name a host that was never checked.
func FuzzForwardedRequest(f *testing.F) {
	const start, second = "POST http://allowed.test/ HTTP/1.1\r\n", "GET http://other.test/ HTTP/1.1\r\n\r\n"
	for _, seed := range []string{
		start + "\r\n" + second,
		start + "Content-Length: 2\r\n\r\nhi" + second,
		start + "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nhi\r\n0\r\nTrailing: z\r\n\r\n" + second,
		start + "Transfer-Encoding: Chunked\n\n 1 \nx\n0\n\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		client := newStream(scripted{input: bytes.NewReader(input)})
		r, err := readRequest(client)
		if err != nil || r.kind != plainHTTP {
			return
		}
		var sent bytes.Buffer
		if r.writeTo(&sent) != nil || copyBody(&sent, client.in, r.bodyLength) != nil {
			return
		}
		server := bufio.NewReader(&sent)
		seen, err := http.ReadRequest(server)
		if err != nil {
			return
		}
		if _, err := io.Copy(io.Discard, seen.Body); err != nil {
			return
		}
		if rest, _ := io.ReadAll(server); len(rest) > 0 {
			t.Errorf("the server finds %q after the request", rest)
		}
	})
}
