//go:build unix

package undo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// OnEdits says what to do with paths that have changed since the call.
type OnEdits int

// The choices.
const (
	Stop      OnEdits = iota // change nothing at all
	Keep                     // leave those paths, and restore the rest
	Overwrite                // restore them too
)

// Result says what an undo did.
type Result struct {
	// ID names the undo's own entry. It is empty when nothing was changed.
	ID                string
	Restored, Removed []string
	// Edited lists the paths that had changed since the call.
	Edited []string
	// Kept lists the call's folders that stay, since they hold other files.
	Kept []string
	// Failed lists what could not be put back, and Unsaved what undoing this
	// undo will not bring back.
	Failed, Unsaved []Problem
}

// Problem is a path and what went wrong with it.
type Problem struct {
	Path  string
	Cause error
}

// ErrEdited is returned when Stop stopped an undo. Result.Edited says why.
var ErrEdited = errors.New("files have changed since")

var (
	errNotSaved = errors.New("its content was not saved")
	errDamaged  = errors.New("the saved copy is damaged")
	errInTheWay = errors.New("a file or a symbolic link stands in place of one of its folders")
)

// Restore puts back what entry changed, and records that as a new entry.
func (s Store) Restore(entry Entry, onEdits OnEdits) (Result, error) {
	if entry.Running {
		return Result{}, fmt.Errorf("%s is still changing files; wait for it, or end it with `gsh stop`", entry.ID)
	}
	lock, err := fsys.TakeLock(filepath.Join(s.Dir, "lock"))
	if err != nil {
		return Result{}, err
	}
	defer lock.Release()
	r := restorer{buffer: make([]byte, bufferSize), opened: map[string]uint32{}}
	if r.plan, err = makePlan(entry, r.buffer); err != nil {
		return Result{}, err
	}
	defer r.close()
	r.steps = slices.DeleteFunc(r.steps, func(s *step) bool {
		if s.unsaved() {
			r.fail(s.path, errNotSaved)
			return true
		}
		if s.edited {
			r.Edited = append(r.Edited, s.path)
		}
		return s.edited && onEdits == Keep
	})
	if len(r.Edited) > 0 && onEdits == Stop {
		return Result{Edited: r.Edited}, ErrEdited
	}
	if len(r.steps)+len(r.moves) == 0 {
		return r.Result, nil
	}
	id := "u" + strings.ToLower(rand.Text()[:5])
	r.journal = s.Begin(id, "gsh undo "+entry.ID, nil)
	r.journal.undoes = entry.ID
	if err := r.journal.open(); err != nil {
		return Result{}, fmt.Errorf("cannot record the undo, so nothing was changed: %w", err)
	}
	r.run()
	if len(r.Restored)+len(r.Removed) > 0 {
		r.ID = id
	}
	return r.Result, r.journal.Seal()
}

type restorer struct {
	*plan
	Result
	journal *Journal
	buffer  []byte
	// opened holds the modes to give folders at the end. Until then their owner may write them.
	opened map[string]uint32
}

func (r *restorer) fail(path string, err error) {
	if errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
		err = errInTheWay
	}
	r.Failed = append(r.Failed, Problem{path, err})
}

func (r *restorer) note(list *[]string, path string, err error) {
	if err != nil {
		r.fail(path, err)
	} else {
		*list = append(*list, path)
	}
}

func (r *restorer) run() {
	for _, s := range r.steps {
		r.prepare(s)
	}
	occupied := r.removeObstacles()
	for _, s := range r.steps {
		if s.kind == folder {
			r.note(&r.Restored, s.path, r.makeFolder(s.path, &s.state))
		}
	}
	for _, m := range slices.Backward(r.moves) {
		r.note(&r.Restored, m.origin, r.moveBack(m))
	}
	for _, s := range occupied {
		if err := remove(s.path, folder); s.kind == absent && isNotEmpty(err) {
			r.Kept = append(r.Kept, s.path)
		} else if s.kind == absent {
			r.note(&r.Removed, s.path, err)
		}
	}
	for _, s := range r.steps {
		if s.kind == regular || s.kind == symlink || s.kind == fifo {
			r.note(&r.Restored, s.path, r.put(s))
		}
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(r.opened))) {
		if err := chmodFolder(path, r.opened[path]); err != nil && !fsys.IsAbsent(err) {
			r.fail(path, err)
		}
	}
}

// prepare saves what the step will replace, and makes its folders writable.
func (r *restorer) prepare(s *step) {
	r.unlock(filepath.Dir(s.path))
	if s.now.kind == unknown {
		s.now = inspect(s.path, -1, nil)
	}
	var err error
	if r.isMoving(s.path) { // the move's own record brings it back
		err = r.journal.write(record{tag: before, path: s.path})
	} else {
		err = r.journal.save(s.path)
	}
	if err != nil {
		r.Unsaved = append(r.Unsaved, Problem{s.path, err})
	}
	if s.now.kind == folder {
		r.unlock(s.path)
	}
}

func (r *restorer) isMoving(path string) bool {
	return slices.ContainsFunc(r.moves, func(m move) bool { return m.place == path })
}

func (r *restorer) unlock(path string) {
	if _, done := r.opened[path]; done {
		return
	}
	stat, err := fsys.StatNoLinks(path)
	if mode := uint32(stat.Mode) & 0o7777; err == nil && mode&0o700 != 0o700 && chmodFolder(path, mode|0o700) == nil {
		r.opened[path] = mode
	}
}

