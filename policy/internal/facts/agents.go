package facts

import (
	"path/filepath"
	"strings"

	"gsh/policy/internal/argv"
)

// IsAgentSnapshot reports whether path is where Claude Code or Codex saves the
// shell's functions and options, to load them before each command.
func IsAgentSnapshot(path string) bool {
	return argv.Known(path) && argv.In(filepath.Base(filepath.Dir(path)), "shell-snapshots shell_snapshots") && strings.HasPrefix(path, "/")
}

// IsAgentNote reports whether an agent's wrapper, and not its model, writes to a real path.
func (p *Place) IsAgentNote(path string) bool {
	name := filepath.Base(path)
	switch zone := p.Zone(path); {
	case path == "/proc/self/coredump_filter":
		return true
	case zone != Workspace && (IsAgentSnapshot(path) || filepath.Base(path) == "shell-snapshots"):
		return true
	case zone == Temp:
		return argv.Wildcard("claude-*-cwd", name) || name == "bgpids.tmp"
	}
	return false
}
