//go:build unix

package supervisor

import (
	"os"
	"path/filepath"
	"time"

	"gsh/internal/decide"
	"gsh/internal/supervisor/monitor"
	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
)

// gateServer is checkpoint 3: it serves the call's gate, or stands in for a
// missing one with what the shell can see.
type gateServer struct {
	// monitor is set before the shell's first request is answered.
	monitor *monitor.Monitor
	// listener is the gate, or 0 when there is none.
	listener int
	// idle is closed when no process is left behind the gate.
	idle chan struct{}
}

// watch serves a gate. Given none, it tells the decider that no gate stands behind it.
func (g *guard) watch(listeners []int) {
	c := g.call.Load()
	var layered []string
	if g.process != nil {
		layered = g.process.LayeredCaches()
	}
	id, command := c.id, c.command
	if l := g.launcher; l != nil {
		id, command = *l.edit.Load(), l.editText()
	}
	g.gate.monitor = monitor.New(monitor.Config{
		Host: gateHost{g}, User: g.here.User, Workspace: g.here.Workspace, Profile: g.profile, Undo: g.here.Config.Undo,
		Call: id, Command: command, Resident: g.launcher != nil, Session: g.here.Session.Text, Started: c.started,
		Ended: g.process == nil, Other: g.boundary(), LayeredCaches: layered,
	})
	if len(listeners) == 0 {
		g.amend(func(setting *decide.Setting) { setting.Place.Gated = false })
		return
	}
	g.gate.listener, g.gate.idle = listeners[0], make(chan struct{})
	go Guarded(func() {
		defer close(g.gate.idle)
		if err := g.gate.monitor.Serve(g.gate.listener); err != nil {
			g.warn("the gate has stopped: %v", err)
		}
	})
}

func (v *gateServer) listeners() []int {
	if v.listener == 0 {
		return nil
	}
	return []int{v.listener}
}

// waitIdle reports whether the gate's last process went within the given time.
func (v *gateServer) waitIdle(limit time.Duration) bool {
	select {
	case <-v.idle:
		return true
	case <-time.After(limit):
		return false
	}
}

// beforeCommand and beforeWrite report whether the person agrees to anything that cannot be saved.
func (v *gateServer) beforeCommand(request *wire.Request) bool {
	return v.monitor == nil || v.listener != 0 || v.monitor.SaveOperands(request.Args, request.Dir)
}

func (v *gateServer) beforeWrite(path string, flags int) bool {
	return v.monitor == nil || v.listener != 0 || v.monitor.SaveTarget(path, flags&os.O_APPEND != 0)
}

func (v *gateServer) nextCall(c *call) {
	if v.monitor != nil {
		v.monitor.NextCall(c.id, c.command)
	}
}

func (v *gateServer) flush() {
	if v.monitor != nil {
		v.monitor.Flush()
	}
}

func (v *gateServer) stop() {
	if v.monitor != nil {
		v.monitor.Stop()
	}
}

// adoptNewFolders stands in for the gate, which would have seen who made a
// folder: one that rm names is the session's own if it was born in this call.
func (g *guard) adoptNewFolders(c *call, request *wire.Request) {
	if filepath.Base(request.Path) != "rm" {
		return
	}
	for _, path := range request.Args {
		if path = fsys.From(request.Dir, path); folderBirth(path).After(c.started) {
			g.here.Session.Touch(fsys.RealPath(path), true)
		}
	}
}
