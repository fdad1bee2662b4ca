//go:build unix

package undo

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// maxCopying bounds the renames that a journal remembers in case they become copies.
const maxCopying = 64

// Renaming records that what is at from is about to take the place of what is at to.
func (j *Journal) Renaming(from, to string, isFolder bool) *Loss {
	if isFolder {
		defer j.source.close()
	}
	j.resolveDoubts(from, to)
	j.noteGit(to)
	j.noteIndex(from, to)
	scope := j.store.scope
	leaves, arrives := scope.saves(from, isFolder), scope.saves(to, isFolder)
	// A rebuildable folder can be put back by name, if it stays among covered files.
	if isFolder && !leaves && !arrives && scope.Covers(from, false) && scope.Covers(to, false) {
		j.noteMove(&record{tag: moved, path: from, state: look(from), flags: fromBeyond | toBeyond}, to, nil)
	}
	if !leaves && !arrives {
		return nil
	}
	if arrives {
		if loss := j.saveLeaving(to, state{}, nil); loss != nil {
			return loss
		}
	}
	// This is how programs replace a file: the new one needs no way back.
	if j.watch.forget(from); !isFolder && j.saved.Has(from) {
		j.watch.touch(to, false)
		return nil
	}
	r, move := &record{tag: moved, path: from, state: glance(from)}, &doubt{}
	switch {
	case !leaves && (j.isNew(r.state) || scope.inGit(from)):
		j.noteNewTree(from, to)
		return nil
	case !leaves:
		if r.flags = fromBeyond; j.copying == nil || len(j.copying) == maxCopying {
			j.copying = map[string]string{}
		}
		j.copying[from] = to
	case !arrives:
		r.flags = toBeyond
		if loss := j.saveTree(from, func(path string) *Loss { return j.saveLeaving(path, state{}, move) }); loss != nil {
			j.cancel(move)
			return loss
		}
	case r.kind == regular && !r.shared && j.copiesCheaply(r.size):
		// With a copy, it can come back whatever happens to it under its new name.
		_, _ = j.writeCopy(&record{tag: before, path: from, state: r.state}, false)
	}
	j.noteMove(r, to, move)
	return nil
}

// noteNewTree records as new what is below a folder that the call has made elsewhere.
func (j *Journal) noteNewTree(from, to string) {
	_ = walk(from, func(path string, found state) error {
		if path = to + path[len(from):]; !j.store.scope.Covers(path, found.kind == folder) {
			return fs.SkipDir
		} else if path != to && j.saved.Add(path) {
			j.note(&record{tag: before, path: path})
		}
		return nil
	})
}

// Exchanging records that two paths are about to swap what they hold.
func (j *Journal) Exchanging(first, second string) *Loss {
	defer j.source.close()
	j.resolveDoubts(first, second)
	covers := func(path string) bool { return j.store.scope.Covers(path, glance(path).kind == folder) }
	if !covers(first) {
		first, second = second, first
	}
	if covers(second) {
		j.noteMove(&record{tag: exchanged, path: first, state: look(first)}, second, nil)
		return nil
	}
	loss := j.saveTree(first, j.Writing)
	if loss == nil {
		j.noteNewTree(second, first)
	}
	return loss
}

// noteMove writes a rename's record. What then lies at either end has to be
// saved afresh, since records go by the names of their moment.
func (j *Journal) noteMove(r *record, to string, move *doubt) bool {
	r.target = to
	if !j.note(r) {
		return false
	}
	if move == nil {
		move = &doubt{}
	}
	move.path, move.other, move.id, move.records = r.path, to, r.id, append(move.records, r.offset)
	if r.kind == folder || r.tag == exchanged {
		j.resolveAllDoubts(r.path, to)
		j.saved, j.hardLinks = Seen{}, nil
		j.watch.forgetAll()
	} else if r.shared {
		j.hardLinks = nil
	}
	if replaced := j.doubts.byPath[to]; replaced != nil && replaced.other == "" {
		move.records = append(move.records, replaced.records...)
	}
	j.saved.Remove(r.path)
	j.saved.Remove(to)
	j.renames.add(r)
	j.doubts.add(move)
	return true
}

