// Package interp runs bash scripts as bash 5.2 would, and asks a Guard before
// it starts a program or opens a file.
//
// Commands are parsed by mvdan/sh and lowered to the tree of internal/tree.
// Subshells are copies of the shell's state in the same process. Background
// jobs are real processes.
package interp

import "errors"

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
	// Editor reads an interactive shell's lines from a terminal. Without one
	// they are read from standard input as they come.
	Editor Editor
	// OnLine, if set, is told of each complete command that an interactive
	// shell reads, and returns the text to run in its place. done, if not nil,
	// gets the status. An error refuses the line, with status 126.
	OnLine func(source, dir string, env []string) (run string, done func(status int), err error)
}

// ErrInterrupted is what an Editor returns when the user abandons a line.
var ErrInterrupted = errors.New("interrupted")

// Editor reads lines for an interactive shell.
type Editor interface {
	// ReadLine returns one line without its newline, io.EOF at the end of
	// input, or ErrInterrupted. The prompt is expanded, may span lines, and has
	// \x01 and \x02 around text that takes no room.
	ReadLine(prompt string, shell View) (string, error)
}

// View is what an Editor may see of the shell, until ReadLine returns.
type View interface {
	Dir() string
	// Variables, Functions, Aliases and Builtins return sorted names.
	Variables() []string
	Functions() []string
	Aliases() []string
	Builtins() []string
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (string, bool)
	// Environ is the environment that a program would get.
	Environ() []string
	// Pending holds the earlier lines of an unfinished command.
	Pending() string
	// History holds the commands so far, oldest first.
	History() []string
}
