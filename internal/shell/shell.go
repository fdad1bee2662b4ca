//go:build unix

// Package shell is the side of a call that runs inside the sandbox: the
// interpreter, with a guard that asks the supervisor.
package shell

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/interp"
)

// Main is the wire.Shell role.
func Main(args []string, subcommands Subcommands) int {
	c, env, err := attach(args)
	if err != nil {
		return fail(err)
	}
	var start wire.Start
	if _, err := c.conn.Receive(&start); err != nil {
		return wire.StatusRefused // the supervisor has said why
	}
	invocation, err := interp.ParseInvocation(start.Args)
	if err != nil {
		return fail(err)
	}
	invocation.Command = start.Command
	return run(newGuard(c, start.Watched), invocation, env, start.Inherited, c.launchedHooks(&start, subcommands))
}

// Granted is the wire.Granted role.
func Granted(args []string) int {
	_, env, err := attach(args)
	if err != nil {
		return fail(err)
	}
	path, argv := args[3], args[4:]
	err = unix.Exec(path, argv, env)
	notify(fmt.Sprintf("gsh: %s: %v\n", safetext.Line(path), err))
	return wire.StatusRefused
}

// Job is the wire.Job role.
func Job(args []string) int {
	g := newLazyGuard(&client{address: args[0]})
	return interp.RunHelper(args[1:], interp.Config{Guard: g, Env: os.Environ(), Helper: g.helper})
}

func run(g *guard, invocation interp.Invocation, env environ.List, inherited []int, hooks interp.Interactive) int {
	return interp.Run(interp.Config{
		Invocation: invocation, Guard: g, Env: env, Files: inherited,
		Helper: g.helper, Interactive: hooks,
	})
}

// attach opens the call's socket and its gate, and gives both to the supervisor.
func attach(args []string) (*client, environ.List, error) {
	fd, err := strconv.Atoi(args[0])
	if err != nil {
		return nil, nil, err
	}
	listener, address, err := wire.Listen(args[1])
	if err != nil {
		return nil, nil, err
	}
	request, fds := wire.Request{Kind: wire.Attach}, []int{listener}
	if args[2] != wire.WithoutGate {
		if gateFD, err := installGate(args[2] == wire.WithNetworkGate); err != nil {
			request.Text = err.Error()
		} else {
			fds = append(fds, gateFD)
		}
	}
	conn := wire.NewConn(fd)
	// A supervisor that has refused the call is gone, which the caller sees next.
	_ = conn.Send(&request, fds...)
	wire.CloseAll(fds)
	return &client{address: address, conn: conn}, environ.List(os.Environ()).With(wire.AddressVariable, address), nil
}

func fail(err error) int {
	notify(fmt.Sprintf("gsh: cannot set up the shell: %s\n  Nothing ran.\n", safetext.Line(err.Error())))
	return wire.StatusNoGuards
}

// notify writes to the process's own stderr, which redirections in the script
// never touch.
func notify(text string) {
	if text != "" {
		_, _ = unix.Write(2, []byte(text))
	}
}
