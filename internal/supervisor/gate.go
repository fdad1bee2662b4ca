//go:build unix

package supervisor

import (
	"path/filepath"
	"time"

	"gsh/internal/config"
	"gsh/internal/supervisor/monitor"
	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
	"gsh/policy"
)

// gateKeeper is checkpoint 3: it serves the call's gate, or stands in for a
// missing one with what the shell can see.
type gateKeeper struct {
	// monitor is set before the shell's first request is answered.
	monitor *monitor.Monitor
	// listener is the gate, or 0 when there is none.
	listener int
	// idle is closed when no process is left behind the gate.
	idle chan struct{}
}

// argument tells the launched process whether to install a gate.
func (*gateKeeper) argument(s *supervisor) string {
	if s.gated() {
		return wire.WithGate
	}
	return wire.WithoutGate
}

func (s *supervisor) gated() bool { return s.here.Config.Sandbox.Enabled && s.here.Config.Sandbox.Gate }

func (g *gateKeeper) watch(s *supervisor) {
	c := s.call.Load()
	var layered []string
	if s.process != nil {
		layered = s.process.LayeredCaches()
	}
	g.monitor = monitor.New(monitor.Config{
		Host: gateHost{s}, User: s.here.User, Workspace: s.here.Workspace, Profile: s.profile, Undo: s.here.Config.Undo,
		Call: c.id, Command: c.command, Ended: s.process == nil, Other: s.socketBroker(), LayeredCaches: layered,
		ReadOnly: s.here.Config.Policy.Mode == policy.ReadOnly, AllowList: s.here.Config.Sandbox.FilesystemMode == config.AllowList,
	})
}

func (g *gateKeeper) serve(s *supervisor, listener int) {
	g.watch(s)
	g.listener, g.idle = listener, make(chan struct{})
	go Guarded(func() {
		defer close(g.idle)
		if err := g.monitor.Serve(listener); err != nil {
			s.warn("the gate has stopped: %v", err)
		}
	})
}

// doWithout also tells the rules that no gate stands behind them.
func (g *gateKeeper) doWithout(s *supervisor) {
	if s.gated() {
		s.here.Config.Sandbox.Gate = false
		s.policy.Store(s.here.Policy())
	}
	g.watch(s)
}

func (g *gateKeeper) listeners() []int {
	if g.listener == 0 {
		return nil
	}
	return []int{g.listener}
}

// waitIdle reports whether the gate's last process went within the given time.
func (g *gateKeeper) waitIdle(limit time.Duration) bool {
	select {
	case <-g.idle:
		return true
	case <-time.After(limit):
		return false
	}
}

func (g *gateKeeper) beforeCommand(request *wire.Request) {
	if g.monitor != nil && g.listener == 0 {
		g.monitor.SaveOperands(request.Args, request.Dir)
	}
}

func (g *gateKeeper) beforeWrite(path string) {
	if g.monitor != nil && g.listener == 0 {
		g.monitor.SaveTarget(path)
	}
}

func (g *gateKeeper) nextCall(c *call) {
	if g.monitor != nil {
		g.monitor.NextCall(c.id, c.command)
	}
}

func (g *gateKeeper) flush() {
	if g.monitor != nil {
		g.monitor.Flush()
	}
}

func (g *gateKeeper) stop() {
	if g.monitor != nil {
		g.monitor.Stop()
	}
}

// adoptNewFolders stands in for the gate, which would have seen who made a
// folder: one that rm names is the session's own if it was born in this call.
func (s *supervisor) adoptNewFolders(c *call, request *wire.Request) {
	if filepath.Base(request.Path) != "rm" {
		return
	}
	for _, path := range request.Args {
		if !filepath.IsAbs(path) {
			path = filepath.Join(request.Dir, path)
		}
		if folderBirth(path).After(c.started) {
			s.here.Session.Touch(fsys.RealPath(path), true)
		}
	}
}
