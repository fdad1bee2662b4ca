package agent

import (
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// Wrapper is a -c text, seen through its agent's wrapper.
//
// A wrapper is left out of Command only when it cannot be the model's work:
// either every part of it is known to do nothing else, or the agent's own
// process is the caller and wraps everything that its model writes.
type Wrapper struct {
	// Agent is whose wrapper it is; empty when there is none.
	Agent Name
	// Command is the model's own text, or else the whole text.
	Command string
	// Startup marks a probe or a snapshot that the agent makes by itself, and
	// Routine one that is certain enough to be left out of the log.
	Startup, Routine bool
	// ReadOnly is set when gsh's hook routed the call from a read-only session.
	ReadOnly bool

	// before and after surround the model's text, which is quoted as one word
	// unless pasted is set.
	before, after string
	pasted        bool
}

// Wrapped reports whether Command is only a part of the text.
func (w Wrapper) Wrapped() bool { return w.before != "" }

// HandsOver reports whether a command is the wrapper's own step to the model's
// text: Claude's eval, or a gsh that is started on it.
func (w Wrapper) HandsOver(path string, args []string) bool {
	if len(args) == 2 && args[0] == "eval" {
		return w.Agent == Claude && path == "" && w.leadsTo(args[1])
	}
	return w.Restarts(args) && IsSelf(path)
}

// Restarts reports whether args start a shell on the model's text, or on its route.
func (w Wrapper) Restarts(args []string) bool {
	return w.Wrapped() && len(args) == 3 && args[1] == "-c" && w.leadsTo(args[2])
}

func (w Wrapper) leadsTo(text string) bool {
	return text == w.Command || withoutRoute(Wrapper{Command: text}).Command == w.Command
}

// With returns the whole text, with another command in place of the model's.
func (w Wrapper) With(command string) string {
	if w.Wrapped() && !w.pasted {
		command = Quote(command)
	}
	return w.before + command + w.after
}

// Unwrap looks through the wrapper of a call made with env. An ordinary text
// costs a few comparisons and no system call.
func Unwrap(text, home string, env environ.List) Wrapper {
	for _, unwrap := range [...]func(string, string, environ.List) (Wrapper, bool){unwrapClaude, unwrapCodex, unwrapGemini} {
		if wrapper, ok := unwrap(text, home, env); ok {
			return withoutRoute(wrapper)
		}
	}
	return withoutRoute(Wrapper{Command: text})
}

// inFolder reports whether path names a file directly in dir.
func inFolder(path, dir string) bool {
	if filepath.Clean(path) != path {
		return false
	}
	parent := filepath.Dir(path)
	if parent == dir {
		return true
	}
	// The agent may know the home directory by a link.
	return strings.HasSuffix(parent, filepath.Base(dir)) && !strings.Contains(path, "/proc/") && fsys.SameFile(parent, dir)
}
