//go:build unix

package supervisor

import (
	"os"
	"slices"
	"syscall"

	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// runSubcommand runs one of gsh's subcommands on the host, for a gsh inside the call.
func (s *supervisor) runSubcommand(stub *wire.Conn, request *wire.Request, fds []int) {
	if len(request.Args) == 0 || !validDescriptors(request, fds) {
		wire.CloseAll(fds)
		return
	}
	files := make([]*os.File, 3)
	for i, number := range request.Descriptors {
		file := os.NewFile(uintptr(fds[i]), "passed")
		defer file.Close()
		if number < len(files) {
			files[number] = file
		}
	}
	argv := slices.Concat([]string{"gsh"}, request.Args)
	if verdict := s.permitSubcommand(argv); !verdict.allowed {
		_ = stub.Send(&wire.Reply{Notice: verdict.notice})
		return
	}
	env := s.here.Env.With("GSH_SESSION", s.here.Session.Text)
	if !s.here.Workspace.TooWide {
		env = env.With(site.WorkspaceVariable, s.here.Workspace.Root)
	}
	if stub.Send(&wire.Reply{Outcome: wire.Allowed}) != nil {
		return
	}
	process, err := startInGroup(argv, groupOf(stub), os.ProcAttr{Dir: request.Dir, Env: env, Files: files})
	if err != nil {
		_ = stub.Send(&wire.Reply{Outcome: wire.Exited, Status: wire.StatusNoGuards, Notice: Failure(err)})
		return
	}
	defer s.server.adopt(process)()
	relayed := signalsFrom(stub, func() { _ = process.Kill() })
	go func() {
		if ended, err := process.Wait(); err == nil {
			state, status := sandbox.State{Code: ended.ExitCode()}, ended.Sys().(syscall.WaitStatus)
			if status.Signaled() {
				state.Signal = status.Signal()
			}
			_ = stub.Send(replyOf(state)) // the stub may have been killed
		}
	}()
	for signal := range relayed {
		_ = process.Signal(signal) // it may just have ended
	}
}

func (s *supervisor) permitSubcommand(argv []string) ruling {
	if s.preview != nil {
		return s.refuse(s.call.Load(), policy.Finding{
			Verdict: policy.Deny, Text: quoteWords(argv), Rule: "gsh-control", Key: "preview",
			Reason: "it acts outside the preview's layer", Instead: "run it by itself",
		}, whileRunning, policy.Steer{Ran: true})
	}
	if s.reach != nil && s.reach(argv[1:]) == HostOnly {
		return ruling{allowed: true}
	}
	c, text := s.call.Load(), quoteWords(argv)
	if s.here.Person {
		s.asking.Lock()
		defer s.asking.Unlock()
		return ruling{allowed: s.confirm("Run " + safetext.Line(text) + " outside the sandbox?")}
	}
	if s.lines.login && slices.Equal(argv[1:], []string{"rescue"}) {
		defer c.clock.Load().pause()()
		if s.ownerProven() {
			c.clock.Load().stop()
			return ruling{allowed: true}
		}
	}
	return s.refuse(c, policy.Finding{
		Verdict: policy.Deny, Text: text, Rule: "gsh-control", Key: text,
		Reason:  "only the user can run it, from outside the sandbox",
		Instead: "ask the user to run it in their own terminal",
	}, whileRunning, policy.Steer{Ran: true})
}
