package sensitive

import (
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

// Landmarks are the folders that tell a broad grant from a deliberate one.
type Landmarks struct {
	Home, Workspace, CommonDir string
	Roots, Temp                []string
}

// Lifts reports whether one of the granted paths takes a restriction off path.
// Granting ~/.config/gh uncovers the token in it, but granting ~ or the
// workspace was not a decision about any secret or hook.
func (l Landmarks) Lifts(granted []string, path string) bool {
	return slices.ContainsFunc(granted, func(grant string) bool {
		return grant == path || fsys.Within(path, grant) && !l.IsBroad(grant)
	})
}

// IsBroad reports whether a folder holds many unrelated things.
func (l Landmarks) IsBroad(dir string) bool {
	if fsys.Within(l.Home, dir) || fsys.Within(l.Workspace, dir) || slices.Contains(l.Roots, dir) {
		return true
	}
	name, _ := strings.CutPrefix(dir, l.Home+"/")
	return dir == l.CommonDir || slices.Contains(l.Temp, dir) ||
		slices.Contains([]string{"/etc", "/run", "/var", ".config", ".local", ".local/share", ".cache", "Library", "Library/Application Support"}, name)
}
