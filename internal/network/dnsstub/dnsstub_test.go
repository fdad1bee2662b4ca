package dnsstub

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"testing"
)

// resolvers returns Go's own, asking the stub over UDP and over a stream.
func resolvers(t *testing.T, s *Stub) []*net.Resolver {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	go s.ServePackets(socket)
	return []*net.Resolver{
		{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("udp", socket.LocalAddr().String())
		}},
		{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			go s.ServeStream(far)
			return near, nil
		}},
	}
}

func TestANameIsReadBackFromItsStandIn(t *testing.T) {
	s := &Stub{Hostname: "Desk"}
	for _, resolver := range resolvers(t, s) {
		for name, want := range map[string]string{"DB.Example.test.": "db.example.test", "other.test.": "other.test", "app.localhost.": "", "desk.": ""} {
			addrs, err := resolver.LookupNetIP(t.Context(), "ip", name)
			if err != nil || len(addrs) != 1 {
				t.Fatalf("%s: %v, %v", name, addrs, err)
			}
			if got, _ := s.NameAt(addrs[0]); got != want || addrs[0].IsLoopback() != (want == "") {
				t.Errorf("%s is at %s, which stands for %q", name, addrs[0], got)
			}
		}
		_, err := resolver.LookupNetIP(t.Context(), "ip", "nothing.invalid.")
		if failure, _ := errors.AsType[*net.DNSError](err); failure == nil || !failure.IsNotFound {
			t.Errorf("a name under .invalid gave %v", err)
		}
	}
	if len(s.names) != 2 {
		t.Errorf("the stand-ins are %q", s.names)
	}
	for _, text := range []string{"198.18.0.0", "198.18.0.3", "127.0.0.1", "::1"} {
		if name, found := s.NameAt(netip.MustParseAddr(text)); found {
			t.Errorf("%s stands for %q", text, name)
		}
	}
}

func TestStandInsStayInTheirRange(t *testing.T) {
	var s Stub
	within := netip.MustParsePrefix("198.18.0.0/15")
	for i := range standIns + 10 {
		name := "n" + strconv.Itoa(i)
		addr, _ := netip.AddrFromSlice(s.standInFor(name))
		if got, _ := s.NameAt(addr); got != name || !within.Contains(addr) {
			t.Fatalf("%s is at %s, which stands for %q", name, addr, got)
		}
	}
	if len(s.numbers) != standIns {
		t.Errorf("%d names are kept", len(s.numbers))
	}
}

func FuzzAnswer(f *testing.F) {
	const header = "\x12\x34\x01\x00\x00\x01\x00\x00\x00\x00\x00\x00"
	for _, question := range []string{"\x02db\x04test\x00\x00\x01\x00\x01", "\x03a.b\x00\x00\x01\x00\x01", "\xc0\x0c\x00\x01\x00\x01", "\x00\x00\x1c\x00\x01", "\x05ab", ""} {
		f.Add([]byte(header + question))
	}
	f.Fuzz(func(t *testing.T, query []byte) {
		var s Stub
		response := s.Answer(query)
		if response == nil {
			return
		}
		if !bytes.Equal(response[:2], query[:2]) || len(response) > 512 || s.Answer(response) != nil {
			t.Fatalf("%q is answered with %q", query, response)
		}
		for _, name := range s.names {
			if bytes.ContainsFunc([]byte(name), func(r rune) bool { return r <= ' ' || r > '~' || r == ':' || r == '/' }) {
				t.Fatalf("%q got a stand-in", name)
			}
		}
	})
}
