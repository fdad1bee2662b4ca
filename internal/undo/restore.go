//go:build unix

package undo

import (
	"crypto/rand"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

var errInTheWay = errors.New("a file or a symbolic link stands in place of one of its folders")

// restorer carries out a plan. It records each change before it makes it, as a call's journal does.
type restorer struct {
	*plan
	Result
	ordered []*step
	journal *Journal
	// opened holds the modes to give folders at the end. Until then their owner may write them.
	opened map[string]uint32
	// families has the files with hard links, by their origin.
	families map[identity]*family
	// rewritten are the files that are changed in place, under all their names.
	rewritten map[identity]bool
	gitDone   []gitStep
	// hopeless counts the failures that were known beforehand.
	hopeless  int
	outOfRoom bool
	// written counts the bytes that have been copied back.
	written int64
	// temporary is the name under which a file is made, in its own folder.
	temporary string
}

// keep saves what a step will discard.
func (r *restorer) keep(s *step) error {
	if !s.discards() {
		return nil
	}
	if s.now.kind == folder {
		r.unlock(s.path)
	}
	j, saved := r.journal, &record{tag: before, path: s.path, state: s.now.state}
	var err error
	if r.rewritten[s.now.id] && s.now.kind == regular {
		_, err = j.writeCopy(saved, false)
	} else {
		err = j.keep(saved, false)
	}
	if errors.Is(err, ErrTooLarge) || errors.Is(err, ErrFull) {
		// The bounds are for what calls cost. Here the choice is between a copy and no undo.
		var fd int
		if fd, err = openToRead(s.path); err == nil {
			err = j.writeWithContent(saved, fd)
			unix.Close(fd)
		}
	}
	if err != nil {
		return err
	}
	j.saved.Add(s.path)
	// What is made from this file is made from the saved one, since it will be gone by then.
	s.now.saved = saved.versionIn(j.file.Name()).source
	return nil
}

func (r *restorer) note(s *step, err error) {
	line, worthSaying := s.planned()
	switch {
	case errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR):
		err = errInTheWay
		fallthrough
	case err != nil:
		line.Obstacle, r.outOfRoom = err, r.outOfRoom || isDiskFull(err)
		r.Failed = append(r.Failed, line)
	case worthSaying:
		r.Done = append(r.Done, line)
	}
}

func (r *restorer) run() {
	for _, s := range r.ordered {
		r.unlock(parentOf(s.path))
		// A file that replaces another does so in one move.
		if s.discards() && s.now.kind != folder && (s.was.kind == absent || s.was.kind == folder || s.from != nil) {
			r.remove(s)
		}
	}
	waiting := r.moveOut()
	for _, s := range slices.Backward(r.ordered) {
		if s.discards() && s.now.kind == folder {
			r.remove(s)
		}
	}
	for _, s := range r.ordered {
		switch place, waits := waiting[s]; {
		case waits:
			r.note(s, r.moveIn(s, place))
		case s.from != nil, s.was.kind == absent:
		case s.was.kind == folder:
			r.note(s, r.makeFolder(s.path))
		case s.onlyMode():
			r.note(s, r.chmod(s.path, s.was.mode))
		}
	}
	// A hard link is made to a name that is in place: one that was moved back above, or is rewritten here.
	rewritten := map[*step]bool{}
	for _, s := range r.ordered {
		if r.rewrite(s) {
			rewritten[s] = true
		}
	}
	for _, s := range r.ordered {
		if rewritten[s] {
			r.note(s, nil)
		} else if s.from == nil && s.was.kind != absent && s.was.kind != folder && !s.onlyMode() {
			r.note(s, r.put(s))
		}
	}
	r.relock()
	r.restoreGit()
}

func (r *restorer) remove(s *step) {
	flags := 0
	if s.now.kind == folder {
		flags = unix.AT_REMOVEDIR
	}
	err := fsys.InParentNoLinks(s.path, func(dir int, name string) error { return unix.Unlinkat(dir, name, flags) })
	if err == nil {
		delete(r.opened, s.path)
	}
	switch isNotEmpty := errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST); {
	case s.was.kind != absent: // what takes its place will say
	case isNotEmpty:
		r.Left = append(r.Left, Planned{Action: Remove, Path: s.path, Obstacle: errNotEmpty})
	default:
		r.note(s, err)
	}
}

// moveOut moves things back. What finds its place taken waits under another name, which it returns.
func (r *restorer) moveOut() (waiting map[*step]string) {
	waiting = map[*step]string{}
	for _, s := range r.ordered {
		if s.from == nil {
			continue
		}
		if r.unlock(parentOf(s.from.path)); r.isFree(s.path) {
			r.note(s, r.moveIn(s, s.from.path))
			continue
		}
		dir := parentOf(s.from.path)
		for r.steps[dir] != nil && r.steps[dir].discards() {
			dir = parentOf(dir)
		}
		place := dir + "/" + temporaryName()
		r.unlock(dir)
		if err := r.rename(s.from.path, place); err != nil {
			r.note(s, err)
		} else {
			waiting[s] = place
		}
	}
	return waiting
}

const temporaryPrefix = ".gsh-undo-"

func temporaryName() string { return temporaryPrefix + rand.Text()[:8] }

