package proxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sys/environ"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s %s%s", r.Host, r.RequestURI, body, r.Header.Get("Proxy-Authorization"))
})

func origin(t *testing.T) string {
	s := httptest.NewServer(echo)
	t.Cleanup(s.Close)
	return s.Listener.Addr().String()
}

// rig is a proxy that never leaves the loopback: every name resolves to one
// public address, and every connection lands on the test's server.
type rig struct {
	*Server
	addr string
	call *Call

	mu               sync.Mutex
	resolved, dialed []string
}

type rigConfig struct {
	Allow  []string
	Env    environ.List
	Secret string
}

// refusals is a Caller that hears only of those. It may be nil.
type refusals func(Refusal)

func (f refusals) Refused(refusal Refusal) {
	if f != nil {
		f(refusal)
	}
}

func (refusals) Connected() {}

func (r *rig) open(t *testing.T, id string, access Access, refused refusals) *Call {
	t.Helper()
	call, err := r.Open(id, access, refused)
	if err != nil {
		t.Fatal(err)
	}
	return call
}

func newRig(t *testing.T, config rigConfig, server string) *rig {
	t.Helper()
	s := New(Config{Env: config.Env, Secret: config.Secret})
	l := listen(t)
	r := &rig{Server: s, addr: l.Addr().String()}
	s.dialer.resolve = func(name string) ([]netip.Addr, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.resolved = append(r.resolved, name)
		return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
	}
	s.dialer.open = func(addrs []netip.Addr, port uint16) (net.Conn, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.dialed = append(r.dialed, fmt.Sprint(addrs, port))
		return net.Dial("tcp", server)
	}
	r.call = r.open(t, "call", Access{Allow: config.Allow}, nil)
	go s.Serve(l)
	return r
}

func (r *rig) seen() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return fmt.Sprint(r.resolved, r.dialed)
}

func fetch(proxy, target string, body io.Reader) string {
	through, _ := url.Parse(proxy)
	transport := &http.Transport{Proxy: http.ProxyURL(through)}
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Post(target, "", body)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, text)
}

