//go:build unix

package supervisor

import (
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/site"
	"gsh/internal/sys/signals"
	"gsh/internal/wire"
)

// leaveWarden hands the call's socket and gate to a detached process, so that
// the jobs which outlive the call stay guarded under the call's own policy.
func (s *supervisor) leaveWarden() {
	if s.server.listener == 0 {
		return
	}
	h := s.newHandover()
	h.members = s.process.Members()
	if err := s.startWarden(h, 0, append([]int{s.server.listener}, s.gate.listeners()...)...); err != nil {
		s.warn("the background jobs were ended, because nothing could be left to guard them: %v", err)
		s.process.End(endGrace)
	}
}

// Warden is the wire.Warden role.
func Warden() int {
	// It shares a granted program's process group, and must outlast the program.
	signals.Catch()
	var h handover
	parent := wire.NewConn(3)
	fds, err := parent.Receive(&h)
	parent.Close()
	if err != nil || len(fds) == 0 {
		return wire.StatusNoGuards
	}
	s, err := h.resume()
	if h.run.Kind == wire.Run {
		stub := wire.NewConn(fds[0])
		if err == nil {
			err = s.superviseGranted(&h, stub, fds[1:])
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
	s.outlast(&h, fds)
	return 0
}

func (h *handover) resume() (*supervisor, error) {
	here, err := site.At(h.dir, unix.Environ(), h.session)
	if err != nil {
		return nil, err
	}
	s, err := newSupervisor(here, noStderr)
	if err != nil {
		return nil, err
	}
	s.call.Store(h.call())
	// Holding the directory would keep its file system busy.
	return s, unix.Chdir("/")
}

// outlast answers the call's remaining processes until the last has gone.
func (s *supervisor) outlast(h *handover, listeners []int) {
	defer wire.Unlink(h.socket)
	s.profile, _, _ = s.buildProfile(launch{}) // it served to launch these very processes
	if len(listeners) > 1 {
		s.gate.serve(s, listeners[1])
	} else {
		s.gate.doWithout(s)
	}
	s.listen(listeners[0])
	gone := func(pid int) bool { return errors.Is(unix.Kill(pid, 0), unix.ESRCH) }
	for members := h.members; !s.gate.waitIdle(time.Second); {
		members = slices.DeleteFunc(members, gone)
		if len(listeners) == 1 && len(members) == 0 && s.server.open.Load() == 0 {
			break
		}
		s.here.Session.Flush()
	}
	s.gate.flush()
	s.here.Session.Flush()
}
