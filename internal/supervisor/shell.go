package supervisor

import (
	"strings"

	"gsh/interp"
)

// Shell is a request to run the shell.
type Shell struct {
	// Argv is the shell's command line without gsh's own options, and Invocation its meaning.
	Argv       []string
	Invocation interp.Invocation
	// Human is the --human option.
	Human bool
	// Result is the file of the --result option, or "".
	Result string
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
