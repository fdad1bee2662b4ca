//go:build unix

package monitor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// SaveTarget stands in for the gate when the shell is about to open path for writing.
func (m *Monitor) SaveTarget(path string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.saveVisible(fsys.RealPath(path), false)
}

// SaveOperands stands in for the gate when the shell is about to run a
// command in dir. It saves the files that the command names, and for the
// usual file utilities also what is in its folders and what it will create.
func (m *Monitor) SaveOperands(args []string, dir string) {
	if len(args) == 0 || onlyReads(filepath.Base(args[0])) {
		return
	}
	// Looking past the first word sees through env, timeout and git.
	utility := ""
	if at := slices.IndexFunc(args, func(arg string) bool { return isFileUtility(filepath.Base(arg)) }); at >= 0 {
		utility, args = filepath.Base(args[at]), args[at:]
	}
	paths := operandsOf(args[1:], dir)
	m.mu.Lock()
	defer m.mu.Unlock()
	switch utility {
	case "":
		for _, path := range paths {
			if path = fsys.RealPath(path); kindAt(path) == gate.Regular {
				m.saveVisible(path, true)
			}
		}
	case "mv", "cp", "install", "ln":
		m.saveTransfer(paths)
	default:
		for _, path := range paths {
			m.saveVisible(entryOf(path), true)
			if utility != "rm" && kindAt(path) == gate.Symlink {
				m.saveVisible(fsys.RealPath(path), true)
			}
		}
	}
}

func isFileUtility(name string) bool {
	switch name {
	case "rm", "rmdir", "unlink", "shred", "mv", "cp", "install", "ln", "mkdir", "touch", "tee", "truncate", "dd", "chmod":
		return true
	}
	return false
}

func onlyReads(name string) bool {
	switch name {
	case "cat", "head", "tail", "less", "grep", "rg", "ls", "wc", "stat", "file", "diff", "cmp", "du", "jq", "nl", "echo", "printf", "test":
		return true
	}
	return false
}

func operandsOf(args []string, dir string) []string {
	var paths []string
	options := true
	for _, arg := range args {
		isOption := options && strings.HasPrefix(arg, "-")
		if key, value, ok := strings.Cut(arg, "="); ok && (isOption || key == "of") {
			arg = value
		} else if isOption {
			options = arg != "--"
			continue
		}
		if !filepath.IsAbs(arg) {
			arg = dir + "/" + arg
		}
		if !strings.Contains(arg, "\n") && arg != dir+"/" {
			paths = append(paths, arg)
		}
	}
	return paths
}

// saveTransfer saves for a utility whose last operand is where the others go.
func (m *Monitor) saveTransfer(paths []string) {
	if len(paths) < 2 || m.call.journal == nil {
		return
	}
	destination := fsys.RealPath(paths[len(paths)-1])
	m.saveVisible(entryOf(paths[len(paths)-1]), false)
	for _, source := range paths[:len(paths)-1] {
		to := destination
		if kindAt(destination) == gate.Directory {
			to = filepath.Join(destination, filepath.Base(source))
		}
		if m.config.Profile.Access(to) == sandbox.Writable {
			m.call.journal.Renaming(entryOf(source), to)
			m.saveVisible(to, false)
		}
	}
}

// saveVisible saves a real path. Its change is only a guess, so it is not logged.
func (m *Monitor) saveVisible(path string, withContent bool) {
	c, kind := m.call, kindAt(path)
	if m.throwaway || m.config.Profile.Access(path) != sandbox.Writable {
		return
	}
	if kind == gate.Missing && c.scope.Covers(path, false) {
		m.host.Changing(Change{Path: path, Created: true})
	}
	switch {
	case c.journal == nil:
	case kind == gate.Missing:
		for ; kindAt(path) == gate.Missing && path != "/"; path = filepath.Dir(path) { // as for mkdir -p
			c.journal.Creating(path, false)
		}
	case withContent:
		c.journal.SaveTree(path)
	default:
		c.journal.Save(path, kind == gate.Directory)
	}
	m.flushWhenQuiet()
}

// entryOf resolves the links in a path, except one at its end.
func entryOf(path string) string {
	dir, name := filepath.Split(path)
	return filepath.Join(fsys.RealPath(dir), name)
}

func kindAt(path string) gate.Kind {
	switch info, err := os.Lstat(path); {
	case err != nil:
		return gate.Missing
	case info.Mode().IsRegular():
		return gate.Regular
	case info.IsDir():
		return gate.Directory
	case info.Mode()&os.ModeSymlink != 0:
		return gate.Symlink
	}
	return gate.Special
}
