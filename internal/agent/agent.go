// Package agent knows how coding agents call their shell: the variables that
// name them, and the wrappers that they put around their model's command.
package agent

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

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

// Names lists the agents that gsh can be wired to.
var Names = [...]Name{Claude, Codex, Gemini, Opencode, Pi}

// Parse returns the agent that a person means by text.
func Parse(text string) (Name, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	for _, suffix := range [...]string{"", "-code", " code", "-cli", " cli"} {
		if name, ok := strings.CutSuffix(word, suffix); ok && slices.Contains(Names[:], Name(name)) {
			return Name(name), nil
		}
	}
	return "", fmt.Errorf("unknown agent %.40q; choose claude, codex, gemini, opencode or pi", text)
}

// TimesItself reports whether the agent gives each command a time limit that
// its model can set, or moves a slow one to the background.
func (n Name) TimesItself() bool { return n == Claude || n == Codex || n == Gemini || n == Opencode }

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
	var inherited Caller
	for _, marker := range markers {
		session := env.Get(marker.session)
		switch {
		case session == "" && env.Get(marker.present) == "":
		case marker.name == Claude && !parentIsClaude(env):
			// Another agent may have been started from Claude's shell.
			inherited = Caller{Claude, session}
		case marker.name != Other || inherited.Name == "":
			return Caller{marker.name, session}
		}
	}
	return inherited
}

func parentIsClaude(env environ.List) bool {
	pid := env.Get("CLAUDE_PID")
	return pid != "" && pid == parentPid()
}

// modelWritesText reports whether the call comes from an agent whose model can
// choose all of a -c text, and so could imitate any other.
func modelWritesText(env environ.List) bool {
	name := Detect(env).Name
	return name != "" && name != Claude || env.Get("CODEX_TOOL_CALL_ID") != ""
}

// OwnSandbox says why gsh cannot start and what to do, if env shows that the
// agent has put a sandbox of its own around the shell. Otherwise it returns "".
func OwnSandbox(env environ.List) string {
	const why = "'s own sandbox, where it can neither write its log nor start its sandbox\n  fix:     ask the user to "
	switch {
	case env.Get("SANDBOX_RUNTIME") != "":
		return "gsh was started inside Claude Code" + why + "set sandbox.enabled to false in Claude Code's settings; gsh's sandbox takes its place"
	case env.Get("CODEX_SANDBOX_NETWORK_DISABLED") != "" || env.Get("CODEX_SANDBOX") != "":
		return "gsh was started inside Codex" + why + "run `gsh setup codex`, which starts gsh outside it, and to leave bash or zsh as their login shell"
	}
	return ""
}

// Folder returns where an agent keeps the user's settings.
func Folder(name Name, home string, env environ.List) string {
	or := func(variable, fallback string) string {
		if dir := fsys.ExpandHome(env.Get(variable), home); filepath.IsAbs(dir) {
			return filepath.Clean(dir)
		}
		return filepath.Join(home, fallback)
	}
	switch name {
	case Claude:
		return or("CLAUDE_CONFIG_DIR", ".claude")
	case Codex:
		return or("CODEX_HOME", ".codex")
	case Gemini:
		return filepath.Join(or("GEMINI_CLI_HOME", ""), ".gemini")
	case Opencode:
		return filepath.Join(or("XDG_CONFIG_HOME", ".config"), "opencode")
	default:
		return or("PI_CODING_AGENT_DIR", ".pi/agent")
	}
}

// DataHome returns the folder below which programs keep the user's data.
func DataHome(home string, env environ.List) string {
	return env.PathOr("XDG_DATA_HOME", filepath.Join(home, ".local/share"))
}
