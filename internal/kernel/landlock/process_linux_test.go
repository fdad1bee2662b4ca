package landlock

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"

	"gsh/internal/kernel/sockets"

	"golang.org/x/sys/unix"
)

func TestMarkSelectsOnlyItsProcesses(t *testing.T) {
	if !CanMark() {
		t.Skip("the tests run under a mark already")
	}
	child := exec.Command("sleep", "60")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = child.Process.Kill(); _ = child.Wait() }()
	mark := NewMark(t.TempDir(), "call")
	resource, limit := mark.Limit()
	if err := unix.Prlimit(child.Process.Pid, resource, limit, nil); err != nil {
		t.Fatal(err)
	}
	other := NewMark(t.TempDir(), "call")
	for selector, selects := range map[Mark]bool{
		mark: true, {sandbox: mark.sandbox}: true,
		{mark.sandbox, mark.call + 2}: false, other: false, {sandbox: other.sandbox}: false, {}: false,
	} {
		for pid := -1; pid < child.Process.Pid+10; pid = max(pid+1, min(pid*2, child.Process.Pid-1000)) {
			if want := selects && pid == child.Process.Pid; selector.On(pid) != want {
				t.Errorf("%x on %d: want %v", selector, pid, want)
			}
		}
	}
}

func TestFindsListenersAndTheirOwner(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr).AddrPort()
	found := tcpListeners(sockets.Host(), address)
	if len(found) != 1 {
		t.Fatalf("found %v", found)
	}
	if CanMark() && new(owners).holdAll(os.Getppid(), slices.Clone(found)) || !new(owners).holdAll(os.Getpid(), found) {
		t.Error("the listener was given to the wrong process")
	}
	client, err := net.Dial("tcp", address.String())
	if err != nil {
		t.Fatal(err)
	}
	server, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if !FromSameUser(server) {
		t.Error("this user's own connection was not recognised")
	}
	if client.Close(); FromSameUser(server) {
		t.Error("a closed connection was vouched for")
	}
}
