package interp

import "errors"

// Interactive connects an interactive shell to its surroundings. Every field
// may be left out.
type Interactive struct {
	// Editor reads the lines. Without one they are read as they come.
	Editor Editor
	// History keeps commands between shells. $HISTFILE is not used.
	History History
	// OnLine is told of each complete command that is read, and returns the text
	// to run in its place. done gets the status, and returns the one to keep.
	// Without done the command is refused, and has the status refusal.
	OnLine func(source string, shell View) (run string, done func(status int) int, refusal int)
	// Move is asked before each prompt, and before each command with that as
	// next, whether the shell should carry on in another process. If so it
	// returns a function to take the shell's state, after which Run returns.
	Move func(at View, next string) (take func(state string))
	// Resume is such a state. It takes the place of the start-up files.
	Resume string
}

// History is where commands are kept.
type History interface {
	// Load returns the commands, oldest first.
	Load() []string
	Add(command string)
	Remove(command string)
	Clear()
}

// datedHistory is a History that also keeps when each command was entered, in
// Unix seconds, or 0 where it does not know.
type datedHistory interface {
	LoadDated() (commands []string, times []int64)
}

// ErrInterrupted is what an Editor returns when a line is abandoned.
var ErrInterrupted = errors.New("interrupted")

// Editor reads lines for an interactive shell.
type Editor interface {
	// ReadLine returns a line without its newline, or several that were pasted.
	// The errors are io.EOF and ErrInterrupted. The prompt is expanded, may span
	// lines, and has \x01 and \x02 around text that takes no room.
	ReadLine(prompt string, shell View) (string, error)
}

// View is what a hook may see of the shell, until the hook returns.
type View interface {
	Dir() string
	// Variables, Functions, Aliases and Builtins return sorted names.
	Variables() []string
	Functions() []string
	Aliases() []string
	Builtins() []string
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (string, bool)
	// Values holds NAME=value for each variable but the arrays, exported or not,
	// and the name of each function as it would be exported.
	Values() []string
	// Jobs counts the jobs that are running or stopped.
	Jobs() int
	// Pending holds the earlier lines of an unfinished command.
	Pending() string
	// Expander returns a function that replaces the aliases in source as they
	// are now. Any goroutine may call it, at any time.
	Expander() func(source string) string
	// Complete runs the rule that the complete builtin has for words[0], on the
	// last of words. ok is false when files should be offered instead.
	Complete(line string, words []string) (choices []string, ok bool)

	// History holds the commands so far, oldest first, and Remember adds to it.
	History() []string
	Remember(command string)

	// Editing reports whether input is a terminal and line editing is on.
	// Otherwise an Editor should call ReadPlain.
	Editing() bool
	ReadPlain(prompt string) (string, error)
	// Signalled is closed when a signal should end the reading of a line.
	Signalled() <-chan struct{}
}
