//go:build unix

package undo

import (
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// A journal copies the first fewFiles removed files of up to smallFile bytes, which
// spares most calls a folder of their own. Beyond that, links are quicker.
const smallFile, fewFiles = 32 << 10, 64

// The limits that keep a file from being saved.
var (
	ErrTooLarge = errors.New("it is larger than undo.max_file_size")
	ErrFull     = errors.New("this call has filled undo.max_size")
	ErrDiskFull = errors.New("the disk has no room for a copy")
)

// Loss is a file whose content cannot be saved.
type Loss struct {
	Path  string
	Size  int64
	Cause error
	// InPlace is set when the file is opened for writing, and not removed or replaced.
	InPlace bool
	// Old is set when the file is known to be older than the call, whatever the call has done with its name.
	Old bool
}

// Creating records that nothing is at path, where something is about to be made.
func (j *Journal) Creating(path string, isFolder bool) {
	if removal := j.doubts.byPath[path]; removal != nil && removal.path == path {
		j.confirm(removal)
	}
	j.resolveDoubts(path)
	if j.noteGit(path); !j.store.scope.saves(path, isFolder) {
		return
	}
	if j.saved.Add(path) {
		j.note(&record{tag: before, path: path})
	}
	if !isFolder {
		j.watch.touch(path, false)
		j.store.scope.noteMarker(path)
	}
}

// Writing saves what is at path, which is about to be changed in place.
func (j *Journal) Writing(path string) *Loss { return j.writing(path, false) }

// Appending is Writing for a file that can only grow, and so is never lost.
func (j *Journal) Appending(path string) *Loss { return j.writing(path, true) }

func (j *Journal) writing(path string, onlyGrows bool) *Loss {
	j.resolveDoubts(path)
	if j.noteGit(path); !j.store.scope.saves(path, false) {
		return nil
	} else if j.saved.Has(path) {
		j.watch.touch(path, false)
		return nil
	}
	found := glance(path)
	for _, name := range j.namesOf(path, found) {
		if j.saved.Has(name) {
			continue
		}
		r := &record{tag: before, path: name, state: found}
		hadWriter, err := j.writeCopy(r, true)
		if err != nil && onlyGrows && found.kind == regular {
			j.noteGrowth(r)
			continue
		} else if loss := j.settle(r, err, true); loss != nil {
			return loss
		}
		if found.kind == regular && !found.shared {
			j.watch.touch(name, hadWriter)
		}
	}
	return nil
}

func (j *Journal) noteGrowth(r *record) {
	whole := version{r.state, source{storage: inPlace, path: r.path}}
	sum, _ := whole.sumOfEnd(r.size, make([]byte, endSize)) // a wrong one makes undo say that it was not saved
	r.tag, r.storage, r.sum, r.summed = grown, nowhere, sum, false
	j.note(r)
}

// namesOf returns path with the file's other names, under which it changes too.
func (j *Journal) namesOf(path string, found state) []string {
	names := []string{path}
	if !found.shared || j.isNew(found) {
		return names
	}
	if j.hardLinks == nil {
		j.hardLinks = j.store.scope.hardLinks()
	}
	for _, name := range j.hardLinks[found.id.inode] {
		if name != path && glance(name).holds(found.id) {
			names = append(names, name)
		}
	}
	return names
}

// isNew reports whether a file was born since the call began, and is in none of its sealed journals.
func (j *Journal) isNew(found state) bool { return j.seals == 0 && j.bornSinceStart(found) }

func (j *Journal) bornSinceStart(found state) bool {
	const tick = 4e6 // files get their times from a clock that can lag by this much
	return found.id.born > j.call.Started.UnixNano()-tick
}

// Chmodding records the mode of what is at path.
func (j *Journal) Chmodding(path string, isFolder bool) {
	j.resolveDoubts(path)
	if j.saved.Has(path) || !j.store.scope.saves(path, isFolder) {
		return
	}
	found := glance(path)
	for _, name := range j.namesOf(path, found) {
		j.note(&record{tag: chmodded, path: name, state: found})
	}
}

// ChmoddingTree is Chmodding for path and everything below it. It loses nothing.
func (j *Journal) ChmoddingTree(path string) *Loss {
	return j.saveTree(path, func(path string) *Loss {
		j.Chmodding(path, false)
		return nil
	})
}

// Linking records that a file is about to get another name, under which it can
// then be changed.
func (j *Journal) Linking(from, to string) {
	isSaved := j.saved.Has(from) || from == ""
	j.Creating(to, false)
	j.watch.forget(from)
	if j.watch.forget(to); !isSaved {
		j.saved.Remove(to)
		j.hardLinks = nil
	}
}

// Removing saves what is at path, which is about to be removed.
// seen spares a look at it, if the caller has only just had one.
func (j *Journal) Removing(path string, isFolder bool, seen fsys.Info) *Loss {
	if isFolder {
		defer j.source.close()
	}
	j.resolveDoubts(path)
	if j.noteGit(path); j.store.scope.saves(path, isFolder) || j.isWorktreeRecord(path) {
		return j.saveLeaving(path, stateOf(seen), nil)
	}
	if to, copied := j.copying[path]; copied && glance(to).kind != absent {
		delete(j.copying, path)
		j.noteMove(&record{tag: moved, path: path, state: look(path), flags: fromBeyond}, to, nil)
	}
	return nil
}

// RemovingTree is Removing for path and everything below it.
func (j *Journal) RemovingTree(path string) *Loss {
	j.resolveDoubts(path)
	return j.saveTree(path, func(path string) *Loss { return j.saveLeaving(path, state{}, nil) })
}

func (j *Journal) saveTree(path string, save func(path string) *Loss) (loss *Loss) {
	_ = walk(path, func(path string, found state) error {
		if !j.store.scope.Covers(path, found.kind == folder) {
			return fs.SkipDir
		} else if loss = save(path); loss != nil {
			return fs.SkipAll
		}
		return nil
	})
	return loss
}

// Copying records as new what a copy of the tree at from would add at to, and
// saves what it would overwrite.
func (j *Journal) Copying(from, to string) (loss *Loss) {
	_ = walk(from, func(path string, found state) error {
		path = filepath.Join(to, strings.TrimPrefix(path, from))
		if !j.store.scope.Covers(path, found.kind == folder) {
			return fs.SkipDir
		} else if loss = j.Writing(path); loss != nil {
			return fs.SkipAll
		}
		return nil
	})
	return loss
}

// saveLeaving saves a file that is about to lose its name. If it goes with a
// rename, it lives on where changes are not seen, and move is that rename's doubt.
func (j *Journal) saveLeaving(path string, seen state, move *doubt) *Loss {
	if j.watch.forget(path); j.saved.Has(path) {
		return nil
	}
	r := &record{tag: before, path: path, state: seen}
	if seen.kind != regular {
		r.state = glance(path)
	}
	err := j.keep(r, move != nil)
	switch {
	case err != nil || r.storage != linked:
		return j.settle(r, err, false)
	case move != nil:
		move.records = append(move.records, r.offset)
	default:
		j.doubts.add(&doubt{path: path, id: r.id, records: []int64{r.offset}, saves: true})
	}
	return nil
}

func (j *Journal) copiesCheaply(size int64) bool {
	return size == 0 || size <= smallFile && j.copies < fewFiles && j.copied+size <= j.store.MaxSize/16
}

// keep writes the record of a file that is about to go, with its content. A
// link costs nothing, but changes with the file, so one that can still be
// reached or written is copied if it fits.
func (j *Journal) keep(r *record, livesOn bool) error {
	if r.kind != regular {
		return j.write(r)
	}
	// Most renames out of the workspace fail, and mv then removes the file. Those must not fill the store.
	livesOn = livesOn && j.copied+r.size <= j.store.MaxSize/16
	linkFirst := !j.copiesCheaply(r.size) && !livesOn && !r.shared && (r.size <= smallFile || !isBeingWritten(r.path))
	if r.shared {
		if j.wereShared == nil {
			j.wereShared = map[identity]bool{}
		}
		j.wereShared[r.id] = true
	}
	if r.shared = r.shared || j.wereShared[r.id]; linkFirst && j.writeLinked(r) == nil {
		return nil
	}
	_, err := j.writeCopy(r, false)
	if err != nil && !linkFirst && j.writeLinked(r) == nil {
		return nil
	}
	return err
}

// writeCopy writes a record with a copy of its file. If asked, it also reports
// whether some process has that open for writing.
func (j *Journal) writeCopy(r *record, findWriter bool) (hadWriter bool, err error) {
	if r.kind != regular {
		return false, j.write(r)
	}
	fd, err := openToRead(r.path)
	if fsys.IsAbsent(err) {
		r.state = state{}
		return false, j.write(r)
	} else if err != nil {
		return false, err
	}
	defer unix.Close(fd)
	hadWriter = findWriter && hasWriter(fd)
	if r.size > bufferSize && !j.noClones {
		if j.noClones = j.writeCloned(r, fd) != nil; !j.noClones {
			return hadWriter, nil
		}
	}
	switch {
	case r.size > j.store.MaxFileSize:
		return hadWriter, ErrTooLarge
	case j.copied+r.size > j.store.MaxSize:
		return hadWriter, ErrFull
	}
	if err = j.writeWithContent(r, fd); errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		// Another process has just cut it short.
		if r.state = glance(r.path); r.kind == regular {
			err = j.writeWithContent(r, fd)
		}
	}
	return hadWriter, err
}

// settle ends an attempt to save a record's file.
func (j *Journal) settle(r *record, failure error, inPlace bool) *Loss {
	switch {
	case failure == nil:
	case r.kind != regular || r.size == 0 || j.store.scope.inGit(r.path):
		j.report(failure)
	default:
		if loss := (&Loss{r.path, r.size, failure, inPlace, r.id.born != 0 && !j.bornSinceStart(r.state)}); j.Accept == nil || !j.Accept(loss) {
			return loss
		}
		r.storage, r.summed = nowhere, false
		j.note(r)
	}
	j.saved.Add(r.path)
	return nil
}
