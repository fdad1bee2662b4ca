// Package supervisor is the side of a call that stays outside the sandbox. It
// launches the shell, judges what the shell and its descendants are about to
// do, asks the person, keeps the deadline and writes the log.
//
// Start with Run in supervisor.go. judge.go turns the policy's decisions into
// a yes or a no, requests.go answers the shell, and warden.go looks after the
// processes that outlive their call.
package supervisor

import (
	"fmt"
	"os"
	"strings"

	"gsh/internal/safetext"
	"gsh/internal/wire"
	"gsh/interp"
)

// Shell is a request to run the shell.
type Shell struct {
	// Argv is the shell's command line without --human, and Invocation its meaning.
	Argv       []string
	Invocation interp.Invocation
	// Human is the --human option.
	Human bool
	// Reach tells who may run one of gsh's subcommands from inside a call.
	Reach func(args []string) Reach
}

// ShellOnly reports whether gsh, started under this name, is only a shell and
// has no subcommands.
func ShellOnly(argv0 string) bool {
	name := argv0[strings.LastIndexByte(argv0, '/')+1:]
	return strings.HasPrefix(argv0, "-") || name == "bash" || name == "sh"
}

// Reach says who may run one of gsh's subcommands from inside a call.
type Reach int

// The kinds of Reach.
const (
	// PersonOnly changes what is allowed, or the user's files. The supervisor
	// runs it for a person at gsh's own terminal, after confirming.
	PersonOnly Reach = iota
	// HostOnly reads the state that the sandbox hides, so the supervisor runs it.
	HostOnly
	// Anywhere needs nothing from outside the sandbox.
	Anywhere
)

// LogError means that a call could not be recorded, and so did not run.
type LogError struct{ Err error }

func (e *LogError) Error() string {
	return e.Err.Error() + "\n  `required = false` under [audit] runs commands without a log."
}

func (e *LogError) Unwrap() error { return e.Err }

// Guarded runs work, and turns a panic into a message and exit status 125.
// Exiting ends the call's processes, so a fault never leaves them unguarded.
func Guarded(work func()) {
	defer func() {
		if fault := recover(); fault != nil {
			fmt.Fprintf(os.Stderr, "gsh: internal error: %s\n  This is a bug in gsh, and the call was ended.\n", safetext.Line(fmt.Sprint(fault)))
			os.Exit(wire.StatusNoGuards)
		}
	}()
	growStack(0)
	work()
}

// growStack takes the stack to its usual size in one step. Growing it later, a
// doubling at a time, reads the tables of every function that is then on it.
//
//go:noinline
func growStack(used int) byte {
	if used == 0 {
		return 0
	}
	var room [24 << 10]byte
	room[used]++
	return room[used/2]
}

// Failure words an error that kept a call from running.
func Failure(err error) string {
	return "gsh: " + safetext.Block(strings.TrimRight(err.Error(), "\n")) + "\n  Nothing ran.\n"
}
