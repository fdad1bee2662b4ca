// Package agent knows how coding agents call their shell.
package agent

import "gsh/internal/environ"

// Name is an agent's short name, as in `gsh setup NAME`.
type Name string

// The agents that gsh can be wired to.
const (
	Claude   Name = "claude"
	Codex    Name = "codex"
	Gemini   Name = "gemini"
	Opencode Name = "opencode"
	Pi       Name = "pi"
	// Other is an agent that only announces itself in a generic variable.
	Other Name = "agent"
)

// Caller is the agent behind a call. It is zero when there is none.
type Caller struct {
	Name Name
	// Session is the agent's own id for this run, if it gives one.
	Session string
}

var markers = [...]struct {
	name             Name
	present, session string
}{
	{Claude, "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
	{Codex, "CODEX_VERSION", "CODEX_SESSION_ID"},
	{Codex, "CODEX_CI", "CODEX_THREAD_ID"},
	{Gemini, "GEMINI_CLI", ""},
	{Opencode, "OPENCODE", ""},
	{Pi, "PI_CODING_AGENT", ""},
	{Other, "AI_AGENT", ""},
	{Other, "AGENT", ""},
	{Other, "CURSOR_AGENT", ""},
}

// Detect recognises the calling agent by the variables that it sets.
func Detect(env environ.List) Caller {
	for _, marker := range markers {
		if session := env.Get(marker.session); session != "" || env.Get(marker.present) != "" {
			return Caller{marker.name, session}
		}
	}
	return Caller{}
}
