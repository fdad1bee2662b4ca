// Package workspace finds the project that a call may change.
package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
)

// Workspace is a git work tree with its sibling worktrees, or a plain
// directory. Every path is absolute and free of symbolic links.
type Workspace struct {
	// Root keys the workspace's state, even when it is not writable.
	Root string
	// TooWide is set when Root is /, the home directory or above it, and was
	// not named explicitly. Only the temp folders are writable then.
	TooWide bool
	// GitDir is Root's own git folder, and CommonDir the one that all the
	// worktrees share. Both are empty outside a repository.
	GitDir, CommonDir string
	// Worktrees are the repository's other work trees.
	Worktrees []string
}

// Find returns the workspace around dir, a real path.
func Find(dir, home string) Workspace {
	for root := dir; !holdsHome(root, home); root = filepath.Dir(root) {
		if found := at(root); found.GitDir != "" {
			return found
		}
	}
	return Workspace{Root: dir, TooWide: holdsHome(dir, home)}
}

// Named returns the workspace at a directory that the user chose.
func Named(dir string) (Workspace, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return Workspace{}, err
	}
	if !fsys.IsDir(root) {
		return Workspace{}, fmt.Errorf("%s is not a directory", dir)
	}
	return at(root), nil
}

// at follows only verified pointers. A forged one would make any folder writable.
func at(root string) Workspace {
	repo := git.At(root)
	if !repo.Verified {
		return Workspace{Root: root}
	}
	return Workspace{Root: root, GitDir: repo.GitDir, CommonDir: repo.CommonDir, Worktrees: repo.OtherWorktrees()}
}

// Roots returns the folders that make up the workspace: none when it is too
// wide.
func (w Workspace) Roots() []string {
	if w.TooWide {
		return nil
	}
	roots := append([]string{w.Root}, w.Worktrees...)
	if w.CommonDir != "" && !fsys.WithinAny(w.CommonDir, roots) {
		roots = append(roots, w.CommonDir)
	}
	return roots
}

// Project names the repository, whichever of its work trees this is.
func (w Workspace) Project() string { return cmp.Or(w.CommonDir, w.Root) }

// Contains reports whether a real path lies in the workspace.
func (w Workspace) Contains(path string) bool {
	return fsys.WithinAny(path, w.Roots())
}

func holdsHome(dir, home string) bool {
	return dir == filepath.Dir(dir) || fsys.Within(home, dir)
}

// Short writes a path relative to the workspace or the home directory, for a person.
func (w Workspace) Short(path, home string) string {
	if rest, ok := strings.CutPrefix(path, w.Root+"/"); ok && !w.TooWide {
		return rest
	}
	if rest, ok := strings.CutPrefix(path, home+"/"); ok {
		return "~/" + rest
	}
	return path
}
