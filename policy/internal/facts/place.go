// Package facts describes what the rules look at: a command, the place where
// it runs, and what its line did before it.
package facts

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
)

// Place mirrors policy.Place, which documents it.
type Place struct {
	Workspace                       string
	Roots                           []string
	GitDir, CommonDir, Home         string
	Temp, Writable, Opened          []string
	Unconfined                      bool
	OwnFiles, Readable              []string
	Sandboxed, NetworkClosed, Gated bool
	Person                          bool
	Created, Changed                func(path string) bool
	Hosts                           func() []string
	SandboxValue                    func(name string) string
	Protected                       func(path string) bool
	StandIns                        func() []string
	HasLogin                        func(name string) bool
	SSHHost                         func(destination string) string
}

// Zone says who may write to a path.
type Zone int

// The zones.
const (
	Outside   Zone = iota
	Workspace      // the project
	Temp           // scratch space
	Opened         // made writable by the configuration or a grant
)

// Zone returns the zone of the innermost folder that holds a real path.
func (p *Place) Zone(path string) Zone {
	zone, longest := Outside, 0
	for _, area := range [...]struct {
		zone Zone
		dirs []string
	}{{Workspace, p.Roots}, {Temp, p.Temp}, {Temp, sharedMemory}, {Opened, p.Writable}, {Opened, p.Opened}} {
		for _, dir := range area.dirs {
			if len(dir) > longest && fsys.Within(path, dir) && (area.zone != Opened || zone == Outside) {
				zone, longest = area.zone, len(dir)
			}
		}
	}
	return zone
}

var sharedMemory = []string{"/dev/shm"}

// LeadsToWritable reports whether something below dir may be written.
func (p *Place) LeadsToWritable(dir string) bool {
	return slices.ContainsFunc(slices.Concat(p.Roots, p.Temp, p.Writable, p.Opened, sharedMemory), func(root string) bool {
		return fsys.Within(root, dir) || fsys.Within(dir, root)
	})
}

// Landmarks returns the folders that tell a broad grant from a deliberate one.
func (p *Place) Landmarks() sensitive.Landmarks {
	return sensitive.Landmarks{Home: p.Home, Workspace: p.Workspace, CommonDir: p.CommonDir, Roots: p.Roots, Temp: p.Temp}
}

// IsProject reports whether a real path lies in the workspace, or in a folder that was opened to work in.
func (p *Place) IsProject(path string) bool {
	zone := p.Zone(path)
	return zone == Workspace || zone == Opened && fsys.WithinAny(path, p.Opened)
}

// IsScratchpad reports whether the workspace is only a temp folder, with no repository.
func (p *Place) IsScratchpad() bool { return p.GitDir == "" && fsys.WithinAny(p.Workspace, p.Temp) }

// HasVariable reports whether gsh itself was started with a variable. The
// sandbox hides the secret ones from a call's own environment.
func (p *Place) HasVariable(name string) bool { return os.Getenv(name) != "" }

// IsInherited reports whether a call starts with a variable at that value.
func (p *Place) IsInherited(name, value string) bool {
	return value == os.Getenv(name) || p.SandboxValue != nil && value == p.SandboxValue(name)
}

// Show shortens a real path for a message.
func (p *Place) Show(path string) string {
	if rest, ok := fsys.Below(path, p.Workspace); ok {
		return argv.Show(rest)
	}
	if rest, ok := fsys.Below(path, p.Home); ok {
		return "~/" + argv.Show(rest)
	}
	return argv.Show(path)
}

// Abs joins path to dir, and follows only the links that a ".." depends on.
func Abs(dir, path string) string {
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "/") {
		path = dir + string(filepath.Separator) + path
	}
	if last := strings.LastIndex(path+"/", "/../"); last >= 0 {
		if !argv.Known(path) {
			return argv.Unknown
		}
		if resolved, err := filepath.EvalSymlinks(path[:last+3]); err == nil {
			path = resolved + path[last+3:]
		}
	}
	return filepath.Clean(path)
}

// Real resolves the links in an absolute path that may hold marks.
func Real(path string) string {
	// In gsh's own process these would lead to gsh's own descriptors.
	if !argv.Known(path) || strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") {
		return path
	}
	return fsys.RealPath(path)
}
