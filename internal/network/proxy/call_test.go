package proxy

import (
	"bufio"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"gsh/internal/network/hostpattern"
)

func shoutingServer(t *testing.T) string {
	l := listen(t)
	go AcceptEach(l, func(c net.Conn) {
		data, _ := io.ReadAll(c)
		_, _ = io.WriteString(c, strings.ToUpper(string(data))+"!")
	})
	return l.Addr().String()
}

func TestAYesGivenWhileTheClientWaitsCounts(t *testing.T) {
	r := newRig(t, rigConfig{}, origin(t))
	var call *Call
	call = r.open(t, "a", Access{}, func(refusal Refusal) {
		if refusal.Host == "example.com:80" {
			_ = call.Allow([]string{refusal.Allow}, Approved)
		}
	})
	expect(t, fetch("http://a:x@"+r.addr, "http://example.com/", nil), "200")
	expect(t, fetch("http://a:x@"+r.addr, "http://example.org/", nil), "403")
	if uses := call.Drain(); len(uses) != 1 || uses[0].Source != Approved {
		t.Errorf("got %v", uses)
	}
}

func TestTrafficIsAddedUpByHost(t *testing.T) {
	r := newRig(t, rigConfig{}, shoutingServer(t))
	call := r.open(t, "a", Access{Allow: []string{"*.example.com"}, Granted: []string{"example.org"}, HostPorts: []uint16{1}}, nil)
	large := strings.Repeat("x", 3<<20)
	for _, c := range []struct{ host, data string }{{"a.example.com", "one"}, {"a.example.com", large}, {"example.org", ""}, {"::1", "db"}} {
		target, _ := hostpattern.NewTarget(c.host, 1)
		front := listen(t)
		go AcceptEach(front, call.Dial(target).Serve)
		if got := converse(t, front.Addr().String(), c.data); got != strings.ToUpper(c.data)+"!" {
			t.Errorf("%s answered with %d bytes", c.host, len(got))
		}
	}
	want := []Use{
		{"a.example.com:1", "*.example.com", Configured, 2, 3<<20 + 3, 3<<20 + 5},
		{"example.org:1", "example.org", Granted, 1, 0, 1},
		{"localhost:1", "localhost:1", HostPort, 1, 2, 3},
	}
	if got := call.Drain(); !slices.Equal(got, want) || call.Drain() != nil {
		t.Errorf("got %v", got)
	}
}

func TestAClientOfNoCallIsStillCounted(t *testing.T) {
	r := newRig(t, rigConfig{Allow: []string{"example.com"}}, origin(t))
	r.open(t, "gone", Access{Allow: []string{"example.com"}}, nil).Close()
	expect(t, fetch("http://forged:x@"+r.addr, "http://example.com/", strings.NewReader("body")), "200")
	if uses := r.call.Drain(); len(uses) != 1 || uses[0].Sent < 4 || uses[0].Received < 4 {
		t.Errorf("got %v", uses)
	}
}

func TestWebSocketOverPlainHTTP(t *testing.T) {
	l := listen(t)
	go AcceptEach(l, func(c net.Conn) {
		in := bufio.NewReader(c)
		if request, _ := readHead(in); slices.Equal(request.values("upgrade"), []string{"websocket"}) && slices.Equal(request.values("connection"), []string{"Upgrade"}) {
			_, _ = io.WriteString(c, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n")
			_, _ = io.Copy(c, in)
		}
	})
	r := newRig(t, rigConfig{Allow: []string{"example.com"}}, l.Addr().String())
	got := converse(t, r.addr, "GET http://example.com/ HTTP/1.1\r\nConnection: keep-alive, Upgrade\r\nUpgrade: websocket\r\n\r\nframes")
	expect(t, got, "101 Switching Protocols\r\nUpgrade: websocket\r\n\r\nframes")
}