func converse(t *testing.T, addr, input string) string {
	t.Helper()
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(conn, input)
	closeWrite(conn)
	output, _ := io.ReadAll(conn)
	return string(output)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestAllowedHostIsResolvedOnceAndDialledAsChecked(t *testing.T) {
	for _, scheme := range []string{"http", "socks5"} {
		r := newRig(t, rigConfig{Allow: []string{"example.com"}}, origin(t))
		// A reader of unknown length is sent in chunks.
		got := fetch(scheme+"://call:x@"+r.addr, "http://example.com/a?b", io.MultiReader(strings.NewReader("body")))
		if got != "200 example.com /a?b body" || r.seen() != "[example.com] [[203.0.113.1] 80]" {
			t.Errorf("%s: got %q after %s", scheme, got, r.seen())
		}
	}
}

func TestTunnelCarriesEarlyBytesAndHalfClose(t *testing.T) {
	l := listen(t)
	go AcceptEach(l, func(c net.Conn) {
		data, _ := io.ReadAll(c)
		_, _ = c.Write(bytes.ToUpper(data))
	})
	r := newRig(t, rigConfig{Allow: []string{"example.com:22"}}, l.Addr().String())
	expect(t, converse(t, r.addr, "CONNECT example.com:22 HTTP/1.1\r\n\r\nearly"), "established\r\n\r\nEARLY")

	var out strings.Builder
	env := Environ(nil, Endpoint{Port: netip.MustParseAddrPort(r.addr).Port(), Call: "a"})
	if err := Connect([]string{"example.com", "22"}, env, strings.NewReader("ssh"), &out); err != nil || out.String() != "SSH" {
		t.Errorf("Connect: got %q, %v", out.String(), err)
	}
	expect(t, fmt.Sprint(Connect([]string{"example.org", "22"}, env, nil, nil)), "403 Blocked by gsh")

	front := listen(t)
	go AcceptEach(front, func(client net.Conn) {
		Forward(client, func() (net.Conn, error) { return DialLoopback(netip.MustParseAddrPort(l.Addr().String()).Port()) })
	})
	expect(t, converse(t, front.Addr().String(), "forwarded"), "FORWARDED")
}

func TestRefusalReachesOnlyItsCall(t *testing.T) {
	r := newRig(t, rigConfig{}, origin(t))
	heard := make(chan string, 10)
	for _, id := range []string{"a", "b"} {
		r.open(t, id, Access{}, func(refusal Refusal) { heard <- id + " " + refusal.Allow })
	}
	expect(t, fetch("http://a:x@"+r.addr, "http://example.com/", nil), "403 gsh: blocked: example.com:80")
	expect(t, fetch("http://a:x@"+r.addr, "http://example.com/again", nil), "403")
	expect(t, fetch("http://b:x@"+r.addr, "https://example.com/", nil), "Blocked by gsh")
	expect(t, fetch("socks5://b:x@"+r.addr, "http://example.org/", nil), "not allowed")
	expect(t, fetch("http://gone:x@"+r.addr, "http://example.net/", nil), "403")
	expect(t, fetch("http://"+r.addr, "http://nameless.example/", nil), "403")
	var got []string
	for len(heard) > 0 {
		got = append(got, <-heard)
	}
	slices.Sort(got)
	want := []string{"a example.com:80", "a nameless.example:80", "b example.com:443", "b example.org:80", "b nameless.example:80"}
	if !slices.Equal(got, want) || r.seen() != "[] []" {
		t.Errorf("heard %q after %s", got, r.seen())
	}
}

func TestCallAllowsMoreOnlyForItself(t *testing.T) {
	r := newRig(t, rigConfig{}, origin(t))
	call := r.open(t, "a", Access{Allow: []string{"!example.org"}}, nil)
	if err := call.Allow([]string{"example.com", "example.org"}, Granted); err != nil {
		t.Fatal(err)
	}
	expect(t, fetch("http://a:x@"+r.addr, "http://example.com/", nil), "200")
	expect(t, fetch("http://a:x@"+r.addr, "http://example.org/", nil), "exception")
	expect(t, fetch("http://b:x@"+r.addr, "http://example.com/", nil), "403")
	call.Close()
	expect(t, fetch("http://a:x@"+r.addr, "http://example.com/", nil), "403")
}

func TestSecret(t *testing.T) {
	r := newRig(t, rigConfig{Allow: []string{"example.com"}, Secret: "s"}, origin(t))
	for login, want := range map[string]string{
		"http://a:s@": "200", "http://a:x@": "407", "http://": "407",
		"socks5://a:s@": "200", "socks5://a:x@": "authentication failed", "socks5://": "no acceptable",
	} {
		expect(t, fetch(login+r.addr, "http://example.com/", nil), want)
	}
}

func TestVetDropsAddressesThatAreNotPublic(t *testing.T) {
	allow, _ := hostpattern.ParseList([]string{"example.com"})
	target := hostpattern.Target{Name: "example.com", Port: 443}
	private, public := netip.MustParseAddr("::ffff:10.0.0.1"), netip.MustParseAddr("203.0.113.1")
	if kept, refusal := vet(allow, target, []netip.Addr{private, public}, nil); refusal != nil || !slices.Equal(kept, []netip.Addr{public}) {
		t.Errorf("got %v, %v", kept, refusal)
	}
	want := Refusal{"example.com:443", "its address 10.0.0.1 is a private address", "10.0.0.1:443"}
	if kept, refusal := vet(allow, target, []netip.Addr{private}, nil); kept != nil || refusal == nil || *refusal != want {
		t.Errorf("got %v, %v", kept, refusal)
	}
}

func TestChainsToCompanyProxy(t *testing.T) {
	server := origin(t)
	for _, scheme := range []string{"http", "socks5"} {
		company := newRig(t, rigConfig{Allow: []string{"*"}, Secret: "p@ss"}, server)
		address := scheme + "://me:p%40ss@" + company.addr
		r := newRig(t, rigConfig{
			Allow: []string{"example.com", "*.example.org"},
			Env:   environ.List{"HTTP_PROXY=" + address, "https_proxy=" + address, "NO_PROXY=other, .example.org"},
		}, server)
		expect(t, fetch("http://"+r.addr, "http://example.com/plain", strings.NewReader("x")), "200 example.com /plain x")
		expect(t, fetch("socks5://"+r.addr, "http://example.com:8/tunnel", nil), "200 example.com:8 /tunnel")
		expect(t, fetch("http://"+r.addr, "http://in.example.org/", nil), "200")
		expect(t, fetch("http://"+r.addr, "http://example.net/", nil), "403")
		expect(t, r.seen(), "[in.example.org] ")
		expect(t, company.seen(), "[example.com example.com] ")
	}
}

func TestSecondRequestNeverReachesCompanyProxy(t *testing.T) {
	company, received := listen(t), make(chan string, 1)
	go AcceptEach(company, func(c net.Conn) {
		_, _ = io.WriteString(c, "HTTP/1.1 200 OK\r\n\r\n")
		closeWrite(c)
		data, _ := io.ReadAll(c)
		received <- string(data)
	})
	r := newRig(t, rigConfig{Allow: []string{"example.com"}, Env: environ.List{"http_proxy=" + company.Addr().String()}}, "")
	converse(t, r.addr, "GET http://example.com HTTP/1.1\r\nHost: example.org\r\n\r\nGET http://example.org/ HTTP/1.1\r\n\r\n")
	if got := <-received; got != "GET http://example.com/ HTTP/1.1\r\nHost: example.com\r\nConnection: close\r\n\r\n" {
		t.Errorf("the company's proxy got %q", got)
	}
}

func TestBadRequests(t *testing.T) {
	r := newRig(t, rigConfig{Allow: []string{"*"}}, "")
	const get = "GET http://example.com/ HTTP/1.1\r\n"
	for input, want := range map[string]string{
		"GET / HTTP/1.1\r\n\r\n":                                        "this is a proxy",
		"hello\r\n\r\n":                                                 "not an HTTP/1 request",
		"CONNECT a\x1b.example:1 HTTP/1.1\r\n\r\n":                      "control character",
		"CONNECT a%00.example:1 HTTP/1.1\r\n\r\n":                       "cannot contain '%'",
		get + "A: b\rc\r\n\r\n":                                         "control character",
		get + "Content-Length : 1\r\n\r\n":                              "malformed header",
		get + "Content-Length: -1\r\n\r\n":                              "unclear",
		get + "A: " + strings.Repeat("a", maxHead):                      "longer than 64 KiB",
		"\x05\x01\x00\x05\x03\x00\x03\x01a\x00\x01":                     "\x05\x07",
		"\x05\x01\x00\x05\x01\x00\x03\x02a\x00\x00\x01":                 "\x05\x01",
		get + "Content-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n": "unclear",
	} {
		expect(t, converse(t, r.addr, input), want)
	}
	expect(t, r.seen(), "[] []")
}

func TestUnusableCompanyProxyKeepsItsPassword(t *testing.T) {
	_, err := parentFor(environ.List{"HTTPS_PROXY=https://me:hunter2@proxy.example"}, hostpattern.Target{Name: "example.com"}, tunnel)
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	if _, refused := errors.AsType[refusedError](err); refused {
		t.Error("a broken proxy is not a refusal")
	}
}

func TestEnviron(t *testing.T) {
	host := environ.List{"HTTPS_PROXY=http://me:hunter2@proxy.example", "NO_PROXY=example.com", "MAVEN_OPTS=-Xmx1g", "GIT_SSH_COMMAND=ssh -4"}
	env := Environ(host, Endpoint{Port: 1, Call: "c", Secret: "s", Self: "/gsh", Allow: []string{"127.0.0.1", "localhost:80"}, Granted: []string{"[::1]:80"}})
	if all := strings.Join(env, "\n"); strings.Contains(all, "hunter2") || strings.Contains(all, "example.com") {
		t.Errorf("the host's settings show in %s", all)
	}
	expect(t, env.Get("https_proxy"), "http://c:s@127.0.0.1:1")
	expect(t, env.Get("NO_PROXY"), "localhost,0.0.0.0")
	expect(t, env.Get("MAVEN_OPTS"), "-Xmx1g -Dhttp.proxyHost")
	expect(t, env.Get("JAVA_TOOL_OPTIONS"), "-Dhttps.proxyPort=1")
	expect(t, env.Get("GIT_SSH_COMMAND"), "ssh -4 -o ControlMaster=no")
	if _, set := Environ(nil, Endpoint{}).Lookup("JAVA_TOOL_OPTIONS"); set {
		t.Error("JAVA_TOOL_OPTIONS is set although no host is allowed")
	}
}
