package userhook

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// marker is set for hooks. A shell that finds it was started by one.
const marker = "GSH_IN_HOOK"

// Host is where hooks run: outside the sandbox, in gsh's own environment.
type Host struct {
	Env environ.List
	// Writable lists the folders that commands can change.
	Writable []string
}

// searchPath leaves out the folders where a command could plant a hook's
// interpreter, and those whose bash or sh is gsh, as some agents need it to be.
func (h Host) searchPath() []string {
	self, _ := os.Executable()
	gsh, _ := os.Stat(self)
	isGsh := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && gsh != nil && os.SameFile(info, gsh)
	}
	dirs := slices.DeleteFunc(filepath.SplitList(h.Env.Get("PATH")), func(dir string) bool {
		real := fsys.RealPath(dir)
		return !filepath.IsAbs(dir) || isGsh(filepath.Join(dir, "bash")) || isGsh(filepath.Join(dir, "sh")) ||
			slices.ContainsFunc(h.Writable, func(root string) bool { return fsys.Within(dir, root) || fsys.Within(real, root) })
	})
	if len(dirs) == 0 {
		// An empty PATH would mean the current directory.
		return []string{"/usr/bin", "/bin"}
	}
	return dirs
}

// Prepare returns the file of a hook's program, and its environment.
func (h Host) Prepare(program string) (path string, env environ.List, err error) {
	if h.Env.Get(marker) != "" {
		return "", nil, errors.New("it uses gsh as its shell, which would run the hook again without end")
	}
	dirs := h.searchPath()
	env = h.Env.With("PATH", strings.Join(dirs, string(os.PathListSeparator))).With(marker, "1")
	if filepath.IsAbs(program) {
		return program, env, nil
	}
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return path, env, nil
		}
	}
	return "", nil, errors.New("it is not on PATH, outside the folders that commands can change")
}
