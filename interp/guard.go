package interp

import (
	"errors"
	"os"
)

// ErrSkipped is a refusal that fails only the one command, wherever it stands.
var ErrSkipped = errors.New("refused")

// Guard is asked before the shell starts a program or opens a file. Subshells
// call it concurrently.
//
// An error is a refusal, which the Guard has already explained. It ends the
// whole shell with status 126, from any subshell or pipeline stage. In a
// start-up file, or if it is ErrSkipped, it fails only that command.
type Guard interface {
	// Command is asked about every program, including one that was not found,
	// and about the builtins for which Watches is true. A Program with a Path
	// is started in the command's place, with the same descriptors.
	Command(Command) (Program, error)
	// Watches reports whether Command wants to see a builtin. The answer never
	// changes.
	Watches(builtin string) bool
	// Open is asked about every file that a redirection, source or $(<file)
	// names, except /dev/null and the shell's own descriptors. A non-nil file is
	// used instead of opening the path.
	Open(File) (*os.File, error)
}

// Command is a simple command after expansion.
type Command struct {
	// Args starts with the command's name as written; exec -a does not alter it.
	Args []string
	// As is the argv[0] that exec -a asks for, or empty.
	As string
	// Path is the program's file. It is empty for a builtin, and when no file
	// was found.
	Path string
	Dir  string
	// Env is the environment that the program would get.
	Env           []string
	Stdin, Stdout Stream
	// Input is the text of a here-document or here-string on standard input.
	Input      string
	Builtin    bool
	Background bool
	// Startup is set while a start-up file runs.
	Startup bool
}

// Stream says what a standard descriptor is connected to.
type Stream int

// The kinds of Stream.
const (
	Caller     Stream = iota // the shell's own stdin, stdout or stderr, as inherited
	Pipe                     // a pipeline or a substitution
	Redirected               // a file or a here-document, or closed
)

// Program is what a Guard runs in place of a command.
type Program struct {
	Path string
	Args []string
}

// File is a file that the shell is about to open.
type File struct {
	// Path is as written, after expansion, and may be relative to Dir.
	Path string
	Dir  string
	// Flag holds the os.O_* flags that the shell would use.
	Flag int
	// Source is set when the shell reads the file to run it.
	Source  bool
	Startup bool
}
