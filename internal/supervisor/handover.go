//go:build unix

package supervisor

import (
	"os"
	"slices"
	"sync"
	"syscall"

	"gsh/internal/agent"
	"gsh/internal/site/session"
	"gsh/internal/wire"
	"gsh/internal/wire/codec"
	"gsh/policy"
	"gsh/sandbox"
)

// handover is what a warden needs to carry on a call. It reads the
// configuration itself, from the same environment and directory.
type handover struct {
	dir             string
	session         session.ID
	callID, command string
	socket          string
	approved        []policy.Finding
	// spent holds the one-time approvals that the call has used.
	spent string
	// agent is the caller, if the call is an agent's.
	agent agent.Name

	// members are the processes left behind. The message carries the uplink,
	// if there is one, the call's listener and then, if there is one, the gate's.
	members   []int
	left      leftovers
	hasUplink bool
	backend   sandbox.Backend

	// run is a granted program to start instead. The message then carries the
	// stub's connection, followed by the program's descriptors.
	run      wire.Request
	grant    policy.Grant
	editable bool
	// key and words identify it, in a request for what else it turns out to lack.
	key   string
	words []string
	// lent is a file that it may write, to be checked afterwards: see configToLend.
	lent string
}

// Fields implements wire.Message.
func (h *handover) Fields(c *codec.Codec) {
	c.Strings(&h.dir, &h.session.Text, &h.callID, &h.command, &h.socket, &h.spent)
	c.Bools(&h.session.Declared)
	codec.List(c, &h.approved, func(c *codec.Codec, finding *policy.Finding) {
		c.Strings(&finding.Key, &finding.Rule)
		c.Lists(&finding.Args)
		grantFields(c, &finding.Needs)
	})
	codec.List(c, &h.members, codec.Integer)
	codec.String(c, &h.agent)
	h.left.Fields(c)
	h.run.Fields(c)
	grantFields(c, &h.grant)
	c.Strings(&h.lent, &h.key)
	c.Lists(&h.words)
	c.Bools(&h.editable, &h.hasUplink)
	codec.String(c, &h.backend)
}

func grantFields(c *codec.Codec, grant *policy.Grant) {
	c.Lists(&grant.Dirs, &grant.Read, &grant.Write, &grant.Network, &grant.Env, &grant.Logins)
	c.Bools(&grant.NoSandbox)
}

func (g *guard) newHandover() *handover {
	c := g.call.Load()
	c.mu.Lock()
	defer c.mu.Unlock()
	h := &handover{
		dir: g.here.Dir, session: g.here.Session.ID, callID: c.id, command: c.command, socket: g.server.name,
		approved: slices.Clone(c.approved), spent: g.approvals.Spent(),
	}
	if g.agentsCall() {
		h.agent = g.caller
	}
	return h
}

func (h *handover) call() *call {
	c := &call{id: h.callID, command: h.command, dir: h.dir, approved: h.approved}
	c.ran.Store(true)
	return c
}

// startWarden starts a warden that holds none of the caller's descriptors, in
// the given process group or, failing that, a session of its own.
func (g *guard) startWarden(h *handover, group int, fds ...int) error {
	conn, far, err := wire.Pair()
	if err != nil {
		return err
	}
	defer conn.Close()
	socket := os.NewFile(uintptr(far), "warden")
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err == nil {
		var warden *os.Process
		warden, err = startInGroup([]string{string(wire.Warden)}, group, os.ProcAttr{
			Env: g.here.Env, Files: []*os.File{null, null, null, socket},
		})
		if err == nil {
			g.granted.Store(warden.Pid, nil)
			go func() {
				_, _ = warden.Wait()
				g.granted.Delete(warden.Pid)
			}()
		}
		null.Close()
	}
	socket.Close()
	if err != nil {
		return err
	}
	return conn.Send(h, fds...)
}

func startInGroup(argv []string, group int, attributes os.ProcAttr) (*os.Process, error) {
	keepInheritedFromChildren()
	if group > 0 {
		attributes.Sys = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
		if process, err := os.StartProcess(wire.Executable(), argv, &attributes); err == nil {
			return process, nil
		}
	}
	attributes.Sys = &syscall.SysProcAttr{Setsid: true}
	return os.StartProcess(wire.Executable(), argv, &attributes)
}

// keepInheritedFromChildren closes on exec what the caller left open, which would otherwise outlive the call.
var keepInheritedFromChildren = sync.OnceFunc(func() {
	for _, fd := range wire.Inherited() {
		if fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
})
