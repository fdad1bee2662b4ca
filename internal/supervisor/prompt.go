//go:build unix

package supervisor

import (
	"gsh/internal/approval/explain"
	"gsh/internal/config"
	"gsh/internal/decide"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// explain judges a line for the prompt, with no effect.
func (g *guard) explain(request *wire.Request) wire.Reply {
	ruling := g.decider.Load().Decide(decide.Line{Line: lineOf(request)}, decide.Call{})
	reply := wire.Reply{Outcome: wire.Allowed, Text: explain.Text(ruling.Decision)}
	switch {
	case ruling.Verdict == policy.Deny:
		reply.Outcome = wire.Refused
	case ruling.Verdict == policy.Ask:
		reply.Outcome = wire.Questioned
	case ruling.SyntaxError != nil:
		reply.Status, reply.Text = wire.StatusSyntax, "gsh: "+safetext.Line(ruling.SyntaxError.Error())+"\n"
	}
	return reply
}

// status words the guards in force, for the prompt.
func (g *guard) status() wire.Reply {
	backend, mode := g.profile.Backend, string(g.decider.Load().Config.Policy.Mode)
	if g.process != nil {
		backend = g.process.Backend()
	}
	switch {
	case backend == sandbox.Off:
		return wire.Reply{Outcome: wire.Questioned, Text: mode + ", no sandbox"}
	case g.here.Config.Sandbox.FilesystemMode == config.FilesystemOff:
		return wire.Reply{Outcome: wire.Questioned, Text: mode + ", files not sandboxed"}
	case g.here.Workspace.TooWide:
		return wire.Reply{Outcome: wire.Allowed, Text: mode + ", sandboxed, no workspace"}
	}
	return wire.Reply{Outcome: wire.Allowed, Text: mode + ", sandboxed"}
}
