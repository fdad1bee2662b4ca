//go:build unix

package supervisor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// answer serves one connection until it closes. Only the launched shell, which
// is the primary one, can start and end calls.
func (s *supervisor) answer(conn *wire.Conn, primary bool) {
	s.server.open.Add(1)
	defer s.server.open.Add(-1)
	defer conn.Close()
	for {
		var request wire.Request
		fds, err := conn.Receive(&request)
		if err != nil {
			return
		}
		switch request.Kind {
		case wire.Run:
			s.runGranted(conn, &request, fds)
			return
		case wire.Subcommand:
			s.runSubcommand(conn, &request, fds)
			return
		}
		wire.CloseAll(fds)
		reply, fds := s.reply(&request, primary && s.interactive)
		err = conn.Send(&reply, fds...)
		wire.CloseAll(fds)
		if err != nil {
			return
		}
	}
}

func (s *supervisor) reply(request *wire.Request, ownsLines bool) (wire.Reply, []int) {
	c := s.call.Load()
	if s.wrapper.see(request) {
		return wire.Reply{Outcome: wire.Allowed}, nil
	}
	switch kind := request.Kind; {
	case kind == wire.Hello:
		return wire.Reply{Outcome: wire.Allowed, Watched: s.policy.Load().WatchedBuiltins()}, nil
	case kind == wire.Line && ownsLines:
		return s.beginLine(request), nil
	case kind == wire.Done && ownsLines:
		return s.endLine(c, request.Status), nil
	case kind == wire.Done:
		return wire.Reply{Outcome: wire.Allowed, Status: request.Status}, nil
	case kind == wire.Review && ownsLines:
		return s.review(request), nil
	case kind == wire.Move && ownsLines:
		return s.acceptMove(request.Text), nil
	case (kind == wire.Recall || kind == wire.Remember || kind == wire.Forget) && ownsLines && s.here.Person:
		return s.keepHistory(request), nil
	case kind == wire.Status:
		return s.status(), nil
	case kind == wire.Line, kind == wire.Script:
		decision, _ := s.policy.Load().Line(lineOf(request)) // the shell reports a syntax error
		decision.Warnings = nil                              // they come when the command runs
		reply := s.settle(c, decision, whileRunning).reply()
		reply.Text = request.Text
		return reply, nil
	case kind == wire.Explain:
		return s.explain(request), nil
	case kind == wire.Command && len(request.Args) > 0:
		reply, _ := s.judgeCommand(c, request)
		return reply, nil
	case kind == wire.Open:
		return s.judgeOpen(c, request)
	}
	return wire.Reply{}, nil
}

func lineOf(request *wire.Request) policy.Line {
	return policy.Line{Source: request.Text, Dir: request.Dir, Env: request.Env, Args: request.Args}
}

func momentOf(request *wire.Request) moment {
	if request.Has(wire.Startup) {
		return inStartupFile
	}
	return whileRunning
}

func (r ruling) reply() wire.Reply {
	if r.allowed {
		return wire.Reply{Outcome: wire.Allowed, Notice: r.notice}
	}
	return wire.Reply{Outcome: wire.Refused, Notice: r.notice, Skipped: r.skipped}
}

// judgeCommand is checkpoint 2 for a command. With the outcome Widened, it
// also returns what the command is granted.
func (s *supervisor) judgeCommand(c *call, request *wire.Request) (wire.Reply, policy.Finding) {
	if request.Has(wire.Startup) && s.isFutile(request.Args) {
		return wire.Reply{Outcome: wire.Refused, Skipped: true}, policy.Finding{}
	}
	if s.gate.listener == 0 {
		s.adoptNewFolders(c, request)
	}
	path, args := s.unmasked(request.Path, request.As, request.Args)
	decision := s.policy.Load().Command(policy.Command{
		Args: args, Path: path, Dir: request.Dir, Env: request.Env, Input: request.Text,
		ToCaller: request.Has(wire.ToCaller), FromPipe: request.Has(wire.FromPipe),
		Builtin: request.Has(wire.Builtin), Background: request.Has(wire.Background),
	})
	if request.Has(wire.Background) {
		decision.Timeout = 0
	}
	reply := s.settle(c, decision, momentOf(request)).reply()
	if reply.Outcome == wire.Refused || request.Has(wire.Startup) {
		return reply, policy.Finding{}
	}
	c.ran.Store(true)
	s.logProgram(c, request)
	s.gate.beforeCommand(request)
	finding := decision.Finding
	if finding.Grant = s.grantOf(c, finding); !request.Has(wire.Builtin) {
		c.noteStarted(finding)
		finding.Grant = s.withExtras(c, finding)
	}
	if finding.Grant.Widens() && request.Path != "" && s.here.Config.Sandbox.Enabled {
		reply.Outcome = wire.Widened
	}
	return reply, finding
}

// isFutile recognises a version manager's rewriting of its read-only shims.
// From a start-up file that would complain in every shell, or wait a minute for its lock.
func (s *supervisor) isFutile(args []string) bool {
	if len(args) != 2 || args[1] != "rehash" {
		return false
	}
	manager := filepath.Base(args[0])
	root := cmp.Or(s.here.Env.Get(strings.ToUpper(manager)+"_ROOT"), filepath.Join(s.here.User.Home, "."+manager))
	return slices.Contains([]string{"pyenv", "rbenv", "nodenv", "goenv", "jenv", "plenv"}, manager) &&
		s.profile.Access(fsys.RealPath(root)) != sandbox.Writable
}

// judgeOpen is checkpoint 2 for a file.
func (s *supervisor) judgeOpen(c *call, request *wire.Request) (wire.Reply, []int) {
	access := request.Flags & (os.O_RDONLY | os.O_WRONLY | os.O_RDWR)
	open := policy.Open{
		Path: request.Path, Dir: request.Dir,
		Read: access != os.O_WRONLY, Write: access != os.O_RDONLY, Truncate: request.Flags&os.O_TRUNC != 0,
	}
	decision := s.policy.Load().Open(open)
	reply := s.settle(c, decision, momentOf(request)).reply()
	if reply.Outcome == wire.Refused {
		return reply, nil
	}
	path := request.Path
	if !filepath.IsAbs(path) {
		path = request.Dir + string(filepath.Separator) + path
	}
	if open.Write && !request.Has(wire.Startup) {
		c.ran.Store(true)
		s.gate.beforeWrite(path)
	}
	fd, err := s.openGranted(s.grantOf(c, decision.Finding), path, request.Flags)
	if err != nil {
		// The shell's own attempt then fails in the usual way.
		reply.Notice += s.warn("cannot open the approved file: %v", err)
	}
	if fd == notGranted {
		return reply, nil
	}
	reply.Outcome = wire.Widened
	return reply, []int{fd}
}
