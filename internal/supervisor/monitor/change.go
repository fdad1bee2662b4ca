//go:build unix

package monitor

import (
	"errors"
	"fmt"
	"path/filepath"

	"gsh/internal/kernel/gate"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/undo"
	"gsh/sandbox"
)

const maxUnsavedWarnings = 3

func (h handler) Change(change gate.Change) gate.Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if reply, decided := h.guard(change); decided {
		return reply
	}
	if !h.throwaway {
		h.record(change)
	}
	return gate.Proceed()
}

// guard decides on a change that must not go ahead as it is, or that the
// sandbox will stop.
func (m *Monitor) guard(change gate.Change) (reply gate.Reply, decided bool) {
	confined := m.config.Profile.Backend != sandbox.Off
	if confined && m.isGitConfigUpdate(change) {
		return m.updateGitConfig(change), true
	}
	files := []gate.File{change.File}
	if movesAway(change.Op) {
		files = append(files, change.From)
	}
	for _, file := range files {
		access := m.config.Profile.Access(file.Path)
		switch {
		case access == sandbox.Writable && confined && m.becomesProtected(change, file), access == sandbox.Protected && !m.mayGo(change, file):
			m.block(protected, change.Process, change.Op, file.Path)
			return gate.Refuse(), true
		case access == sandbox.Hidden && m.config.Workspace.Contains(file.Path):
			m.block(secret, change.Process, change.Op, file.Path)
			return gate.Refuse(), true
		case access == sandbox.Hidden || access == sandbox.ReadOnly:
			// The sandbox's own error is the clearer one, and it has the last word.
			m.noteOutside(change, file, access)
			return gate.Proceed(), true
		case m.damagesRepository(change, file):
			m.block(repository, change.Process, change.Op, file.Path)
			return gate.Refuse(), true
		}
	}
	if original := m.copiedStandIn(change); original != "" {
		m.block(standIn, change.Process, change.Op, original)
		return gate.Refuse(), true
	}
	return gate.Proceed(), false
}

func movesAway(op gate.Op) bool { return op == gate.Rename || op == gate.Exchange }

// mayGo reports whether a change only removes a path that the profile guards
// but lets go with its folder, as in git worktree remove.
func (m *Monitor) mayGo(change gate.Change, file gate.File) bool {
	enforced := m.config.Profile
	enforced.Guarded = nil
	return change.Op == gate.Remove && enforced.Access(file.Path) == sandbox.Writable && !m.damagesRepository(change, file)
}

// becomesProtected catches what no entry of the profile names: a folder or a
// link that takes the place of a protected path's parent, and the hooks and
// config of a submodule that is new.
func (m *Monitor) becomesProtected(change gate.Change, file gate.File) bool {
	if m.isNewGitProgram(change, file) {
		return true
	}
	if !movesAway(change.Op) && change.Op != gate.Create && change.Op != gate.Link {
		return false
	}
	for _, paths := range [...][]string{m.config.Profile.Protected, m.config.Profile.Guarded} {
		for _, path := range paths {
			if len(path) > len(file.Path) && fsys.Within(path, file.Path) && m.config.Workspace.Contains(file.Path) {
				return !isGit(change.Process.Program())
			}
		}
	}
	return false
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
	if first && isNew && change.Op == gate.Mkdir {
		m.host.Changing(Change{Path: change.Path, Created: true, Folder: true})
	}
	if first && !isFolder {
		lost := change.Kind != gate.Missing && change.Op != gate.Write && change.Op != gate.Chmod
		m.host.Changing(Change{Process: change.Process, Path: change.Path, Created: isNew, Lost: lost})
	}
	leaves := movesAway(change.Op) && c.scope.Covers(change.From.Path, isFolder)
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
