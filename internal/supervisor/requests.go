//go:build unix

package supervisor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/internal/sys/fsys"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// answer serves one connection until it closes. role is nil for all but the
// launched shell, which alone can start and end calls.
func (g *guard) answer(conn *wire.Conn, role shellRole) {
	g.server.open.Add(1)
	defer g.server.open.Add(-1)
	defer conn.Close()
	for {
		var request wire.Request
		fds, err := conn.Receive(&request)
		if err != nil {
			return
		}
		if g.launcher != nil && g.launcher.takes(conn, &request, fds) {
			return
		}
		switch request.Kind {
		case wire.Run:
			g.runGranted(conn, &request, fds)
			return
		case wire.Subcommand:
			g.runSubcommand(conn, &request, fds)
			return
		}
		wire.CloseAll(fds)
		reply, fds := g.answerOne(&request, role)
		err = conn.Send(&reply, fds...)
		wire.CloseAll(fds)
		if err != nil {
			return
		}
	}
}

func (g *guard) answerOne(request *wire.Request, role shellRole) (wire.Reply, []int) {
	if g.wrapper.handsOver(request) {
		return wire.Reply{Outcome: wire.Allowed}, nil
	}
	if role != nil {
		if reply, handled := role.reply(request); handled {
			return reply, nil
		}
	}
	c, author := g.call.Load(), g.wrapper.author(request)
	switch request.Kind {
	case wire.Hello:
		reply := wire.Reply{Outcome: wire.Allowed, Watched: g.decider.Load().Rules.WatchedBuiltins()}
		if g.launcher != nil {
			reply.Outcome = wire.Widened
		}
		return reply, nil
	case wire.Done:
		return wire.Reply{Outcome: wire.Allowed, Status: request.Status}, nil
	case wire.Status:
		return g.status(), nil
	case wire.Explain:
		return g.explain(request), nil
	case wire.Line, wire.Script:
		reply := g.settle(c, g.decide(c, decide.Line{Line: lineOf(request)}, author), momentOf(author)).reply()
		reply.Text = request.Text
		return reply, nil
	case wire.Command:
		reply, _ := g.judgeCommand(c, request, author)
		return reply, nil
	case wire.Signer, wire.Sign:
		return g.answerSigner(c, request, author), nil
	case wire.Open:
		return g.judgeOpen(c, request, author)
	}
	return wire.Reply{}, nil
}

func lineOf(request *wire.Request) policy.Line {
	return policy.Line{Source: request.Text, Dir: request.Dir, Env: request.Env, Args: request.Args}
}

func (o outcome) reply() wire.Reply {
	if o.allowed {
		return wire.Reply{Outcome: wire.Allowed, Notice: o.notice}
	}
	return wire.Reply{Outcome: wire.Refused, Notice: o.notice, Skipped: o.skipped}
}

// judgeCommand is checkpoint 2 for a command. With the outcome Widened, the
// finding holds what the command is granted.
func (g *guard) judgeCommand(c *call, request *wire.Request, author decide.Author) (wire.Reply, policy.Finding) {
	if len(request.Args) == 0 || author != decide.Caller && g.isFutile(request.Args) {
		return outcome{skipped: true}.reply(), policy.Finding{}
	}
	if g.gate.listener == 0 {
		g.adoptNewFolders(c, request)
	}
	path, args := g.unmasked(request.Path, request.As, request.Args)
	ruling := g.decide(c, decide.Command{
		Args: args, Path: path, Dir: request.Dir, Env: request.Env, Input: request.Text,
		ToCaller: request.Has(wire.ToCaller), FromPipe: request.Has(wire.FromPipe),
		Builtin: request.Has(wire.Builtin), Background: request.Has(wire.Background),
	}, author)
	reply := g.settle(c, ruling, momentOf(author)).reply()
	if reply.Outcome == wire.Refused || author != decide.Caller {
		return reply, policy.Finding{}
	}
	if !g.gate.beforeCommand(request) {
		return outcome{}.reply(), policy.Finding{}
	}
	c.ran.Store(true)
	c.noteUnmet(ruling)
	if !request.Has(wire.Builtin) {
		c.noteStarted(ruling.Finding)
		g.lendPnpmStore(c, args, request.Dir)
		g.logProgram(c, request)
	}
	if g.launcher != nil {
		return reply, ruling.Finding // a script that starts the agent or a server stays in the agent's sandbox
	}
	if ruling.Grant.Widens() && request.Path != "" && g.here.Config.Sandbox.Enabled || g.configToLend(request) != "" {
		reply.Outcome = wire.Widened
	}
	return reply, ruling.Finding
}

const maxProgramsLogged = 200

// logProgram records the first programs that a script starts, since the call's
// own record names only the script.
func (g *guard) logProgram(c *call, request *wire.Request) {
	if g.logsPrograms && c.programsLogged.Add(1) <= maxProgramsLogged {
		g.note(g.findingRecord(c, audit.Verdict, policy.Finding{Verdict: policy.Allow, Text: quoteWords(request.Args), Dir: request.Dir}))
	}
}

// isFutile recognises a version manager's rewriting of its read-only shims.
// From a start-up file that would complain in every shell, or wait a minute for its lock.
func (g *guard) isFutile(args []string) bool {
	if len(args) != 2 || args[1] != "rehash" {
		return false
	}
	manager := filepath.Base(args[0])
	root := cmp.Or(g.here.Env.Get(strings.ToUpper(manager)+"_ROOT"), filepath.Join(g.here.User.Home, "."+manager))
	return slices.Contains([]string{"pyenv", "rbenv", "nodenv", "goenv", "jenv", "plenv"}, manager) &&
		g.profile.Access(fsys.RealPath(root)) != sandbox.Writable
}

// judgeOpen is checkpoint 2 for a file.
func (g *guard) judgeOpen(c *call, request *wire.Request, author decide.Author) (wire.Reply, []int) {
	access := request.Flags & (os.O_RDONLY | os.O_WRONLY | os.O_RDWR)
	open := decide.Open{
		Path: request.Path, Dir: request.Dir, Source: request.Has(wire.Source),
		Read: access != os.O_WRONLY, Write: access != os.O_RDONLY, Truncate: request.Flags&os.O_TRUNC != 0,
	}
	ruling := g.decide(c, open, author)
	reply := g.settle(c, ruling, momentOf(author)).reply()
	if reply.Outcome == wire.Refused {
		return reply, nil
	}
	path := request.Path
	if !filepath.IsAbs(path) {
		path = request.Dir + string(filepath.Separator) + path
	}
	if open.Write && author == decide.Caller {
		if !g.gate.beforeWrite(path, request.Flags) {
			return outcome{}.reply(), nil
		}
		c.ran.Store(true)
	}
	fd, err := g.openGranted(ruling.Grant, path, request.Flags)
	if err != nil {
		// The shell's own attempt then fails in the usual way.
		reply.Notice += g.warn("cannot open the approved file: %v", err)
	}
	if fd == notGranted && !open.Write {
		fd = g.openStandIn(path)
	}
	if fd == notGranted {
		return reply, nil
	}
	reply.Outcome = wire.Widened
	return reply, []int{fd}
}
