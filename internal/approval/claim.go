package approval

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"gsh/internal/decide"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// Claim returns the findings that stored approvals cover, and who gave them.
// One-time approvals are spent, by exactly one caller, and only when nothing in
// the request is left uncovered.
func (s *Store) Claim(r Request) (granted []policy.Finding, by string, err error) {
	if len(r.Findings) == 0 || s.isEmpty() {
		return nil, "", nil
	}
	err = s.change(suffix(r.Workspace), func(entries []*Entry) error {
		granted, by, err = s.claim(entries, r)
		for _, f := range granted {
			// The call started before the yes, or before its folder was made again.
			if opens(f) && slices.ContainsFunc(entries, func(e *Entry) bool { return e.Version > 1 && e.coversForLong(r, f) }) {
				granted = append(slices.Clip(granted), decide.ForLine(f.Needs))
			}
		}
		return err
	})
	return granted, by, err
}

func (s *Store) claim(entries []*Entry, r Request) (granted []policy.Finding, by string, err error) {
	var open []policy.Finding
	for _, f := range r.Findings {
		if entry := find(entries, func(e *Entry) bool { return e.coversForLong(r, f) }); entry != nil {
			granted, by = append(granted, f), entry.By
		} else {
			open = append(open, f)
		}
	}
	var uses []use
	unspent := s.unspent(entries)
	for _, f := range open {
		at := slices.IndexFunc(unspent, func(u use) bool { return u.part.covers(r, f) })
		if at < 0 {
			return granted, by, makeFoldersOf(granted)
		}
		uses, by = append(uses, unspent[at]), unspent[at].entry.By
	}
	if err := makeFoldersOf(r.Findings); err != nil {
		return nil, "", err
	}
	if err := s.spend(r, uses); err != nil {
		return nil, "", err
	}
	return r.Findings, by, nil
}

// makeFoldersOf makes again the approved folders that have been removed since the yes.
func makeFoldersOf(findings []policy.Finding) (err error) {
	for _, f := range findings {
		err = errors.Join(err, makeFolders(f.Needs.Dirs))
	}
	return err
}

// lastsFor reports whether an entry is a yes that holds, time after time, for the call behind a request.
func (e *Entry) lastsFor(r Request) bool {
	switch e.Scope {
	case Session:
		return e.Session == r.Session
	case Project:
		return !r.RulesLocked
	case Always: // the user can take it back by editing their file
		return !r.RulesLocked && e.inForce()
	}
	return false
}

func (e *Entry) coversForLong(r Request, f policy.Finding) bool {
	covers := func(p Part) bool { return !p.Repeat && p.covers(r, f) || opens(f) && p.opensAll(f.Needs) }
	return slices.ContainsFunc(e.Parts, covers) && e.lastsFor(r)
}

// use is a one-time approval.
type use struct {
	entry *Entry
	part  *Part
}

func (s *Store) unspent(entries []*Entry) (uses []use) {
	for _, entry := range entries {
		for i, part := range entry.Parts {
			repeats := part.Repeat && entry.State == Approved && s.now().Sub(entry.Answered) < onceLife
			if !part.Used && (entry.Scope == Once || repeats) {
				uses = append(uses, use{entry, &entry.Parts[i]})
			}
		}
	}
	return uses
}

func (s *Store) spend(r Request, uses []use) error {
	parts := s.spentBy(r)
	for _, u := range uses {
		again := *u.part
		again.Used, again.Repeat, u.part.Used = false, true, true
		parts = append(parts, again)
		if err := s.save(u.entry); err != nil {
			return err
		}
	}
	s.setSpent(spending{r.Command, r.Dir, parts})
	return nil
}

// spending is the one-time approvals that a call has used. If the call then
// fails for want of another yes, its repeat will need them again.
type spending struct {
	command, dir string
	parts        []Part
}

func (s *Store) setSpent(spent spending) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.spent = spent
}

func (s *Store) spentBy(r Request) []Part {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.spent.command != r.Command || s.spent.dir != r.Dir {
		return nil
	}
	return slices.Clone(s.spent.parts)
}

// LineGrant is what a one-time yes gives to the very line that asked.
type LineGrant struct {
	// Parts are the approvals that were spent, and By is who gave them.
	Parts []Part
	By    string
	// Opened goes to every command of the line.
	Opened   policy.Grant
	Commands CommandGrants
}

// An empty file marks each line that has such a yes, so that other calls pay for one stat.
const lineSuffix = ".line"

func (s *Store) lineMark(workspace, dir, command string) string {
	return filepath.Join(s.dir, digest(workspace, dir, command)+lineSuffix)
}

// ClaimLine starts a call. It spends what has been approved for one run of its line.
func (s *Store) ClaimLine(r Request) (grant LineGrant, err error) {
	s.setSpent(spending{})
	if len(r.Command) > maxText {
		return grant, nil // only its ends were stored, and shown
	}
	mark := s.lineMark(r.Workspace, r.Dir, r.Command)
	if !fsys.Exists(mark) {
		return grant, nil
	}
	grant.Commands = CommandGrants{}
	err = s.change(suffix(r.Workspace), func(entries []*Entry) error {
		os.Remove(mark)
		uses := slices.DeleteFunc(s.unspent(entries), func(u use) bool {
			return u.entry.Command != r.Command || u.entry.Dir != r.Dir || !u.part.Opens && u.part.For == ""
		})
		for _, u := range uses {
			if grant.Parts, grant.By = append(grant.Parts, *u.part), u.entry.By; u.part.Opens {
				grant.Opened = grant.Opened.With(u.part.Needs)
			} else {
				grant.Commands[u.part.For] = grant.Commands[u.part.For].With(u.part.Needs)
			}
		}
		return s.spend(r, uses)
	})
	if err != nil {
		return LineGrant{}, err
	}
	return grant, nil
}

// Spent returns what the latest call has spent, for the Resume of a process that carries it on.
func (s *Store) Spent() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.spent.parts) == 0 {
		return ""
	}
	text, _ := json.Marshal(s.spent.parts) // they were read from JSON
	return string(text)
}

// Resume takes over what another process has spent for the call behind a request.
func (s *Store) Resume(r Request, spent string) {
	var parts []Part
	if spent != "" && json.Unmarshal([]byte(spent), &parts) == nil {
		s.setSpent(spending{r.Command, r.Dir, parts})
	}
}
