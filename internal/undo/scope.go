//go:build unix

package undo

import (
	"io/fs"
	"path/filepath"

	"gsh/internal/git"
	"gsh/internal/rebuildable"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// maxFolders bounds the answers that a Scope remembers.
const maxFolders = 4096

// Scope says which paths undo looks after: those in the workspace's work trees,
// outside git's own folder and outside the folders that tools can fill again.
// A Scope is not safe for concurrent use.
type Scope struct {
	trees   []tree
	outside []string
	// repo has no CommonDir outside a repository.
	repo    git.Repo
	covered map[string]bool // by folder
}

type tree struct {
	root    string
	ignores *git.Ignores
}

// NewScope returns the workspace's scope. It reads nothing yet.
func NewScope(user workspace.User, ws workspace.Workspace) *Scope {
	scope := &Scope{outside: []string{ws.CommonDir, user.StateDir, user.ConfigDir}}
	if ws.TooWide {
		return scope
	}
	scope.repo = git.Repo{Root: ws.Root, GitDir: ws.GitDir, CommonDir: ws.CommonDir}
	for _, root := range append([]string{ws.Root}, ws.Worktrees...) {
		scope.trees = append(scope.trees, tree{root, git.NewIgnores(root, user.Home, filepath.Dir(user.ConfigDir))})
	}
	return scope
}

// Covers reports whether undo looks after the real path.
func (s *Scope) Covers(path string, isFolder bool) bool {
	if path == "" || path == s.repo.CommonDir {
		return false
	} else if !isFolder {
		path = parentOf(path)
	}
	covered, known := s.covered[path]
	if known {
		return covered
	}
	if tree := s.treeOf(path); tree != nil {
		covered = path == tree.root || s.Covers(parentOf(path), true) && !tree.isRebuildable(path)
	}
	if s.covered == nil || len(s.covered) >= maxFolders {
		s.covered = map[string]bool{}
	}
	s.covered[path] = covered
	return covered
}

// Skipped returns the outermost folder around a path in a work tree that undo does not look after.
func (s *Scope) Skipped(path string) string {
	for parent := parentOf(path); parent != "/" && !s.Covers(parent, true) && s.treeOf(parent) != nil; parent = parentOf(parent) {
		path = parent
	}
	return path
}

func (t *tree) isRebuildable(folder string) bool {
	switch rebuildable.ByName(filepath.Base(folder)) {
	case rebuildable.Certain:
		if t.ignores.Skips(folder) {
			return true
		}
	case rebuildable.Likely:
		// Inside an ignored folder, nobody has said that this one is build output.
		if t.ignores.Skips(folder) && !t.ignores.Matches(parentOf(folder)) {
			return true
		}
	}
	return rebuildable.IsMarked(folder) && !t.ignores.HoldsTracked(folder)
}

// noteMarker is told of a new file, which may declare its new folder a cache.
func (s *Scope) noteMarker(path string) {
	if rebuildable.IsMarker(filepath.Base(path)) {
		s.covered = nil
	}
}

// treeOf returns the innermost work tree that holds path, rebuildable or not.
func (s *Scope) treeOf(path string) *tree {
	var found *tree
	for i, tree := range s.trees {
		if fsys.Within(path, tree.root) && (found == nil || len(tree.root) > len(found.root)) {
			found = &s.trees[i]
		}
	}
	for _, dir := range s.outside {
		if found != nil && fsys.Within(path, dir) && !fsys.Within(found.root, dir) {
			return nil
		}
	}
	return found
}

// inGit reports whether a path is one of git's own.
func (s *Scope) inGit(path string) bool { return fsys.Within(path, s.repo.CommonDir) }

// saves adds to Covers the files in which git notes a merge or a rebase that has stopped half way.
func (s *Scope) saves(path string, isFolder bool) bool {
	if !s.inGit(path) {
		return s.Covers(path, isFolder)
	}
	_, rest := s.repo.Holding(path)
	return git.IsInProgress(rest)
}

// hardLinks returns, by inode, the covered files that have more than one name.
func (s *Scope) hardLinks() map[uint64][]string {
	names := map[uint64][]string{}
	for i := range s.trees {
		_ = walk(s.trees[i].root, func(path string, found state) error {
			if found.kind == folder && (!s.Covers(path, true) || s.treeOf(path) != &s.trees[i]) {
				return fs.SkipDir
			} else if found.shared {
				names[found.id.inode] = append(names[found.id.inode], path)
			}
			return nil
		})
	}
	return names
}
