package agent

import (
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
)

// ReadOnlyPrefix are the words before gsh in the route of a read-only session.
// Codex's rules match no command that starts with an assignment.
var ReadOnlyPrefix = [...]string{"/usr/bin/env", "GSH_MODE=read-only"}

// route returns a command for any shell that hands command over to the gsh at
// self. The words of prefix come first.
func route(self, command string, prefix ...string) string {
	var start strings.Builder
	for _, word := range prefix {
		start.WriteString(Quote(word) + " ")
	}
	return start.String() + Quote(self) + " -c " + singleQuoted(command)
}

// withoutRoute looks through a route, for an agent whose shell is gsh already.
func withoutRoute(wrapper Wrapper) Wrapper {
	if !strings.HasSuffix(wrapper.Command, "'") || wrapper.Command[0] != '/' && wrapper.Command[0] != '\'' {
		return wrapper
	}
	s := scanner{rest: wrapper.Command}
	readOnly := s.skip(ReadOnlyPrefix[0] + " " + Quote(ReadOnlyPrefix[1]) + " ")
	program := s.word()
	s.expect(" -c ")
	before := wrapper.Command[:len(wrapper.Command)-len(s.rest)]
	command := s.word()
	if !s.done() || !IsSelf(program) {
		return wrapper
	}
	if !wrapper.Wrapped() {
		wrapper.before = before
	}
	wrapper.Command, wrapper.ReadOnly = command, readOnly
	return wrapper
}

// hookFailure makes a gsh that cannot start block the tool, as only status 2 does.
const hookFailure = " || exit 2"

// HookCommand returns the command that an agent runs for its hooks.
func HookCommand(self string, name Name) string {
	return Quote(self) + " hook " + string(name) + hookFailure
}

// HookOf returns the agent that text is the HookCommand of, with any gsh.
func HookOf(text string) (name Name, program string, ok bool) {
	s := scanner{rest: text}
	program = s.word()
	s.expect(" hook ")
	name = Name(s.name())
	s.skip(hookFailure)
	return name, program, s.done() && filepath.IsAbs(program)
}

// RunsHook reports whether a -c text is an agent running gsh's hook through its
// configured shell. The hook trusts its input, so the text must be exact, which
// leaves no room for a redirection, and must not come from a model.
func RunsHook(text string, env environ.List) (name Name, program string, ok bool) {
	if len(text) > 1024 || !strings.Contains(text, " hook ") {
		return "", "", false
	}
	name, program, ok = HookOf(text)
	if launched := Launched(env); launched != "" && launched != name {
		return "", "", false
	}
	return name, program, ok && !modelWritesText(env) && IsSelf(program)
}
