//go:build unix

package undo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"gsh/audit"
	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

const (
	// sweepPeriod is how often calls look for what other workspaces have left.
	sweepPeriod = 24 * time.Hour
	// logLife is how long the log of a workspace outlives it.
	logLife = 60 * 24 * time.Hour
)

// SweepGone deletes the saved files and the caches of the workspaces that no
// longer exist, and have not been used for maxAge. Their logs go later. Unless
// it is forced, it does so once a day.
func SweepGone(user workspace.User, maxAge time.Duration, forced bool) {
	parent := filepath.Dir(user.StateOf(workspace.Workspace{}))
	stamp := filepath.Join(user.StateDir, "swept")
	if info, err := os.Stat(stamp); !forced && err == nil && time.Since(info.ModTime()).Abs() < sweepPeriod {
		return
	}
	_ = fsys.ReplaceQuickly(stamp, nil) // without it the next call looks again
	names, _ := fsys.List(parent, -1)
	for _, name := range names {
		state := filepath.Join(parent, name)
		// Another workspace may keep its history for longer than this one does.
		idle := time.Since(audit.LastWritten(state))
		if idle < max(maxAge, config.Default().Undo.MaxAge) || !isGone(user, state) {
			continue
		}
		dirs, _ := filepath.Glob(filepath.Join(state, "caches*"))
		if dirs = append(dirs, filepath.Join(state, "undo")); idle > logLife {
			dirs = []string{state}
		}
		for _, dir := range dirs {
			fsys.RemoveTree(dir)
		}
	}
}

// isGone learns from the log which workspace a state folder belongs to.
func isGone(user workspace.User, state string) bool {
	for entry, err := range audit.Backward(state, "") {
		if root := entry.Workspace; err == nil && user.StateOf(workspace.Workspace{Root: root}) == state {
			_, err := os.Lstat(root)
			return errors.Is(err, fs.ErrNotExist)
		}
	}
	return false
}
