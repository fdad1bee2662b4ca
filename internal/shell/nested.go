//go:build unix

package shell

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/environ"
	"gsh/internal/wire"
	"gsh/interp"
)

// Enclosing is the call that this gsh was started from. A gsh inside gsh
// shares that call's sandbox, deadline and supervisor.
type Enclosing struct {
	guard *guard
	// launched is set in a launched agent's sandbox.
	launched bool
}

// Join connects to the call at address, or returns nil when there is none.
func Join(address string) *Enclosing {
	if address == "" {
		return nil
	}
	conn, err := wire.Dial(address)
	if err != nil {
		return nil
	}
	c := &client{address: address, conn: conn}
	// A supervisor of another build hangs up on so short a message, where it might wait for ever on a long one.
	hello, _, err := c.exchange(&wire.Request{Kind: wire.Hello})
	if err != nil {
		notify("gsh: if gsh has been upgraded since this shell started, exit the shell and start it again\n")
		c = &client{}
	}
	return &Enclosing{newGuard(c, hello.Watched), hello.Outcome == wire.Widened}
}

// Shell runs the interpreter as a part of the enclosing call.
func (e *Enclosing) Shell(invocation interp.Invocation, subcommands Subcommands) int {
	if e.launched && !startsProgram(invocation) {
		return e.handOver()
	}
	env := environ.List(os.Environ()).With(wire.AddressVariable, e.guard.address)
	if invocation.HasCommand && !invocation.NoExec {
		dir, _ := unix.Getwd() // the policy copes with an unknown directory
		_, _, err := e.guard.ask(&wire.Request{
			Kind: wire.Script, Text: invocation.Command, Dir: dir, Env: env, Args: invocation.Args,
		})
		if err != nil {
			return wire.StatusRefused
		}
	}
	inherited := slices.DeleteFunc(wire.Inherited(), func(fd int) bool { return fd <= 2 })
	return run(e.guard, invocation, env, inherited, e.guard.hooks(false, subcommands))
}

// Subcommand has the supervisor run one of gsh's subcommands, which need the
// state that the sandbox hides.
func (e *Enclosing) Subcommand(args []string) int {
	return e.guard.relay(&wire.Request{Kind: wire.Subcommand, Args: args, Env: os.Environ()})
}
