package agent

import (
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
)

// IsSelf reports whether an absolute path leads to the running gsh.
func IsSelf(path string) bool {
	self, err := os.Executable()
	return err == nil && filepath.IsAbs(path) && !strings.HasPrefix(path, "/proc/") && fsys.SameFile(path, self)
}

// parentIsNamed reports whether the caller is the agent's own binary. Claude's
// installer names that after its version, in claude/versions.
func parentIsNamed(name Name) bool {
	program := parentProgram()
	return strings.HasPrefix(filepath.Base(program), string(name)) || strings.Contains(program, "/"+string(name)+"/versions/")
}
