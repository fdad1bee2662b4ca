//go:build unix

package monitor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/internal/undo"
	"gsh/sandbox"
)

// SaveTarget stands in for the gate when the shell is about to open path for
// writing. Like SaveOperands, it reports whether that may go ahead.
func (m *Monitor) SaveTarget(path string, appends bool) bool {
	write := (*undo.Journal).Writing
	if appends {
		write = (*undo.Journal).Appending
	}
	return m.withConsent(func() bool { return m.saveVisible(fsys.RealPath(path), write) })
}

// SaveOperands stands in for the gate when the shell is about to run a
// command in dir. It saves the files that the command names, and for the
// usual file utilities also what is in its folders and what it will create.
func (m *Monitor) SaveOperands(args []string, dir string) bool {
	if len(args) == 0 || onlyReads(filepath.Base(args[0])) {
		return true
	}
	// Looking past the first word sees through env, timeout and git.
	utility := ""
	if at := slices.IndexFunc(args, func(arg string) bool { return isFileUtility(filepath.Base(arg)) }); at >= 0 {
		utility, args = filepath.Base(args[at]), args[at:]
	}
	paths := operandsOf(args[1:], dir)
	return m.withConsent(func() bool {
		if slices.Contains([]string{"mv", "cp", "install", "ln"}, utility) {
			return m.saveTransfer(paths, utility == "mv")
		}
		return !slices.ContainsFunc(paths, func(path string) bool { return !m.saveOperand(utility, path) })
	})
}

func (m *Monitor) saveOperand(utility, path string) bool {
	switch utility {
	case "":
		// It may well only read the file, so one that cannot be saved is no reason to ask.
		if path = fsys.RealPath(path); kindAt(path) == gate.Regular {
			m.saveVisible(path, (*undo.Journal).Writing)
		}
		return true
	case "rm", "rmdir", "unlink":
		return m.saveVisible(entryOf(path), (*undo.Journal).RemovingTree)
	case "chmod", "touch", "mkdir":
		return m.saveVisible(fsys.RealPath(path), (*undo.Journal).ChmoddingTree)
	}
	return m.saveVisible(fsys.RealPath(path), (*undo.Journal).Writing)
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
func (m *Monitor) saveTransfer(paths []string, moves bool) bool {
	if len(paths) < 2 {
		return true
	}
	last := paths[len(paths)-1]
	return !slices.ContainsFunc(paths[:len(paths)-1], func(source string) bool {
		from, to := entryOf(source), entryOf(last)
		if destination := fsys.RealPath(last); kindAt(destination) == gate.Directory {
			to = filepath.Join(destination, filepath.Base(source))
		} else if !moves && !m.saveVisible(destination, (*undo.Journal).Writing) { // cp follows a link
			return true
		}
		return !m.saveVisible(to, func(journal *undo.Journal, to string) *undo.Loss {
			if moves && kindAt(from) != gate.Missing {
				return journal.Renaming(from, to, kindAt(from) == gate.Directory)
			}
			return journal.Copying(from, to)
		})
	})
}

// saveVisible saves a real path. Its change is only a guess, so it is not logged.
func (m *Monitor) saveVisible(path string, save func(*undo.Journal, string) *undo.Loss) bool {
	c, isMissing := m.call, kindAt(path) == gate.Missing
	if m.throwaway || m.config.Profile.Access(path) != sandbox.Writable {
		return true
	}
	if isMissing && c.scope.Covers(path, false) {
		c.made.Add(path)
		m.host.Changing(Change{Path: path, Created: true})
	}
	if c.journal == nil {
		return true
	}
	for above := path; kindAt(above) == gate.Missing && above != "/"; above = filepath.Dir(above) { // as for mkdir -p
		c.journal.Creating(above, false)
	}
	defer m.flushWhenQuiet()
	return save(c.journal, path) == nil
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