// isFree reports whether nothing is at path, or in the place of a folder above it.
func (r *restorer) isFree(path string) bool {
	for above := range upward(parentOf(path)) {
		if s := r.steps[above]; s != nil && s.leaves != nil {
			return false
		}
	}
	return look(path).kind == absent
}

func (r *restorer) moveIn(s *step, place string) error {
	err := r.makeParent(s.path)
	if err == nil && look(s.path).kind != absent {
		err = unix.EEXIST
	}
	if err == nil {
		err = r.rename(place, s.path)
	}
	if err != nil {
		if place != s.from.path && look(s.from.path).kind == absent {
			_ = r.rename(place, s.from.path) // else the next undo finds it
		}
		return err
	}
	if s.was.mode != s.from.mode {
		return r.chmod(s.path, s.was.mode)
	}
	return nil
}

func (r *restorer) rename(from, to string) error {
	j := r.journal
	j.resolveDoubts(from, to)
	found := look(from)
	if found.kind == folder {
		// Its entry for ".." has to be written.
		r.unlock(from)
	}
	var failure error
	j.Failed = func(err error) { failure = err }
	if !j.noteMove(&record{tag: moved, path: from, state: found}, to, nil) {
		return failure
	}
	err := fsys.InParentNoLinks(from, func(fromDir int, fromName string) error {
		return fsys.InParentNoLinks(to, func(toDir int, toName string) error { return unix.Renameat(fromDir, fromName, toDir, toName) })
	})
	if mode, isOpened := r.opened[from]; isOpened && err == nil {
		r.opened[to] = mode
		delete(r.opened, from)
	}
	j.resolveAllDoubts()
	return err
}

// creating records that nothing is at path.
func (r *restorer) creating(path string) error {
	if r.journal.saved.Has(path) || look(path).kind != absent {
		return nil
	}
	return r.journal.write(&record{tag: before, path: path})
}

func (r *restorer) makeParent(path string) error {
	if parent := parentOf(path); glance(parent).kind == absent {
		return r.makeFolder(parent)
	}
	return nil
}

// makeFolder gives the folder the mode and owner that it had, where that is known.
func (r *restorer) makeFolder(path string) error {
	s := r.steps[path]
	isKnown := s != nil && s.was.kind == folder
	if found := look(path); found.kind != folder {
		if err := errors.Join(r.makeParent(path), r.creating(path)); err != nil {
			return err
		}
		r.unlock(parentOf(path))
		err := fsys.InParentNoLinks(path, func(dir int, name string) error {
			if !isKnown {
				return unix.Mkdirat(dir, name, 0o777)
			}
			defer giveBack(dir, name, s.was.state)
			return unix.Mkdirat(dir, name, 0o700)
		})
		if err != nil {
			return err
		}
	} else if _, isOpened := r.opened[path]; !isOpened {
		if err := r.journal.write(&record{tag: chmodded, path: path, state: found}); err != nil {
			return err
		}
		r.unlock(path)
	}
	if isKnown {
		r.opened[path] = s.was.mode
	}
	return nil
}

// giveBack restores the owner, which only root can do for another user's file.
func giveBack(dir int, name string, as state) {
	_ = unix.Fchownat(dir, name, int(as.uid), int(as.gid), unix.AT_SYMLINK_NOFOLLOW)
}

func (r *restorer) chmod(path string, mode uint32) error {
	if _, isOpened := r.opened[path]; isOpened {
		r.opened[path] = mode
		return nil
	}
	// Under another name it may have its old mode already.
	found := look(path)
	if s := r.steps[path]; s != nil && s.onlyMode() {
		found = s.now.state
	}
	if err := r.journal.write(&record{tag: chmodded, path: path, state: found}); err != nil {
		return err
	}
	return fsys.ChmodNoLinks(path, mode)
}

// unlock lets a folder's owner write it, until relock.
func (r *restorer) unlock(path string) bool {
	if _, done := r.opened[path]; done {
		return false
	}
	found, err := describe(unix.AT_FDCWD, path)
	if err != nil || found.kind != folder || found.mode&0o700 == 0o700 {
		return false
	}
	if r.journal.IsOpen() {
		r.journal.note(&record{tag: chmodded, path: path, state: found})
	}
	if fsys.ChmodNoLinks(path, found.mode|0o700) != nil {
		return false
	}
	r.opened[path] = found.mode
	return true
}

// unlockUnknown opens the folders that hide a part of the plan, and reports whether there were any.
func (r *restorer) unlockUnknown() (found bool) {
	for path, now := range r.now {
		found = now.kind == unknown && r.unlock(parentOf(path)) || found
	}
	if found {
		return true
	}
	for path, mode := range r.opened {
		// The plan goes by the mode that the folder had.
		if now := r.now[path]; now != nil && now.node != nil {
			if now.node.version == now.version {
				now.node.mode = mode
			}
			now.mode, now.node.edited = mode, nil
		}
	}
	return false
}

func (r *restorer) relock() {
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(r.opened))) {
		if look(path).kind != folder {
			continue
		}
		if err := fsys.ChmodNoLinks(path, r.opened[path]); err != nil {
			r.Failed = append(r.Failed, Planned{Action: Restore, Path: path, Obstacle: err})
		}
	}
}
