//go:build unix

package monitor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"gsh/internal/decide"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/undo"
	"gsh/policy"
)

const maxUnsavedWarnings = 3

// proceed lets an allowed change go ahead once its files are saved. If one
// cannot be, the change waits for a person's yes.
func (m *Monitor) proceed(change gate.Change) gate.Reply {
	if m.record(change) {
		return gate.Proceed()
	}
	change.Info = fsys.Info{} // the file may change while the person thinks
	return gate.Later(func() gate.Reply {
		if m.withConsent(func() bool { return m.record(change) }) {
			return gate.Proceed()
		}
		return gate.Refuse()
	})
}

// withConsent repeats save, under the lock, for as long as it fails and the
// person agrees to what it would lose.
func (m *Monitor) withConsent(save func() bool) bool {
	for {
		m.mu.Lock()
		saved, question := save(), m.call.question
		m.mu.Unlock()
		if saved || !m.host.Permit(question) {
			return saved
		}
	}
}

// accept is the journal's question: may a file go although it cannot be saved?
func (m *Monitor) accept(loss *undo.Loss) bool {
	c := m.call
	if c.made.Has(loss.Path) && !loss.Old {
		return true
	}
	c.question = m.host.Decide(decide.Loss{Loss: *loss, Command: c.command})
	if c.question.Verdict != policy.Allow {
		return false
	}
	if c.unsaved++; c.unsaved <= maxUnsavedWarnings {
		m.host.Warn("unsaved\x00"+c.id+loss.Path, fmt.Sprintf("gsh undo cannot bring back %s: %v", m.shorten(loss.Path), loss.Cause))
	}
	return true
}

// record saves and logs what a change is about to touch, and reports whether it may go ahead.
func (m *Monitor) record(change gate.Change) bool {
	c := m.call
	isFolder := change.Op == gate.Mkdir || change.Kind == gate.Directory || change.From.Kind == gate.Directory
	if c.journal != nil && save(c.journal, change, isFolder) != nil {
		return false
	}
	from := change.From.Path
	isOwn := from == "" || c.made.Has(from)
	isNew := change.Kind == gate.Missing && isOwn
	if !isOwn {
		c.made.Remove(change.Path)
	} else if isNew && m.config.Workspace.Contains(change.Path) {
		c.made.Add(change.Path)
	}
	covered := c.scope.Covers(change.Path, isFolder)
	first := (covered || sensitive.IsEnvFile(filepath.Base(change.Path))) && c.changed.Add(change.Path)
	if change.Op == gate.Mkdir && isNew && (first || filepath.Dir(change.Path) == m.config.Workspace.CommonDir+"/worktrees") {
		m.host.Changing(Change{Path: change.Path, Created: true, Folder: true})
	}
	process := change.Process
	if first && !isFolder {
		lost := change.Kind != gate.Missing && change.Op != gate.Write && change.Op != gate.Chmod
		m.host.Changing(Change{Process: process, Writer: m.programOf(process), Path: change.Path, Created: isNew, Lost: lost})
	}
	leaves := change.Op.MovesAway() && c.scope.Covers(from, isFolder)
	if leaves && c.changed.Add(from) && !isFolder {
		m.host.Changing(Change{Process: process, Writer: m.programOf(process), Path: from})
	}
	if leaves && !isOwn {
		m.host.Moving(from, change.Path)
	}
	if covered || leaves || first {
		c.log.add(change, first)
	} else {
		c.log.count(m.summaryRoot(change.Path))
	}
	if first || leaves || c.ended && c.timer == nil && c.journal != nil && c.journal.IsOpen() {
		m.flushWhenQuiet()
	}
	return true
}

func (m *Monitor) programOf(process gate.Process) func() string {
	if m.lastWriter != process {
		m.lastWriter, m.lastProgram = process, sync.OnceValue(process.Program)
	}
	return m.lastProgram
}

func save(journal *undo.Journal, change gate.Change, isFolder bool) *undo.Loss {
	switch change.Op {
	case gate.Create, gate.Mkdir:
		journal.Creating(change.Path, isFolder)
	case gate.Link:
		journal.Linking(change.From.Path, change.Path)
	case gate.Chmod:
		journal.Chmodding(change.Path, isFolder)
	case gate.Remove:
		return journal.Removing(change.Path, isFolder, change.Info)
	case gate.Rename:
		return journal.Renaming(change.From.Path, change.Path, change.From.Kind == gate.Directory)
	case gate.Exchange:
		return journal.Exchanging(change.From.Path, change.Path)
	default:
		if change.Op == gate.Write && change.Flags&syscall.O_APPEND != 0 {
			return journal.Appending(change.Path)
		} else if change.Op == gate.Truncate && change.Flags&syscall.O_TRUNC != 0 {
			return journal.Emptying(change.Path)
		}
		return journal.Writing(change.Path)
	}
	return nil
}

// notePush records a git push, so that an undo can say that it stays.
func (m *Monitor) notePush(program policy.Process) {
	if filepath.Base(program.Path) != "git" {
		return
	}
	words := git.ReadCommandLine(program.Args[1:]).Words
	isRehearsal := func(word string) bool { return slices.Contains([]string{"-n", "--dry-run", "-h", "--help"}, word) }
	if len(words) == 0 || words[0] != "push" || slices.ContainsFunc(words, isRehearsal) || !m.config.Workspace.Contains(program.Dir) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.call.journal != nil {
		m.call.journal.Irreversible("git " + strings.Join(words, " "))
		m.flushWhenQuiet()
	}
}

func (m *Monitor) newJournal(store undo.Store, c *call) *undo.Journal {
	store.OnFullDisk = func(evicted undo.Eviction) { m.host.Warn("undo-full-disk", evicted.String()) }
	journal := store.Begin(undo.Call{ID: c.id, Session: m.config.Session, Command: c.command, Started: m.config.Started})
	journal.Accept, journal.AlwaysSaves = m.accept, m.config.Resident
	journal.Failed = func(err error) {
		m.host.Warn("undo-failed\x00"+c.id, fmt.Sprintf("gsh undo will miss some of this call's changes: %v", err))
	}
	return journal
}

// seal ends the call's journal, and says what the person would want to know of it.
func (m *Monitor) seal() {
	c := m.call
	if c.journal == nil {
		return
	}
	sealed, err := c.journal.Seal()
	if err != nil {
		m.host.Warn("undo-seal", fmt.Sprintf("gsh undo may mistake this call's changes for later edits: %v", err))
	}
	if sealed.Files > 0 {
		undo.SweepGone(m.config.User, m.config.Undo.MaxAge, false)
	}
	if sealed.Evicted.Calls > 0 {
		m.host.Warn("undo-evicted\x00"+c.id, sealed.Evicted.String())
	}
	if sealed.Held > m.config.Undo.MaxSize {
		m.host.Warn("undo-held\x00"+c.id, fmt.Sprintf(
			"the %d MB that this call removed still take up room, so that it can be undone; the user can free them with `gsh undo %s --forget`", sealed.Held>>20, c.id))
	}
	if more := c.unsaved - maxUnsavedWarnings; more > 0 {
		m.host.Warn(fmt.Sprint("unsaved", time.Now()), fmt.Sprintf("gsh undo cannot bring back %d more files", more))
		c.unsaved = maxUnsavedWarnings
	}
}

// summaryRoot returns the folder under which the log counts a change that it
// does not list, or "" for a temporary file.
func (m *Monitor) summaryRoot(path string) string {
	if ws := m.config.Workspace; fsys.Within(path, ws.CommonDir) {
		return ws.CommonDir
	} else if ws.Contains(path) {
		return m.call.scope.Skipped(path)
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
