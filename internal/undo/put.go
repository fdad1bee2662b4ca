//go:build unix

package undo

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// family is a file that had several names.
type family struct {
	was version
	// name, once set, is one under which it is as it should be.
	name string
}

// adoptLookalikes lets each stand for the file that it replaced, so that a hard
// link to that comes back, in this undo or in a later one.
func (r *restorer) adoptLookalikes() {
	for _, s := range r.lookalikes {
		if model, made := r.originOf(s.was.id), r.originOf(s.now.id); !model.is(made) {
			r.laterRecords().models[made] = model
			r.journal.note(rebirth(model, made))
		}
	}
}

// findOtherNames prepares for the files that had hard links. One that is still
// there is changed in place, so that names outside the workspace follow. One
// that has lost a name gets it back from another.
func (r *restorer) findOtherNames() {
	r.families, r.rewritten = map[identity]*family{}, map[identity]bool{}
	// The last name to go was no longer shared, and the others may be back already.
	wereShared := map[identity]bool{}
	for _, n := range r.places {
		if n.shared {
			wereShared[r.originOf(n.id)] = true
		}
	}
	for _, s := range r.ordered {
		if !s.writes() || len(wereShared) == 0 || !wereShared[r.originOf(s.was.id)] {
			continue
		}
		origin := r.originOf(s.was.id)
		r.families[origin] = &family{was: s.was}
		fits := s.now.size <= r.history.store.MaxFileSize && s.was.source.storage != inPlace
		if s.now.shared && origin.is(r.originOf(s.now.id)) && fits && s.discards() && unix.Access(s.path, unix.R_OK|unix.W_OK) == nil {
			r.rewritten[s.now.id] = true
		}
	}
	unnamed := len(r.families)
	consider := func(path string, found version) {
		if f := r.familyOf(&found); f != nil && f.name == "" {
			f.name, unnamed = path, unnamed-1
		}
	}
	for _, s := range r.ordered {
		if s.from != nil || s.onlyMode() {
			consider(s.path, s.was)
		}
	}
	scope := r.history.store.scope
	for i := range scope.trees {
		_ = walk(scope.trees[i].root, func(path string, found state) error {
			switch s := r.steps[path]; {
			case unnamed == 0:
				return filepath.SkipAll
			case found.kind == folder && !scope.Covers(path, true):
				return filepath.SkipDir
			case s == nil && found.kind == regular:
				consider(r.destinationOf(path), version{found, source{storage: inPlace, path: path}})
			}
			return nil
		})
	}
}

// destinationOf returns where a path will be, once the folders have been moved back.
func (r *restorer) destinationOf(path string) string {
	for above := range upward(path) {
		if s := r.steps[above]; s != nil && s.leaves != nil {
			return s.leaves.path + path[len(above):]
		}
	}
	return path
}

func (r *restorer) familyOf(v *version) *family {
	if len(r.families) == 0 || v.kind != regular {
		return nil
	} else if f := r.families[r.originOf(v.id)]; f != nil && r.sameContent(&f.was, v) {
		return f
	}
	return nil
}

// put restores a file, a link or a FIFO.
func (r *restorer) put(s *step) error {
	if s.was.source.storage == inPlace {
		s.was.source = cmp.Or(r.now[s.was.source.path].saved, s.was.source)
	}
	f := cmp.Or(r.familyOf(&s.was), &family{})
	temporary := parentOf(s.path) + "/" + r.temporary
	if err := errors.Join(r.makeParent(s.path), r.creating(s.path)); err != nil {
		return err
	}
	if r.journal.saved.Add(temporary) {
		if err := r.journal.write(&record{tag: before, path: temporary}); err != nil {
			return err
		}
	}
	handedBack := false
	err := fsys.InParentNoLinks(s.path, func(dir int, name string) (err error) {
		if r.linkTo(f.name, dir) {
			err = fsys.ChmodNoLinks(temporary, s.was.mode)
		} else if handedBack = r.handBack(s, dir); !handedBack {
			err = r.make(dir, s)
			// Older journals know the file by what it was.
			if made, _ := describe(dir, r.temporary); err == nil && made.kind == regular {
				err = r.journal.write(rebirth(s.was.id, made.id))
			}
		}
		if err == nil {
			err = unix.Renameat(dir, r.temporary, dir, name)
		}
		// A rename between two names of one file leaves both.
		_ = unix.Unlinkat(dir, r.temporary, 0)
		return err
	})
	if err != nil {
		return err
	}
	if f.name = s.path; handedBack {
		_ = unix.Unlink(s.was.source.path) // else a later write finds that it has another name
	}
	return nil
}

