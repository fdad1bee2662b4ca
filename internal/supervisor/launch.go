//go:build unix

package supervisor

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/profile"
	"gsh/internal/sys/environ"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// launch describes the process that a supervisor guards.
type launch struct {
	role wire.Role
	args []string
	// script is the -c text, and dir the directory when it is not the current one.
	script, dir string
	grant       policy.Grant
	// descriptors maps the process's descriptor numbers to ours.
	descriptors map[int]int
	// adjustEnv, if set, amends the environment that the profile allows.
	adjustEnv func(environ.List) environ.List
}

// launch starts the process in its sandbox, and returns the connection to it.
func (g *guard) launch(l launch) (*wire.Conn, error) {
	if err := g.offerAgent(g.profileInput()); err != nil {
		return nil, err
	}
	lookahead := sandbox.LookAhead()
	confinement, env, err := g.buildProfile(l)
	if err != nil {
		g.ssh.withdraw()
		return nil, err
	}
	if l.adjustEnv != nil {
		env = l.adjustEnv(env)
	}
	conn, far, err := wire.Pair()
	if err != nil {
		return nil, err
	}
	socket := os.NewFile(uintptr(far), "supervisor")
	defer socket.Close()

	files := make([]*os.File, slices.Max(append(slices.Collect(maps.Keys(l.descriptors)), 2))+1)
	for number, fd := range l.descriptors {
		files[number] = fileOf(fd)
	}
	g.profile, g.server.name = confinement, g.call.Load().id+"-"+strconv.Itoa(os.Getpid())
	g.server.attached = make(chan struct{})
	gating := wire.WithoutGate
	if confinement.Gated {
		gating = wire.WithGate
	}
	if confinement.Gated && !confinement.Network.Open {
		gating = wire.WithNetworkGate
	}
	args := append([]string{string(l.role), strconv.Itoa(len(files)), g.server.name, gating}, l.args...)
	g.process, err = sandbox.Start(confinement, sandbox.Command{
		Args: args, Env: env, Dir: l.dir, Files: append(files, socket), Socket: wire.SocketFile(g.server.name),
		OwnGroup: g.terminal != nil, Patience: g.call.Load().patience(), OnBlocked: g.capFired, Uplink: g.uplink,
		Heir: sandbox.Heir{Name: string(wire.Warden), Env: g.here.Env}, Lookahead: lookahead,
	})
	for _, file := range files {
		if file != nil && file.Fd() > 2 {
			file.Close()
		}
	}
	if err != nil {
		conn.Close()
		g.ssh.withdraw()
		return nil, err
	}
	g.backend = g.process.Backend()
	return conn, nil
}

func (g *guard) buildProfile(l launch) (sandbox.Profile, environ.List, error) {
	in := g.here.ProfileInput()
	in.Script, in.Grant, in.AgentSocket = l.script, l.grant, g.ssh.socket
	if g.launcher != nil {
		in.Agent = &g.launcher.agent
	}
	confinement, env, err := profile.Build(in)
	env = g.withAgentsChanges(env, l)
	if g.agentsCall() {
		env = unattended(env, g.call.Load().command)
	}
	confinement.Gated = in.Config.Sandbox.Enabled && in.Config.Sandbox.Gate
	if g.confine != nil && err == nil {
		confinement, err = g.confine(confinement)
	}
	return confinement, env, err
}

func fileOf(fd int) *os.File {
	if fd <= 2 {
		return [...]*os.File{os.Stdin, os.Stdout, os.Stderr}[fd]
	}
	return os.NewFile(uintptr(fd), "inherited")
}

func standardAnd(others []int) map[int]int {
	descriptors := map[int]int{0: 0, 1: 1, 2: 2}
	for _, fd := range others {
		descriptors[fd] = fd
	}
	return descriptors
}

// inheritedDescriptors returns those above 2 that the user asked for: in the
// configuration, or by an argument such as /dev/fd/63. The rest are closed,
// because an open file ignores the sandbox's rules.
func (g *guard) inheritedDescriptors(argv []string) []int {
	wanted := slices.Clone(g.here.Config.Sandbox.PassFDs)
	for _, arg := range argv {
		for _, prefix := range [...]string{"/dev/fd/", "/proc/self/fd/"} {
			if number, ok := strings.CutPrefix(arg, prefix); ok {
				fd, _ := strconv.Atoi(number)
				wanted = append(wanted, fd)
			}
		}
	}
	if !g.here.Config.Sandbox.Enabled || g.underLaunch() { // those come from the agent's sandbox
		wanted = wire.Inherited()
	}
	slices.Sort(wanted)
	return slices.DeleteFunc(slices.Compact(wanted), func(fd int) bool {
		// Our own descriptors are all close-on-exec.
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		return fd <= 2 || err != nil || flags&unix.FD_CLOEXEC != 0
	})
}

// await passes signals on to the process and mirrors its stops, until it ends.
func (g *guard) await(incoming <-chan os.Signal) sandbox.State {
	go func() {
		for signal := range incoming {
			if signal == unix.SIGTERM || signal == unix.SIGINT || signal == unix.SIGHUP || signal == unix.SIGQUIT {
				g.call.Load().signalled.Store(true)
			}
			_ = g.process.Signal(signal) // it may just have ended
		}
	}()
	for {
		state, err := g.process.Wait()
		if err != nil {
			g.warn("lost track of the command: %v", err)
			return sandbox.State{Code: wire.StatusNoGuards}
		}
		if !state.Stopped {
			return state
		}
		if g.terminal != nil {
			resume := g.call.Load().clock.Load().pause()
			g.terminal.suspend()
			resume()
		}
	}
}
