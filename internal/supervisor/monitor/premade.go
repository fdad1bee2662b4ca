//go:build unix

package monitor

import (
	"slices"

	"gsh/internal/sys/fsys"
)

// isPremade recognises a folder that a yes has made so that it could be opened,
// and that the approved command has yet to fill.
func (m *Monitor) isPremade(path string) bool {
	if !slices.Contains(m.config.Profile.Writable, path) || m.config.Workspace.Contains(path) || slices.Contains(m.config.User.Temp, path) {
		return false
	}
	names, complete := fsys.List(path, 0)
	return complete && len(names) == 0
}
