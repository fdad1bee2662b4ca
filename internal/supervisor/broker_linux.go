package supervisor

import (
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/landlock"
	"gsh/sandbox"
)

// socketBroker answers the socket calls that the gate traps: connect, and under
// the Landlock backend socket as well.
type socketBroker interface {
	Answer(gate.Syscall) gate.Reply
	// IsClosed reports whether the kernel refuses a connection to a socket file that Answer
	// has let go ahead. given is the caller's name for the real path.
	IsClosed(pid int, given, path string) bool
}

// mountsBroker is the socketBroker where mounts hide the host's sockets.
type mountsBroker struct{ *guard }

func (b mountsBroker) Answer(call gate.Syscall) gate.Reply {
	if to, isTCP := call.TCPDestination(); isTCP && b.uplink.Attached() {
		return b.route(call, to)
	}
	if name := call.SocketFile(); name != "" && b.backend == sandbox.Namespaces && b.profile.HostSocket(int(call.Process), absoluteFor(call.Process, name)) != "" {
		return gate.Fail(unix.EACCES)
	}
	return gate.Proceed()
}

func (mountsBroker) IsClosed(pid int, _, path string) bool {
	onHost, err := os.Lstat(path)
	if err != nil || onHost.Mode()&os.ModeSocket == 0 {
		return false
	}
	seen, err := os.Lstat(gate.Process(pid).View(path))
	return err != nil || !os.SameFile(seen, onHost)
}

func (g *guard) newSocketBroker() socketBroker {
	if g.backend != sandbox.Landlock {
		return mountsBroker{g}
	}
	abi, _ := landlock.Available() // it is in use
	return &landlock.Broker{
		ABI: abi, OpenNetwork: g.profile.Network.Open, Sockets: g.profile.Sockets, Opened: sync.OnceValue(g.profile.OpenSockets), Outward: g.route,
		UsedUDP: func(process gate.Process) {
			program := filepath.Base(process.Program())
			g.call.Load().usedUDP.Store(&program)
		},
	}
}

// route leaves a TCP connection to the keeper, which can connect the program's socket to itself.
func (g *guard) route(call gate.Syscall, to netip.AddrPort) gate.Reply {
	if g.uplink.IsInside(to) {
		return gate.Proceed()
	}
	return gate.Later(func() gate.Reply {
		socket, err := call.Socket()
		if err == nil {
			defer unix.Close(socket)
		} else {
			socket = -1
		}
		switch outcome, answered := g.uplink.Route(socket, to); {
		case !answered && g.backend == sandbox.Landlock:
			return gate.Fail(unix.ENETDOWN)
		case !outcome.Handled:
			return gate.Proceed()
		case outcome.Errno != 0:
			return gate.Fail(outcome.Errno)
		}
		return gate.Done()
	})
}