// removeObstacles removes what the call created, and what has the wrong type.
// It returns the folders that are not empty yet.
func (r *restorer) removeObstacles() (occupied []*step) {
	for _, s := range slices.Backward(r.steps) {
		replaceable := s.kind != absent && (s.kind == folder) == (s.now.kind == folder)
		if s.now.kind == absent || replaceable || r.isMoving(s.path) {
			continue
		}
		if err := remove(s.path, s.now.kind); isNotEmpty(err) {
			occupied = append(occupied, s)
		} else if s.kind == absent {
			r.note(&r.Removed, s.path, err)
		}
	}
	return occupied
}

func isNotEmpty(err error) bool { return errors.Is(err, unix.ENOTEMPTY) || errors.Is(err, unix.EEXIST) }

func remove(path string, what kind) error {
	flags := 0
	if what == folder {
		flags = unix.AT_REMOVEDIR
	}
	return fsys.InParentNoLinks(path, func(dir int, name string) error { return unix.Unlinkat(dir, name, flags) })
}

func chmodFolder(path string, mode uint32) error {
	fd, err := fsys.OpenNoLinks(path, unix.O_RDONLY|unix.O_DIRECTORY)
	if errors.Is(err, unix.EACCES) {
		return fsys.InParentNoLinks(path, func(dir int, name string) error { return unix.Fchmodat(dir, name, mode, unix.AT_SYMLINK_NOFOLLOW) })
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Fchmod(fd, mode)
}

// within is fsys.InParentNoLinks, after making any folders that are missing.
func (r *restorer) within(path string, act func(dir int, name string) error) error {
	if parent := filepath.Dir(path); inspect(parent, -1, nil).kind == absent {
		if err := r.journal.save(parent); err != nil {
			return err
		}
		if err := r.makeFolder(parent, nil); err != nil {
			return err
		}
	}
	return fsys.InParentNoLinks(path, act)
}

// makeFolder gives the folder the mode and owner in as, when that is set.
func (r *restorer) makeFolder(path string, as *state) error {
	return r.within(path, func(dir int, name string) error {
		if as == nil {
			return unix.Mkdirat(dir, name, 0o777)
		}
		if err := unix.Mkdirat(dir, name, 0o700); err == nil {
			giveBack(dir, name, *as)
		} else if inspect(path, -1, nil).kind != folder {
			return err
		}
		r.opened[path] = as.mode
		return nil
	})
}

// giveBack restores the owner, which only root can do for another user's file.
func giveBack(dir int, name string, as state) {
	_ = unix.Fchownat(dir, name, int(as.uid), int(as.gid), unix.AT_SYMLINK_NOFOLLOW)
}

func (r *restorer) moveBack(m move) error {
	if stat, err := fsys.StatNoLinks(m.place); err != nil || stat.Ino != m.inode {
		return fmt.Errorf("it was moved to %s, and is no longer there", m.place)
	}
	if inspect(m.origin, -1, nil).kind != absent {
		return fmt.Errorf("it was moved to %s, and something else has taken its name", m.place)
	}
	if err := r.journal.write(record{tag: moved, path: m.place, state: state{target: m.origin, inode: m.inode}}); err != nil {
		return err
	}
	return r.within(m.origin, func(to int, toName string) error {
		return fsys.InParentNoLinks(m.place, func(from int, fromName string) error { return unix.Renameat(from, fromName, to, toName) })
	})
}

// put restores a file, a link or a FIFO. Its time is the present, so that build tools see the change.
func (r *restorer) put(s *step) error {
	if s.shared && s.now.shared && s.now.inode == s.inode {
		if file, err := fsys.OpenFileNoLinks(s.path, unix.O_WRONLY); err == nil {
			// The call changed it under all its names, and so does this.
			defer file.Close()
			if err := r.copyContent(io.Discard, s); err != nil {
				return err
			}
			return errors.Join(r.copyContent(file, s), file.Truncate(s.size), unix.Fchmod(int(file.Fd()), s.mode))
		}
	}
	return r.within(s.path, func(dir int, name string) error {
		temporary := ".gsh-undo-" + rand.Text()[:8]
		err := r.make(dir, temporary, s)
		if err == nil {
			err = unix.Renameat(dir, temporary, dir, name)
		}
		if err != nil {
			_ = unix.Unlinkat(dir, temporary, 0)
		}
		return err
	})
}

func (r *restorer) make(dir int, name string, s *step) error {
	if s.kind == symlink {
		defer giveBack(dir, name, s.state)
		return unix.Symlinkat(s.target, dir, name)
	}
	flags := unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL
	if s.kind == fifo {
		if err := makeFIFO(dir, name); err != nil {
			return err
		}
		flags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOFOLLOW
	}
	fd, err := unix.Openat(dir, name, flags|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), s.path)
	_ = file.Chown(int(s.uid), int(s.gid)) // before the mode, since it clears setuid
	return errors.Join(r.copyContent(file, s), unix.Fchmod(fd, s.mode), file.Close())
}

func (r *restorer) copyContent(to io.Writer, s *step) error {
	sum, err := copySummed(to, io.NewSectionReader(s.journal, s.offset, s.size), s.size, r.buffer)
	if err == nil && sum != s.sum {
		return errDamaged
	}
	return err
}
