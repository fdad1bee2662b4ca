package selftest

import (
	"net/netip"
	"os"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/landlock"
	"gsh/internal/wire"
	"gsh/sandbox"
)

const namelessFile = unix.O_TMPFILE

// trapped is what the confined process asks for, to show that the gate sees and
// reads its calls. Nothing can be made there.
const trapped = "/sys/gsh-self-test"

func offerGate(conn *wire.Conn, wanted bool) {
	defer conn.Close()
	if !wanted {
		return
	}
	listener, err := gate.Install(landlock.GateRules()...)
	if err != nil {
		_ = conn.Send(&wire.Request{Text: err.Error()})
		return
	}
	_ = conn.Send(&wire.Request{}, listener)
	unix.Close(listener)
	_ = os.Mkdir(trapped, 0o700)
}

// serveGate answers the confined process's gate. The returned function ends
// that, and says why the gate did not work.
func serveGate(conn *wire.Conn, p *sandbox.Profile) (verdict func() string) {
	var offer wire.Request
	fds, _ := conn.Receive(&offer)
	switch {
	case p.Backend == sandbox.Off:
		offer.Text = "the sandbox is switched off"
	case !p.Gated:
		offer.Text = "gate = false"
	case offer.Text == "":
		offer.Text = "it did not show the test's system calls"
	}
	if len(fds) == 0 {
		return func() string { return offer.Text }
	}
	abi, _ := landlock.Available() // without Landlock, no socket call is trapped
	broker := &landlock.Broker{ABI: abi, OpenNetwork: p.Network.Open, Sockets: p.Sockets}
	broker.Outward = func(gate.Syscall, netip.AddrPort) gate.Reply { return gate.Fail(syscall.ECONNREFUSED) }
	listener, seen := &gate.Listener{Other: broker.Answer}, new(witness)
	go func() { _ = listener.Serve(fds[0], seen) }()
	return func() string {
		listener.Stop()
		wire.CloseAll(fds)
		if seen.saw.Load() {
			return ""
		}
		return offer.Text
	}
}

// witness lets everything through, so that the other checks test the backend alone.
type witness struct{ saw atomic.Bool }

func (*witness) Exec(gate.Exec) gate.Reply { return gate.Proceed() }

func (*witness) Blind(gate.Process, error) {}

func (w *witness) Change(change gate.Change) gate.Reply {
	if change.Path == trapped {
		w.saw.Store(true)
	}
	return gate.Proceed()
}
