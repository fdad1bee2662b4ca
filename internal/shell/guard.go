//go:build unix

package shell

import (
	"os"
	"slices"
	"sync"

	"gsh/internal/wire"
	"gsh/interp"
)

// guard puts the interpreter's questions to the supervisor: checkpoint 2.
type guard struct {
	*client
	watched func() []string
}

func newGuard(c *client, watched []string) *guard {
	return &guard{c, func() []string { return watched }}
}

// newLazyGuard suits a job, which often ends without a question.
func newLazyGuard(c *client) *guard {
	return &guard{c, sync.OnceValue(func() []string {
		reply, _, _ := c.exchange(&wire.Request{Kind: wire.Hello}) // the next question reports a failure
		return reply.Watched
	})}
}

func (g *guard) Watches(builtin string) bool { return slices.Contains(g.watched(), builtin) }

func (g *guard) Command(command interp.Command) (interp.Program, error) {
	request := wire.Request{
		Kind: wire.Command, Args: command.Args, Path: command.Path, Dir: command.Dir,
		Env: command.Env, Text: command.Input, As: command.As,
		Traits: trait(wire.ToCaller, command.Stdout == interp.Caller) | trait(wire.FromPipe, command.Stdin == interp.Pipe) |
			trait(wire.Builtin, command.Builtin) | trait(wire.Background, command.Background) | trait(wire.Startup, command.Startup),
	}
	reply, _, err := g.ask(&request)
	if err != nil || reply.Outcome != wire.Widened {
		return interp.Program{}, err
	}
	return self(wire.Stub, append([]string{g.address, command.Path}, command.Args...)...), nil
}

func (g *guard) Open(file interp.File) (*os.File, error) {
	_, fds, err := g.ask(&wire.Request{
		Kind: wire.Open, Path: file.Path, Dir: file.Dir, Flags: file.Flag,
		Traits: trait(wire.Startup, file.Startup) | trait(wire.Source, file.Source),
	})
	if err != nil || len(fds) == 0 {
		return nil, err
	}
	return os.NewFile(uintptr(fds[0]), file.Path), nil
}

func trait(t wire.Trait, present bool) wire.Trait {
	if present {
		return t
	}
	return 0
}

func (g *guard) helper(args ...string) interp.Program {
	return self(wire.Job, append([]string{g.address}, args...)...)
}

func self(role wire.Role, args ...string) interp.Program {
	return interp.Program{Path: wire.Executable(), Args: append([]string{string(role)}, args...)}
}
