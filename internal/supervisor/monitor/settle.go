//go:build unix

package monitor

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
	"gsh/policy"
)

// Held is what a call has drafted and may not write unasked.
type Held struct {
	// Subject names the changes, as in "creating .envrc".
	Subject string
	Changes []draft.Change
}

func (m *Monitor) decideOn(op gate.Op, file gate.File, by gate.Process) decide.Ruling {
	return m.host.Decide(decide.Change{Op: op, File: file, By: by, Made: m.call.made.Has})
}

func (m *Monitor) isDrafted(file gate.File, by gate.Process) bool {
	return m.decideOn(gate.Write, file, by).File.Draft
}

func (m *Monitor) mayRemove(file gate.File, by gate.Process) bool {
	return m.decideOn(gate.Remove, file, by).Verdict == policy.Allow
}

// settleFinished runs before each trapped call, since the gate does not see a
// file being closed. next is the path that the call is about, if any.
func (m *Monitor) settleFinished(caller gate.Process, next string) {
	for _, s := range slices.Clone(m.call.sketches) {
		switch {
		case s.judged || s.path == next:
		case s.scratch != nil && s.by.Holds(s.fd, s.scratch):
		case s.scratch == nil && s.by != caller && s.by.Dir() != "": // git removes a file, then makes it again
		default:
			s.judged = true
			m.settle(s)
		}
	}
}

// settle makes a sketch real if the decider allows it, and else returns its change.
func (m *Monitor) settle(s *sketch) (waiting draft.Change, waits bool) {
	state, err := s.state()
	change := draft.Change{Path: s.path, From: s.real, To: state}
	switch {
	case err != nil:
	case state.Equal(s.real):
		return change, false
	case m.host.Decide(decide.Draft{Change: change, Chain: s.chain}).Verdict != policy.Allow:
		return change, true
	default:
		s.dropPlaceholder()
		m.record(s.asTrapped(change))
		if err = draft.Apply(change); err == nil {
			m.noteStamp(s)
			if s.real = state; state.Kind == draft.Absent {
				m.call.sketches = slices.DeleteFunc(m.call.sketches, func(other *sketch) bool { return other == s })
			}
			return change, false
		}
	}
	m.host.Warn(fmt.Sprint("draft\x00", m.config.Call, s.path), fmt.Sprintf("%s is protected, and was not written: %v", m.shorten(s.path), err))
	return change, false
}

// noteStamp remembers that git may know a file by its scratch copy's times and inode.
func (m *Monitor) noteStamp(s *sketch) {
	var scratch unix.Stat_t
	real, err := fsys.StatNoLinks(s.path)
	if err != nil || s.scratch == nil || unix.Fstat(int(s.scratch.Fd()), &scratch) != nil {
		return
	}
	if m.call.stamps == nil {
		m.call.stamps = map[git.Stamp]git.Stamp{}
	}
	m.call.stamps[git.StampOf(&scratch)] = git.StampOf(&real)
}

// restampIndex corrects those in an index that git is about to put in place.
func (m *Monitor) restampIndex(change gate.Change) {
	if len(m.call.stamps) > 0 && strings.HasSuffix(change.From.Path, "/index.lock") && m.config.Workspace.Contains(change.From.Path) {
		_ = git.Restamp(change.From.Path, m.call.stamps) // git's next command would read the files again
	}
}

// asTrapped describes a change as the gate would have seen it.
func (s *sketch) asTrapped(change draft.Change) gate.Change {
	trapped := gate.Change{Process: s.by, Op: gate.Truncate, File: gate.File{Path: s.path, Kind: kindAt(s.path)}}
	switch {
	case change.To.Kind == draft.Absent:
		trapped.Op = gate.Remove
	case change.From.Kind == draft.Absent:
		trapped.Op = gate.Create
	}
	return trapped
}

// holdSettings keeps what git config may not set, and lets git believe that it has.
func (m *Monitor) holdSettings(change gate.Change, settings []git.Setting) (done bool) {
	if m.call.ended || draft.Remove(change.From.Path, draft.File) != nil {
		return false
	}
	c := m.call
	at := slices.IndexFunc(c.settings, func(held draft.Change) bool { return held.Path == change.Path })
	if at < 0 {
		at, c.settings = len(c.settings), append(c.settings, draft.Change{Path: change.Path})
	}
	for _, setting := range settings {
		replaced := func(old git.Setting) bool { return old == setting || old.Key == setting.Key && !setting.Add }
		c.settings[at].Settings = append(slices.DeleteFunc(c.settings[at].Settings, replaced), setting)
	}
	return true
}

// TakeHeld ends a call's drafts. It makes the changes that need no question,
// and returns the others.
func (m *Monitor) TakeHeld() (held Held) {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := m.call
	for _, s := range slices.Clone(c.sketches) {
		if s.real.Kind == draft.Folder {
			held.Changes = append(held.Changes, draft.Change{Path: s.path, From: s.real})
		} else if change, waits := m.settle(s); waits {
			held.Changes = append(held.Changes, change)
		}
		s.closeScratch()
		s.dropPlaceholder()
	}
	held.Changes = append(held.Changes, c.settings...)
	slices.SortFunc(held.Changes, inOrder)
	for _, folder := range slices.Backward(c.folders) {
		if slices.ContainsFunc(held.Changes, func(change draft.Change) bool { return fsys.Within(change.Path, folder) }) {
			_ = draft.Remove(folder, draft.Folder) // it stays if it holds anything else
		}
	}
	c.sketches, c.settings, c.folders, c.ended = nil, nil, nil, true
	var subject Block
	for _, change := range held.Changes {
		name := m.shorten(change.Path)
		if len(change.Settings) > 0 {
			name = change.Settings[0].Key + " in " + name
		}
		subject.add(change.Verb(), name)
		finding := decide.QuestionOn(change.Path, nil)
		c.log.addBlocked(gate.Write, finding)
	}
	held.Subject = subject.Subject()
	return held
}

// noteCommit records a commit that a program has made itself, in any repository,
// so that what it holds is never taken for the user's.
func (m *Monitor) noteCommit(change gate.Change) {
	id := git.LooseObject(change.Path)
	if id == "" || change.Op == gate.Remove || change.Op == gate.Chmod || git.LooseObject(change.From.Path) == id {
		return
	}
	if change.From.Path != "" {
		const enough = 512 // for the tables that a compressed stream starts with
		if start, _ := fsys.ReadNoLinks(change.From.Path, enough); len(start) > 0 && !git.IsCommit(start) {
			return
		}
	}
	chain := change.Process.Chain()
	runs := func(args []string, commands string) bool {
		words := git.ReadCommandLine(args[1:]).Words
		return git.IsProgram(args[0]) && len(words) > 0 && lists.In(words[0], commands)
	}
	imports := slices.ContainsFunc(chain, func(args []string) bool { return runs(args, "fast-import") })
	if len(chain) > 0 && runs(chain[len(chain)-1], "unpack-objects pack-objects clone") && !imports {
		return
	}
	if err := m.origins.NoteCommit(id); err != nil {
		m.host.Warn("origins", fmt.Sprintf("cannot record which commits are this session's: %v", err))
	}
}