// A doubt is a removal or a rename that was recorded, and may yet fail. It has
// failed if its file is still in place when something else is about to happen there.
type doubt struct {
	// other is a rename's destination.
	path, other string
	id          identity
	// records are the offsets of those that are void if it fails.
	records []int64
	// saves is set when path's content is on record if it succeeds.
	saves bool
}

type doubts struct {
	byPath map[string]*doubt
	// recent are those that have had no look yet.
	recent []*doubt
}

// maxRecent is how many doubts are looked into at a time.
const maxRecent = 256

func (d *doubts) add(open *doubt) {
	if d.byPath == nil {
		d.byPath = map[string]*doubt{}
	}
	if d.byPath[open.path], d.recent = open, append(d.recent, open); open.other != "" {
		d.byPath[open.other] = open
	}
}

func (d *doubts) remove(closed *doubt) {
	for _, path := range [...]string{closed.path, closed.other} {
		if d.byPath[path] == closed {
			delete(d.byPath, path)
		}
	}
}

// resolveDoubts is told of the paths that are about to change.
func (j *Journal) resolveDoubts(paths ...string) {
	if len(j.doubts.recent) >= maxRecent {
		j.confirmRecent()
	}
	for _, path := range paths {
		if len(j.doubts.byPath) == 0 {
			return
		}
		for above := range upward(path) {
			if open := j.doubts.byPath[above]; open != nil {
				j.resolve(open)
			}
		}
	}
}

// confirmRecent keeps the doubts few. It leaves those that have not succeeded, which may still be under way.
func (j *Journal) confirmRecent() {
	var gone goneFolder
	for _, open := range j.doubts.recent {
		if j.doubts.byPath[open.path] == open && (gone.held(open.path) || !glance(open.path).holds(open.id)) {
			j.confirm(open)
		}
	}
	j.doubts.recent = j.doubts.recent[:0]
}

// resolveAllDoubts resolves those below some folders, or else every one.
func (j *Journal) resolveAllDoubts(folders ...string) {
	for path, open := range j.doubts.byPath {
		if len(folders) == 0 || slices.ContainsFunc(folders, func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			j.resolve(open)
		}
	}
}

func (j *Journal) resolve(open *doubt) {
	if glance(open.path).holds(open.id) {
		j.cancel(open)
	} else {
		j.confirm(open)
	}
}

func (j *Journal) confirm(open *doubt) {
	if j.doubts.remove(open); open.saves {
		j.saved.Add(open.path)
	}
}

func (j *Journal) cancel(open *doubt) {
	j.doubts.remove(open)
	for _, offset := range open.records {
		_, _ = j.file.WriteAt([]byte{byte(void)}, offset) // replay also sees that the file has stayed
		_ = unix.Unlink(keptFile(j.file.Name(), offset))
		j.renames.cancel(open.path, offset)
		j.renames.cancel(open.other, offset)
	}
}

// renames lists, for each path at either end of one, a journal's renames in order.
type renames map[string][]rename

type rename struct {
	offset int64
	// to is empty at the end where something arrives.
	to string
}

func (m *renames) add(r *record) {
	if *m == nil {
		*m = renames{}
	}
	back := rename{offset: r.offset}
	if r.tag == exchanged {
		back.to = r.path
	}
	(*m)[r.path], (*m)[r.target] = append((*m)[r.path], rename{r.offset, r.target}), append((*m)[r.target], back)
}

func (m renames) cancel(path string, offset int64) {
	if list := m[path]; len(list) > 0 && list[len(list)-1].offset == offset {
		m[path] = list[:len(list)-1]
	}
}

// follow returns where the renames after an offset have taken a path, and
// whether any of them concerns it.
func (m renames) follow(path string, offset int64) (final string, involved bool) {
	for len(m) > 0 {
		var next rename
		var from string
		for above := range upward(path) {
			list := m[above]
			at, _ := slices.BinarySearchFunc(list, offset+1, func(r rename, offset int64) int { return cmp.Compare(r.offset, offset) })
			if at < len(list) && (from == "" || list[at].offset < next.offset) {
				next, from = list[at], above
			}
		}
		if from == "" {
			break
		}
		if involved, offset = true, next.offset; next.to != "" {
			path = next.to + path[len(from):]
		}
	}
	return path, involved
}
