package sockets

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFindsAListenerAndItsProgram(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	at := listener.Addr().(*net.TCPAddr).AddrPort()
	withoutDiagnosis := Of(os.Getpid(), func(int, int, int) (int, error) { return -1, unix.EPROTONOSUPPORT })
	for _, table := range []*Table{Host(), withoutDiagnosis} {
		found := table.Listeners(at.Port())
		if len(found) != 1 || found[0].Local != at || !slices.Contains(HeldBy(os.Getpid()), found[0].Inode) || !slices.Contains(table.Listeners(0), found[0]) {
			t.Fatalf("found %v at %s", found, at)
		}
		if got, want := Describe(found[0]), fmt.Sprintf("sockets.test (pid %d)", os.Getpid()); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAccepts(t *testing.T) {
	for _, c := range []struct {
		listener, to string
		want         bool
	}{
		{"127.0.0.1:1", "127.0.0.1:1", true}, {"127.0.0.1:1", "127.0.0.1:2", false}, {"127.0.0.1:1", "127.0.0.2:1", false},
		{"0.0.0.0:1", "127.0.0.2:1", true}, {"0.0.0.0:1", "[::1]:1", false}, {"[::]:1", "127.0.0.1:1", true}, {"[::1]:1", "127.0.0.1:1", false},
	} {
		if got := (TCP{Local: netip.MustParseAddrPort(c.listener), Listening: true}).Accepts(netip.MustParseAddrPort(c.to)); got != c.want {
			t.Errorf("%s accepts %s: %v", c.listener, c.to, got)
		}
	}
}