// rewrite restores a file in place if findOtherNames has chosen that, and reports whether it did.
func (r *restorer) rewrite(s *step) bool {
	if !r.rewritten[s.now.id] || !s.writes() || !s.discards() || s.was.source.storage == inPlace ||
		!r.originOf(s.was.id).is(r.originOf(s.now.id)) || r.overwrite(s) != nil {
		return false
	}
	if f := r.familyOf(&s.was); f != nil {
		f.name = s.path
	}
	return true
}

func (r *restorer) overwrite(s *step) error {
	file, err := fsys.OpenFileNoLinks(s.path, unix.O_WRONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = s.was.copyTo(file, r.buffer)
	if err = errors.Join(err, file.Truncate(s.was.size), unix.Fchmod(int(file.Fd()), s.was.mode)); err != nil {
		return err
	}
	return fsys.InParentNoLinks(s.path, func(dir int, name string) error { return r.date(dir, name, s.was.state) })
}

// date leaves a restored file the present time, so that build tools see the
// change, unless it is too large to be known by its sum.
func (r *restorer) date(dir int, name string, was state) error {
	if was.size <= r.history.store.MaxFileSize {
		return nil
	}
	at := unix.NsecToTimespec(was.modified)
	return unix.UtimesNanoAt(dir, name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
}

func (r *restorer) linkTo(other string, dir int) bool {
	return other != "" && fsys.InParentNoLinks(other, func(from int, name string) error { return unix.Linkat(from, name, dir, r.temporary, 0) }) == nil
}

// handBack gives a removed file itself back, when a copy would be too dear.
func (r *restorer) handBack(s *step, dir int) bool {
	store := r.history.store
	if s.was.source.storage != linked || filepath.Dir(s.was.source.path) == keptFolder(r.journal.file.Name()) {
		return false
	}
	kept := glance(s.was.source.path)
	free, _ := store.space(math.MaxInt64)
	isCheap := s.was.size <= store.MaxFileSize && r.written+s.was.size <= store.MaxSize && s.was.size < free/2 && kept.mode&0o400 != 0
	return !isCheap && kept.size == s.was.size && unix.Chmod(s.was.source.path, s.was.mode) == nil &&
		unix.Linkat(unix.AT_FDCWD, s.was.source.path, dir, r.temporary, 0) == nil
}

// make writes the step's file under the temporary name.
func (r *restorer) make(dir int, s *step) error {
	if s.was.kind == symlink {
		defer giveBack(dir, r.temporary, s.was.state)
		return unix.Symlinkat(s.was.target, dir, r.temporary)
	}
	flags := unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL
	if s.was.kind == fifo {
		if err := makeFIFO(dir, r.temporary); err != nil {
			return err
		}
		flags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOFOLLOW
	}
	fd, err := unix.Openat(dir, r.temporary, flags|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), s.path)
	_ = file.Chown(int(s.was.uid), int(s.was.gid)) // before the mode, since it clears setuid
	if r.written += s.was.size; s.was.size > bufferSize {
		_, err = s.was.copyTo(holeMaker{file}, r.buffer)
		err = errors.Join(err, file.Truncate(s.was.size))
	} else if s.was.size > 0 {
		_, err = s.was.copyTo(file, r.buffer)
	}
	return errors.Join(err, unix.Fchmod(fd, s.was.mode), file.Close(), r.date(dir, r.temporary, s.was.state))
}

// holeMaker skips over zeros, so that a sparse file comes back sparse.
type holeMaker struct{ file *os.File }

func (h holeMaker) Write(chunk []byte) (int, error) {
	if len(bytes.TrimLeft(chunk, "\x00")) > 0 {
		return h.file.Write(chunk)
	}
	_, err := h.file.Seek(int64(len(chunk)), io.SeekCurrent)
	return len(chunk), err
}
