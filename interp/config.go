// Package interp runs bash scripts as bash 5.2 would, and asks a Guard before
// it starts a program or opens a file.
//
// Commands are parsed by mvdan/sh and lowered to the tree of internal/tree.
// Subshells are copies of the shell's state in the same process. Background
// jobs are real processes.
package interp

// Config is what Run needs.
type Config struct {
	Invocation Invocation
	// Guard may be nil, which allows everything.
	Guard Guard
	Env   []string
	// Files are the inherited descriptors above 2 that the script may use.
	Files []int
	// Helper says how to execute this program again so that it calls
	// RunHelper with args. Background jobs, scripts without a #! line, and
	// programs that need their own limits, umask or ignored signals use it.
	// The Program's Args include argv[0].
	Helper func(args ...string) Program
	// Interactive holds the hooks of a shell that reads commands at a prompt.
	Interactive
}
