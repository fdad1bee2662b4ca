//go:build unix

package undo

import (
	"path/filepath"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// Scope says which paths undo looks after: those in the workspace's work
// trees, outside git's own folder and outside ignored folders. A single
// ignored file is covered, since it is often the only copy of local settings.
// A Scope is not safe for concurrent use.
type Scope struct {
	trees   []tree
	outside []string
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
	for _, root := range append([]string{ws.Root}, ws.Worktrees...) {
		scope.trees = append(scope.trees, tree{root, git.NewIgnores(root, user.Home, filepath.Dir(user.ConfigDir))})
	}
	return scope
}

// Covers reports whether undo looks after the real path.
func (s *Scope) Covers(path string, isFolder bool) bool {
	tree := s.treeOf(path)
	if !isFolder {
		path = filepath.Dir(path)
	}
	return tree != nil && (!fsys.Within(path, tree.root) || !tree.ignores.Skips(path))
}

// treeOf returns the innermost work tree that holds path, ignored or not.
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
