//go:build unix

package supervisor

import (
	"strings"

	"gsh/internal/steering"
	"gsh/sandbox"
)

// explainLostSandbox tells a call that failed that its sandbox went first.
func (g *guard) explainLostSandbox(c *call, state sandbox.State) {
	if statusOf(state) != 0 && !c.signalled.Load() && g.process.Lost(state) {
		g.say(steering.Note{
			Headline: "sandbox ended", Subject: c.command,
			Why:     "`gsh stop` was run, or `gsh: keeper` or `gsh: init`, which hold this workspace's sandbox, was killed",
			Instead: "unless the user meant to stop it, run it again, and restart the servers that it needs; the next call gets a new sandbox",
		}.String())
	}
}

// explainInterruption names the gate when a call has failed with EINTR, which the
// program's own code would never lead a reader to.
func (g *guard) explainInterruption(c *call, status int) {
	if status == 0 || g.gate.listener == 0 {
		return
	}
	if strings.Contains(strings.ToLower(g.lastOutput()), "interrupted system call") {
		g.say(steering.Note{
			Headline: "interrupted", Subject: c.command,
			Why: "the \"Interrupted system call\" above may be gsh's doing and no bug in the code: " +
				"a signal that arrives just as gsh's gate takes a file operation fails it with EINTR",
			Instead: "run it again; if it keeps happening, ask the user about sandbox.gate",
		}.String())
	}
}
