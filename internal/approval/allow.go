package approval

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"gsh/internal/sys/fsys"
)

// Allow grants the findings of a request ahead of time.
func (s *Store) Allow(r Request, scope Scope, by string) (entry *Entry, err error) {
	err = s.change(".json", func(all []*Entry) error {
		if entry, err = s.newEntry(r, true, nil); err != nil {
			return err
		}
		if slices.ContainsFunc(entry.Parts, func(p Part) bool { return p.Always == nil }) {
			return errors.New("no rule can spell that exactly")
		}
		same := func(e *Entry) bool {
			return e.Subject == entry.Subject && e.Scope == scope && e.inForce() &&
				(scope == Always || scope == Project && e.Project == r.Project)
		}
		if earlier := find(all, same); earlier != nil {
			entry = earlier
			return entry.makeFolders()
		}
		settings, err := s.settingsOf(entry)
		if err != nil {
			return err
		}
		return s.approve(entry, append(all, entry), settings, scope, by)
	})
	return entry, err
}

// makeFolders makes the folders that a yes opens. A sandbox can open only one
// that exists, or else the whole of its parent.
func (e *Entry) makeFolders() error {
	var dirs []string
	for _, part := range e.Parts {
		dirs = append(dirs, part.Needs.Dirs...)
	}
	return makeFolders(dirs)
}

func makeFolders(dirs []string) error {
	for _, dir := range dirs {
		if real := fsys.RealPath(dir); real != dir {
			return fmt.Errorf("%s now leads to %s, which is not what was asked for", dir, real)
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	return nil
}

// dropAnswered removes the waiting requests to which a lasting yes leaves nothing to add.
func dropAnswered(yes *Entry, all []*Entry) {
	for _, e := range all {
		reaches := e.Workspace == yes.Workspace && yes.lastsFor(Request{Session: e.Session})
		isOpen := func(part Part) bool {
			return !part.Opens || !slices.ContainsFunc(yes.Parts, func(given Part) bool { return given.opensAll(part.Needs) })
		}
		if e.State == Waiting && reaches && !slices.ContainsFunc(e.Parts, isOpen) {
			os.Remove(e.path)
		}
	}
}
