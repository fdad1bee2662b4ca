//go:build unix

package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// runGranted judges a stub's command afresh, and leaves it to a warden of its
// own, because a server started with & outlives this process.
func (g *guard) runGranted(stub *wire.Conn, request *wire.Request, fds []int) {
	defer wire.CloseAll(fds)
	if len(request.Args) == 0 || !validDescriptors(request, fds) {
		return
	}
	request.Path, request.Traits = fsys.From(request.Dir, request.Path), 0
	reply, finding := g.judgeCommand(g.call.Load(), request, decide.Caller)
	if reply.Outcome != wire.Widened {
		_ = stub.Send(&wire.Reply{Notice: reply.Notice})
		return
	}
	h := g.newHandover()
	h.run, h.grant, h.editable = *request, finding.Grant, finding.Editable
	h.key, h.words = finding.Key, finding.Args
	if file := g.configToLend(request); !slices.Contains(h.grant.Write, file) && !h.grant.NoSandbox {
		h.lent = file
	}
	g.server.whileServing(func() {
		// In the stub's group, the program shares its place on the terminal.
		if err := g.startWarden(h, groupOf(stub), append([]int{stub.FD()}, fds...)...); err != nil {
			_ = stub.Send(&wire.Reply{Outcome: wire.Exited, Status: wire.StatusNoGuards, Notice: Failure(err)})
		}
	})
}

func validDescriptors(request *wire.Request, fds []int) bool {
	const highest = 1023
	return len(fds) == len(request.Descriptors) && filepath.IsAbs(request.Dir) &&
		!slices.ContainsFunc(request.Descriptors, func(number int) bool { return number < 0 || number > highest })
}

func groupOf(conn *wire.Conn) int {
	pid := conn.PeerPid()
	if pid <= 0 {
		return 0
	}
	group, _ := unix.Getpgid(pid)
	return group
}

// grantedProgram is the role of a warden that runs one program in a wider
// sandbox, for as long as its stub lives.
type grantedProgram struct{ *guard }

func (g grantedProgram) run(h *handover, stub *wire.Conn, fds []int) error {
	descriptors := map[int]int{}
	for i, number := range h.run.Descriptors {
		descriptors[number] = fds[i]
	}
	if fd, open := descriptors[2]; open {
		if own, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3); err == nil {
			g.stderr = own
		}
	}
	narrow, narrowEnv, err := g.buildProfile(launch{})
	if err != nil {
		return err
	}
	onlyLent, takeBack := !h.grant.Widens(), func() bool { return false }
	if h.lent != "" {
		if takeBack, err = g.lendConfig(h.lent); err != nil {
			return err
		}
		h.grant.Write = append(h.grant.Write, h.lent)
	}
	if err := stub.Send(&wire.Reply{Outcome: wire.Allowed}); err != nil {
		return err
	}
	g.amend(func(setting *decide.Setting) { setting.Grant = h.grant })
	g.call.Load().started = time.Now()
	g.call.Load().noteStarted(policy.Finding{Verdict: policy.Allow, Text: quoteWords(h.words), Key: h.key, Args: h.words, Dir: h.run.Dir})
	previous := unix.Umask(h.run.Umask)
	conn, err := g.launch(launch{
		role: wire.Granted, args: append([]string{h.run.Path}, h.run.Args...), dir: h.run.Dir, grant: h.grant, descriptors: descriptors,
		adjustEnv: func(wide environ.List) environ.List {
			if onlyLent { // there is no secret to lead astray
				return slices.Concat(environ.List(h.run.Env).Without(isCallsOwn), wide.Without(func(name string) bool { return !isCallsOwn(name) }))
			}
			return grantedEnv(wide, narrowEnv, h.run.Env, func(dir string) bool {
				return !h.editable && (!filepath.IsAbs(dir) || narrow.Access(fsys.RealPath(dir)) == sandbox.Writable)
			})
		},
	})
	unix.Umask(previous)
	if err != nil {
		return err
	}
	g.lendPnpmStore(g.call.Load(), h.run.Args, h.run.Dir)
	go Guarded(func() { g.attach(conn, nil) })
	state := g.await(signalsFrom(stub, func() { g.process.End(endGrace) }))
	// The grant was for this command, not for what it leaves behind.
	g.process.End(endGrace)
	if statusOf(state) != 0 {
		g.explainMissed(g.call.Load(), statusOf(state))
	}
	g.process.Release()
	if takeBack() {
		state = sandbox.State{Code: wire.StatusRefused}
	}
	g.ssh.withdraw()
	state.Code = g.settleHeld(g.call.Load(), state.Code)
	g.call.Load().returnPnpmStores()
	g.flush()
	wire.Unlink(g.server.name)
	_ = stub.Send(replyOf(state)) // the stub may have been killed
	return nil
}

// signalsFrom returns the signals that a stub relays, and calls gone when the stub is.
func signalsFrom(stub *wire.Conn, gone func()) <-chan os.Signal {
	relayed := make(chan os.Signal)
	go Guarded(func() {
		defer close(relayed)
		for {
			var request wire.Request
			fds, err := stub.Receive(&request)
			wire.CloseAll(fds)
			if err != nil {
				gone()
				return
			}
			relayed <- request.Signal
		}
	})
	return relayed
}

func replyOf(state sandbox.State) *wire.Reply {
	if state.Signal != 0 {
		return &wire.Reply{Outcome: wire.Killed, Signal: state.Signal}
	}
	return &wire.Reply{Outcome: wire.Exited, Status: state.Code}
}

// grantedEnv is the environment of a granted program: wide, which the grant
// allows, with the harmless changes that the script made to narrow, its own.
func grantedEnv(wide, narrow, script environ.List, untrusted func(dir string) bool) environ.List {
	for _, entry := range script {
		name, value, _ := strings.Cut(entry, "=")
		if before, was := narrow.Lookup(name); (!was || before != value) && !sensitive.MayChooseCode(name) {
			wide = wide.With(name, value)
		}
	}
	path := slices.DeleteFunc(filepath.SplitList(script.Get("PATH")), untrusted)
	if len(path) == 0 {
		path = []string{"/usr/bin", "/bin"}
	}
	return wide.With("PATH", strings.Join(path, string(os.PathListSeparator)))
}
