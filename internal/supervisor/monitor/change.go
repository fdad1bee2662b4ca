//go:build unix

package monitor

import (
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/kernel/gate"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/undo"
	"gsh/policy"
)

const maxUnsavedWarnings = 3

func (h handler) Change(change gate.Change) gate.Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if change.Kind == gate.Pipe && change.Op == gate.Write {
		return h.openPipe(change)
	}
	h.settleFinished(change.Process, change.Path)
	sketched := h.call.findSketch(change.Path) != nil
	if change.Op == gate.Collide && !sketched {
		return gate.Proceed()
	}
	ruling := h.host.Decide(decide.Change{Op: change.Op, File: change.File, From: change.From, Mode: change.Mode, By: change.Process, Made: h.call.made.Has})
	if ruling.File.Draft || sketched && change.Op == gate.Remove {
		if reply, done := h.redirect(change); done {
			return reply
		}
	}
	switch {
	case ruling.File.BySandbox:
		if h.isWorthANote(change, ruling) {
			h.block(ruling, change.Process, change.Op)
		}
	case len(ruling.File.Settings) > 0 && h.holdSettings(change, ruling.File.Settings):
		return gate.Done()
	case ruling.Verdict != policy.Allow:
		h.block(ruling, change.Process, change.Op)
		return gate.Refuse()
	case ruling.File.Rewrite != nil:
		if change.Op == gate.Rename {
			change.Op, change.From = gate.Write, gate.File{}
		}
		h.record(change)
		if err := ruling.File.Rewrite(); errors.Is(err, unix.ENOTEMPTY) {
			return gate.Fail(unix.ENOTEMPTY)
		} else if err != nil {
			h.host.Warn("rewrite\x00"+change.Path, fmt.Sprintf("cannot write %s: %v", h.shorten(change.Path), err))
			return gate.Refuse()
		}
		return gate.Done()
	case !h.throwaway:
		h.noteCommit(change)
		h.restampIndex(change)
		h.record(change)
	}
	return gate.Proceed()
}

// record saves and logs what a change is about to touch.
func (m *Monitor) record(change gate.Change) {
	c := m.call
	isFolder := change.Op == gate.Mkdir || change.Kind == gate.Directory || change.From.Kind == gate.Directory
	isNew := change.Kind == gate.Missing && (change.From.Path == "" || c.made.Has(change.From.Path))
	if isNew && m.config.Workspace.Contains(change.Path) {
		c.made.Add(change.Path)
	}
	if c.journal != nil {
		save(c.journal, change, isFolder)
	}
	covered := c.scope.Covers(change.Path, isFolder)
	first := (covered || sensitive.IsEnvFile(filepath.Base(change.Path))) && c.changed.Add(change.Path)
	addsWorktree := filepath.Dir(change.Path) == m.config.Workspace.CommonDir+"/worktrees"
	if (first || addsWorktree) && isNew && change.Op == gate.Mkdir {
		m.host.Changing(Change{Path: change.Path, Created: true, Folder: true})
	}
	if first && !isFolder {
		lost := change.Kind != gate.Missing && change.Op != gate.Write && change.Op != gate.Chmod
		m.host.Changing(Change{Process: change.Process, Path: change.Path, Created: isNew, Lost: lost})
	}
	leaves := change.Op.MovesAway() && c.scope.Covers(change.From.Path, isFolder)
	if leaves && c.changed.Add(change.From.Path) && !isFolder {
		m.host.Changing(Change{Process: change.Process, Path: change.From.Path})
	}
	switch {
	case first || leaves || covered && change.Op == gate.Remove:
		c.log.add(change)
	case !covered:
		c.log.count(m.summaryRoot(change.Path))
	}
	if first || leaves {
		m.flushWhenQuiet()
	}
}

func save(journal *undo.Journal, change gate.Change, isFolder bool) {
	switch change.Op {
	case gate.Create, gate.Mkdir:
		journal.Creating(change.Path, isFolder)
	case gate.Link:
		// The file can now be changed under a name that was never saved.
		journal.Save(change.From.Path, false)
		journal.Creating(change.Path, false)
	case gate.Exchange:
		journal.Renaming(change.Path, change.From.Path)
		fallthrough
	case gate.Rename:
		journal.Renaming(change.From.Path, change.Path)
	default:
		journal.Save(change.Path, isFolder)
	}
}

// summaryRoot returns the folder under which the log counts a change that it
// does not list, or "" for a temporary file.
func (m *Monitor) summaryRoot(path string) string {
	if ws := m.config.Workspace; fsys.Within(path, ws.CommonDir) {
		return ws.CommonDir
	} else if ws.Contains(path) {
		return ws.Root
	}
	for _, temp := range m.config.User.Temp {
		if fsys.Within(path, temp) {
			return ""
		}
	}
	for _, root := range m.config.Profile.Writable {
		if fsys.Within(path, root) {
			return root
		}
	}
	return "/"
}

func (m *Monitor) reportUnsaved(path string, cause error) {
	if m.call.unsaved++; m.call.unsaved > maxUnsavedWarnings {
		return
	}
	if errors.Is(cause, undo.ErrFull) {
		m.call.unsaved = maxUnsavedWarnings // the rest are only counted
	}
	m.host.Warn("unsaved\x00"+path, fmt.Sprintf("gsh undo cannot bring back %s: %v", m.shorten(path), cause))
}

// shorten returns a path in the workspace relative to its root.
func (m *Monitor) shorten(path string) string {
	if relative, err := filepath.Rel(m.config.Workspace.Root, path); err == nil && filepath.IsLocal(relative) && !m.config.Workspace.TooWide {
		return relative
	}
	return path
}
