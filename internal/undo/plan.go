//go:build unix

package undo

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
)

// step takes one path back to what it held before a call.
type step struct {
	record           // what it held
	journal *os.File // where the content is
	now     state
	// edited is set when something other than the call has changed it since.
	edited bool
	// left is what the call left, unless it was killed at the time interrupted.
	left        state
	interrupted time.Time
	limit       int64
}

func (s *step) unsaved() bool { return s.kind == regular && !s.stored || s.kind == unknown }

// Planned is a path that undoing an entry would change.
type Planned struct {
	Path string
	// Removes is set for what the call created, Edited for what has changed
	// again since, and Unsaved for what cannot be brought back.
	Removes, Edited, Unsaved bool
}

// Plan tells what Restore would do.
func (Store) Plan(entry Entry) ([]Planned, error) {
	p, err := makePlan(entry, make([]byte, bufferSize))
	if err != nil {
		return nil, err
	}
	defer p.close()
	var planned []Planned
	for _, s := range p.steps {
		planned = append(planned, Planned{s.path, s.kind == absent, s.edited, s.unsaved()})
	}
	for _, m := range p.moves {
		planned = append(planned, Planned{Path: m.origin})
	}
	return planned, nil
}

// move takes back the renames of something whose content was not saved.
type move struct {
	origin, place string
	inode         uint64
}

// plan is what it takes to undo one entry.
type plan struct {
	steps    []*step // a folder comes before its content
	byPath   map[string]*step
	moves    []move
	journals []*os.File
}

func (p *plan) close() {
	for _, journal := range p.journals {
		journal.Close()
	}
}

func makePlan(entry Entry, buffer []byte) (*plan, error) {
	p := &plan{byPath: map[string]*step{}}
	for _, path := range entry.journals {
		if err := p.merge(path); err != nil {
			p.close()
			return nil, err
		}
	}
	for _, path := range slices.SortedFunc(maps.Keys(p.byPath), strings.Compare) {
		s := p.byPath[path]
		if s.now = inspect(path, s.limit, buffer); s.now.same(s.state) || untouched(s.record) {
			continue
		}
		if s.kind == special {
			if s.state = (state{}); s.now.kind == absent {
				continue
			}
		}
		if s.interrupted.IsZero() {
			s.edited = s.edited || !s.now.same(s.left)
		} else if stat, err := fsys.StatNoLinks(path); err == nil && s.now.kind != folder {
			s.edited = s.edited || time.Unix(stat.Ctim.Unix()).After(s.interrupted)
		}
		p.steps = append(p.steps, s)
	}
	// What the call made under one name and then moved has nowhere to go back to.
	p.moves = slices.DeleteFunc(p.moves, func(m move) bool {
		parent := p.byPath[filepath.Dir(m.origin)]
		stat, err := fsys.StatNoLinks(m.origin)
		return parent != nil && parent.kind == absent || err == nil && stat.Ino == m.inode
	})
	return p, nil
}

// merge adds a journal that is newer than those merged so far.
func (p *plan) merge(path string) error {
	first, last := map[string]record{}, map[string]state{}
	var limit int64
	whole := false
	file, alive, err := read(path, func(r record) {
		switch r.tag {
		case began:
			limit = r.size
		case before:
			// A journal forgets what it saved long ago, and may save it again.
			if _, known := first[r.path]; !known {
				first[r.path] = r
			}
		case moved:
			p.addMove(r)
		case after:
			last[r.path] = r.state
		case sealed:
			whole = true
		}
	})
	if err != nil {
		return err
	}
	p.journals = append(p.journals, file)
	for path, r := range first {
		left, changed := last[path]
		if whole && (!changed || left.same(r.state)) {
			continue
		}
		s := p.byPath[path]
		if s == nil {
			s = &step{record: r, journal: file}
			p.byPath[path] = s
		} else if s.interrupted.IsZero() && !s.left.same(r.state) {
			s.edited = true // between two bursts of a background job
		}
		if s.left, s.limit, s.interrupted = left, limit, (time.Time{}); !whole {
			s.interrupted = alive.Add(pulse)
		}
	}
	return nil
}

func (p *plan) addMove(r record) {
	for i, m := range p.moves {
		if m.inode == r.inode && (m.place == r.path || m.origin == r.path) {
			p.moves[i].place = r.target
			return
		}
	}
	p.moves = append(p.moves, move{r.path, r.target, r.inode})
}
