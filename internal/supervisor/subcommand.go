//go:build unix

package supervisor

import (
	"os"
	"slices"
	"syscall"

	"gsh/internal/decide"
	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// runSubcommand runs one of gsh's subcommands on the host, for a gsh inside the call.
func (g *guard) runSubcommand(stub *wire.Conn, request *wire.Request, fds []int) {
	files := filesOf(request, fds)
	defer closeFiles(files)
	if len(request.Args) == 0 || files == nil {
		return
	}
	argv := slices.Concat([]string{"gsh"}, request.Args)
	if verdict := g.permitSubcommand(argv); !verdict.allowed {
		_ = stub.Send(&wire.Reply{Notice: verdict.notice})
		return
	}
	env := g.here.Env.With("GSH_SESSION", g.here.Session.Text).With("PAGER", "cat") // a pager could start a shell out here
	if !g.here.Workspace.TooWide {
		env = env.With(site.WorkspaceVariable, g.here.Workspace.Root)
	}
	if stub.Send(&wire.Reply{Outcome: wire.Allowed}) != nil {
		return
	}
	process, err := startInGroup(argv, groupOf(stub), os.ProcAttr{Dir: request.Dir, Env: env, Files: files[:3]})
	if err != nil {
		_ = stub.Send(&wire.Reply{Outcome: wire.Exited, Status: wire.StatusNoGuards, Notice: Failure(err)})
		return
	}
	defer g.server.adopt(process)()
	relayed := signalsFrom(stub, func() { _ = process.Kill() })
	go func() {
		if ended, err := process.Wait(); err == nil {
			_ = stub.Send(replyOf(stateOf(ended))) // the stub may have been killed
		}
	}()
	for signal := range relayed {
		_ = process.Signal(signal) // it may just have ended
	}
}

func stateOf(ended *os.ProcessState) sandbox.State {
	state := sandbox.State{Code: ended.ExitCode()}
	if status := ended.Sys().(syscall.WaitStatus); status.Signaled() {
		state.Signal = status.Signal()
	}
	return state
}

func (g *guard) permitSubcommand(argv []string) outcome {
	c := g.call.Load()
	ruling := g.decider.Load().Decide(decide.Subcommand{
		Text: quoteWords(argv), OnlyReads: g.reach != nil && g.reach(argv[1:]) == HostOnly,
		OwnerAtHand: g.ownersLogin && slices.Equal(argv[1:], []string{"rescue"}),
	}, decide.Call{})
	if ruling.Verdict == policy.Allow {
		return outcome{allowed: true}
	}
	if ruling.Verdict == policy.Ask {
		defer c.clock.Load().pause()()
		g.asking.Lock()
		defer g.asking.Unlock()
		if g.here.Person {
			return outcome{allowed: g.confirm("Run " + safetext.Line(ruling.Text) + " outside the sandbox?")}
		}
		if g.terminal.ownerProven() {
			c.clock.Load().stop()
			return outcome{allowed: true}
		}
		ruling.Verdict = policy.Deny
	}
	return g.refuse(c, ruling.Finding, whileRunning, policy.Steer{Ran: true})
}
