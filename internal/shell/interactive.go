//go:build unix

package shell

import (
	"cmp"

	"github.com/spf13/cobra"

	"gsh/internal/shell/prompt"
	"gsh/internal/wire"
	"gsh/interp"
)

// Subcommands builds gsh's own command line, for Tab at the prompt.
type Subcommands func() *cobra.Command

// hooks connects any interactive shell to the supervisor.
func (c *client) hooks(person bool, subcommands Subcommands) interp.Interactive {
	return interp.Interactive{
		Editor: &prompt.Console{Guards: c, Person: person, Subcommands: subcommands},
		OnLine: c.onLine,
	}
}

// launchedHooks adds what only the supervisor's own child may ask for.
func (c *client) launchedHooks(start *wire.Start, subcommands Subcommands) interp.Interactive {
	person := start.Traits&wire.Person != 0
	hooks := c.hooks(person, subcommands)
	hooks.Move, hooks.Resume = c.move, start.Resume
	if person {
		hooks.History = storedHistory{c}
	}
	return hooks
}

// onLine makes each line a call of its own.
func (c *client) onLine(source string, shell interp.View) (string, func(int) int, int) {
	reply, _, err := c.ask(&wire.Request{Kind: wire.Line, Text: source, Dir: shell.Dir(), Env: shell.Values()})
	if err != nil {
		return "", nil, cmp.Or(reply.Status, wire.StatusRefused)
	}
	return reply.Text, func(status int) int {
		if reply, _, err := c.ask(&wire.Request{Kind: wire.Done, Status: status}); err == nil {
			return reply.Status
		}
		return status
	}, 0
}

func (c *client) move(shell interp.View, next string) func(state string) {
	reply := c.query(&wire.Request{Kind: wire.Review, Text: next, Dir: shell.Dir(), Jobs: shell.Jobs()})
	if reply.Outcome != wire.Widened {
		return nil
	}
	return func(state string) { c.query(&wire.Request{Kind: wire.Move, Text: state}) }
}

// query is for questions that can go unanswered. The next line says that the
// supervisor is lost.
func (c *client) query(request *wire.Request) wire.Reply {
	reply, _, _ := c.exchange(request)
	return reply
}

// Status implements prompt.Guards.
func (c *client) Status() prompt.Status {
	reply := c.query(&wire.Request{Kind: wire.Status})
	return prompt.Status{Text: cmp.Or(reply.Text, "no supervisor"), Weak: reply.Outcome != wire.Allowed}
}

// Explain implements prompt.Guards.
func (c *client) Explain(line prompt.Line) (prompt.Verdict, string) {
	reply := c.query(&wire.Request{Kind: wire.Explain, Text: line.Source, Dir: line.Dir, Env: line.Values})
	switch {
	case reply.Outcome == wire.Refused:
		return prompt.Deny, reply.Text
	case reply.Outcome == wire.Questioned:
		return prompt.Ask, reply.Text
	case reply.Status == wire.StatusSyntax:
		return prompt.Unknown, reply.Text
	}
	return prompt.Allow, reply.Text
}

// storedHistory is kept by the supervisor, since the sandbox hides the state folder.
type storedHistory struct{ *client }

func (h storedHistory) Load() []string {
	commands, _ := h.LoadDated()
	return commands
}

func (h storedHistory) LoadDated() (commands []string, times []int64) {
	reply := h.query(&wire.Request{Kind: wire.Recall})
	return reply.History, reply.Times
}

func (h storedHistory) Add(command string) {
	h.query(&wire.Request{Kind: wire.Remember, Text: command})
}
func (h storedHistory) Remove(command string) {
	h.query(&wire.Request{Kind: wire.Forget, Text: command})
}
func (h storedHistory) Clear() { h.Remove("") }
