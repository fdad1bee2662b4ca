//go:build unix

package supervisor

import (
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/heir"
	"gsh/internal/site"
	"gsh/internal/sys/signals"
	"gsh/internal/wire"
)

// leaveWarden hands the call's socket and gate to a detached process, so that
// the jobs which outlive the call stay guarded under the call's own policy.
func (g *guard) leaveWarden(pipes []int) {
	if g.server.listener == 0 {
		return
	}
	h := g.newHandover()
	h.members = g.process.Members()
	h.left = g.leaveJobs(h, pipes)
	line := g.uplink.Detach()
	h.backend, h.hasUplink = g.backend, len(line) > 0
	if err := g.handOver(h, slices.Concat(line, []int{g.server.listener}, g.gate.listeners(), h.left.all())); err != nil {
		g.wardens().Remove(h.callID)
		g.warn("the background jobs were ended, because nothing could be left to guard them: %v", err)
		g.process.End(endGrace)
	}
}

// handOver prefers the jobs' own parent, the only process that Yama lets read their calls.
func (g *guard) handOver(h *handover, fds []int) error {
	socket, exists := g.process.Heir()
	if !exists {
		return g.startWarden(h, 0, fds...)
	}
	conn := wire.NewConn(socket)
	defer conn.Close()
	return conn.Send(h, fds...)
}

// Warden is the wire.Warden role.
func Warden() int {
	return heir.Play(func() (status int) {
		Guarded(func() { status = serveAsWarden() })
		return status
	})
}

func serveAsWarden() int {
	// It shares a granted program's process group, and must outlast the program.
	signals.Catch()
	var h handover
	parent := wire.NewConn(3)
	fds, err := parent.Receive(&h)
	parent.Close()
	if err != nil || len(fds) == 0 {
		return wire.StatusNoGuards
	}
	g, err := h.resume()
	if h.run.Kind == wire.Run {
		stub := wire.NewConn(fds[0])
		if err == nil {
			err = grantedProgram{g}.run(&h, stub, fds[1:])
		}
		if err != nil {
			_ = stub.Send(&wire.Reply{Outcome: wire.Exited, Status: wire.StatusNoGuards, Notice: Failure(err)})
		}
		return 0
	}
	if err != nil {
		// With the listeners closed, the jobs can start and change nothing more.
		return wire.StatusNoGuards
	}
	warden{g}.outlast(&h, h.left.takeFrom(fds))
	return 0
}

func (h *handover) resume() (*guard, error) {
	here, err := site.At(h.dir, unix.Environ(), h.session)
	if err == nil {
		err = here.Configure()
	}
	if err != nil {
		return nil, err
	}
	g, err := newGuard(here, noStderr)
	if err != nil {
		return nil, err
	}
	g.caller = h.agent
	g.call.Store(h.call())
	g.approvals.Resume(g.request(g.call.Load(), nil), h.spent)
	// Holding the directory would keep its file system busy.
	return g, unix.Chdir("/")
}

// warden is the role of a process that answers a call's remaining jobs until the last has gone.
type warden struct{ *guard }

func (g warden) outlast(h *handover, listeners []int) {
	defer wire.Unlink(h.socket)
	defer g.tendJobs(h)()
	g.profile, _, _ = g.buildProfile(launch{}) // it served to launch these very processes
	if g.backend = h.backend; h.hasUplink {
		g.uplink.Attach(listeners[0])
		listeners = listeners[1:]
	}
	g.watch(listeners[1:])
	g.listen(listeners[0])
	for members := h.members; !g.gate.waitIdle(time.Second); {
		members = slices.DeleteFunc(members, func(pid int) bool { return !lives(pid) })
		if len(listeners) == 1 && len(members) == 0 && g.server.open.Load() == 0 {
			break
		}
		g.here.Session.Flush()
	}
	g.flush()
}
