package supervisor

import (
	"net/netip"
	"path/filepath"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/landlock"
	"gsh/sandbox"
)

// socketBroker answers the socket calls that the gate traps: connect, and under
// the Landlock backend socket as well.
func (g *guard) socketBroker() func(gate.Syscall) gate.Reply {
	if g.backend != sandbox.Landlock {
		return func(call gate.Syscall) gate.Reply {
			if to, isTCP := call.TCPDestination(); isTCP && g.uplink.Attached() {
				return g.route(call, to)
			}
			return gate.Proceed()
		}
	}
	abi, _ := landlock.Available() // it is in use
	broker := &landlock.Broker{
		ABI: abi, OpenNetwork: g.profile.Network.Open, Sockets: g.profile.Sockets, Outward: g.route,
		UsedUDP: func(process gate.Process) {
			program := filepath.Base(process.Program())
			g.call.Load().usedUDP.Store(&program)
		},
	}
	return broker.Answer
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
