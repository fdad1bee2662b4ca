//go:build unix

package monitor

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/draft"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
)

// maxSketches bounds the memory and the descriptors that one call's drafts take.
const maxSketches = 500

// sketch is a protected path as a call's programs believe it to be.
type sketch struct {
	path string
	// real is what the path holds for everyone else.
	real draft.State
	// scratch is the file that programs write. It is nil once they have removed it.
	scratch *os.File
	// placeholder is set while an empty file stands for a new one, for stat to find.
	placeholder bool

	// by made the last change, and holds scratch as fd if it opened it.
	by    gate.Process
	fd    int
	chain [][]string
	// judged is set when the decider has seen the last change.
	judged bool
}

// errCannotDraft marks a change that only a grant would let through.
var errCannotDraft = errors.New("the change cannot be drafted")

// redirect carries out a change to a protected path on its sketch. It reports
// false for what it cannot do, such as making a link or moving a folder.
func (m *Monitor) redirect(change gate.Change) (reply gate.Reply, done bool) {
	if m.call.ended {
		return reply, false // a job has nobody to tell that its change is waiting
	}
	fd, err := 0, errCannotDraft
	switch {
	case change.Flags != 0:
		fd, err = m.openSketch(change)
	case change.Op == gate.Mkdir:
		err = m.makeFolder(change)
	case change.Op == gate.Remove && change.Kind == gate.Directory:
		err = m.removeFolder(change)
	case change.Op == gate.Remove:
		err = m.removeSketch(change.Path, change.Process)
	case change.Op == gate.Chmod:
		err = m.chmodSketch(change)
	case change.Op == gate.Rename && change.From.Kind == gate.Regular:
		err = m.renameToSketch(change)
	}
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return gate.Fail(errno), true
	}
	return gate.Return(int64(fd)), err == nil
}

func (c *call) findSketch(path string) *sketch {
	if at := slices.IndexFunc(c.sketches, func(s *sketch) bool { return s.path == path }); at >= 0 {
		return c.sketches[at]
	}
	return nil
}

// sketchOf returns the sketch that a process is about to change.
func (m *Monitor) sketchOf(path string, by gate.Process) (*sketch, error) {
	c := m.call
	s := c.findSketch(path)
	if s == nil {
		real, err := draft.Read(path)
		if err != nil || len(c.sketches) == maxSketches {
			return nil, errCannotDraft
		}
		if s = (&sketch{path: path, real: real}); real.Kind == draft.File {
			m.origins.NoteHeld(path, real.Content)
			if err := s.fill(real); err != nil {
				return nil, errCannotDraft
			}
		}
		c.sketches = append(c.sketches, s)
	}
	if s.by != by {
		s.by, s.chain = by, by.Chain()
	}
	s.fd, s.judged = -1, false
	return s, nil
}

// fill gives the sketch a new file.
func (s *sketch) fill(state draft.State) error {
	if s.real.Kind == draft.Folder {
		return unix.EISDIR
	}
	if s.real.Kind == draft.Absent && !s.placeholder {
		file, err := fsys.OpenFileNoLinks(s.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
		if err != nil {
			return err
		}
		file.Close()
		s.placeholder = true
	}
	scratch, err := gate.NewScratch()
	if err != nil {
		return err
	}
	s.closeScratch()
	s.scratch = scratch
	_, err = scratch.Write(state.Content)
	return errors.Join(err, scratch.Chmod(state.Mode))
}

func (s *sketch) closeScratch() {
	if s.scratch != nil {
		gate.SealScratch(s.scratch)
		s.scratch.Close()
		s.scratch = nil
	}
}

// dropPlaceholder leaves alone a file that someone outside has filled meanwhile.
func (s *sketch) dropPlaceholder() {
	if now, _ := draft.Read(s.path); s.placeholder && now.Kind == draft.File && len(now.Content) == 0 {
		_ = draft.Remove(s.path, draft.File) // an empty file that stays does no harm
	}
	s.placeholder = false
}

func (s *sketch) state() (draft.State, error) {
	if s.scratch == nil {
		return draft.State{}, nil
	}
	info, err := s.scratch.Stat()
	if err != nil {
		return draft.State{}, err
	}
	content, err := fsys.ReadAll(io.NewSectionReader(s.scratch, 0, info.Size()), draft.MaxSize)
	return draft.State{Kind: draft.File, Content: content, Mode: info.Mode().Perm()}, err
}

func (m *Monitor) openSketch(change gate.Change) (fd int, err error) {
	s, err := m.sketchOf(change.Path, change.Process)
	switch {
	case err != nil:
	case s.scratch != nil && change.Op == gate.Collide:
		err = unix.EEXIST
	case s.scratch == nil && change.Flags&os.O_CREATE == 0:
		err = unix.ENOENT
	case s.scratch == nil:
		err = s.fill(draft.State{Mode: change.Mode &^ change.Process.Umask()})
	}
	if err == nil {
		s.fd, err = change.OpenInstead(s.scratch)
		fd = s.fd
	}
	return fd, err
}

func (m *Monitor) removeSketch(path string, by gate.Process) error {
	s, err := m.sketchOf(path, by)
	if err != nil {
		return err
	}
	if s.scratch == nil {
		return unix.ENOENT
	}
	s.closeScratch()
	s.dropPlaceholder()
	return nil
}

func (m *Monitor) chmodSketch(change gate.Change) error {
	if change.Kind == gate.Directory {
		// Copying a tree sets each folder's mode, mostly to what it has.
		if info, err := os.Lstat(change.Path); err == nil && (info.Mode().Perm() == change.Mode || slices.Contains(m.call.folders, change.Path)) {
			return nil
		}
		return errCannotDraft
	}
	s, err := m.sketchOf(change.Path, change.Process)
	if err != nil {
		return err
	}
	if s.scratch == nil {
		return unix.ENOENT
	}
	return s.scratch.Chmod(change.Mode)
}

// renameToSketch moves a file to a protected path, from an ordinary one or from another sketch.
func (m *Monitor) renameToSketch(change gate.Change) error {
	from, isSketch := change.From.Path, m.isDrafted(change.From, change.Process)
	state, err := draft.Read(from)
	if s := m.call.findSketch(from); s != nil {
		state, err = s.state()
	}
	switch {
	case err != nil || !m.isDrafted(change.File, change.Process) || !isSketch && !m.mayRemove(change.From, change.Process):
		return errCannotDraft
	case state.Kind == draft.Absent:
		return unix.ENOENT
	}
	s, err := m.sketchOf(change.Path, change.Process)
	if err == nil {
		err = s.fill(state)
	}
	switch {
	case err != nil:
		return err
	case isSketch:
		return m.removeSketch(from, change.Process)
	}
	m.record(gate.Change{Process: change.Process, Op: gate.Remove, File: change.From})
	return draft.Remove(from, draft.File)
}

// makeFolder really makes it, since nothing obeys an empty folder.
func (m *Monitor) makeFolder(change gate.Change) error {
	if m.isGone(filepath.Dir(change.Path)) {
		return errCannotDraft
	}
	m.record(change)
	err := draft.MakeFolder(change.Path)
	if err == nil {
		m.call.folders = append(m.call.folders, change.Path)
	}
	return err
}

func (m *Monitor) isGone(path string) bool {
	s := m.call.findSketch(path)
	return s != nil && s.scratch == nil && s.real.Kind != draft.Absent
}

func (m *Monitor) removeFolder(change gate.Change) error {
	entries, _ := os.ReadDir(change.Path)
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !m.isGone(filepath.Join(change.Path, e.Name())) }) {
		return unix.ENOTEMPTY
	}
	if slices.Contains(m.call.folders, change.Path) {
		return draft.Remove(change.Path, draft.Folder)
	}
	s, err := m.sketchOf(change.Path, change.Process)
	if err == nil {
		if s.judged = true; len(entries) == 0 {
			m.settle(s)
		}
	}
	return err
}

// inOrder puts a folder after what it holds.
func inOrder(a, b draft.Change) int {
	isFolder := func(c draft.Change) int {
		if c.From.Kind == draft.Folder {
			return 1
		}
		return 0
	}
	if isFolder(a)+isFolder(b) == 2 {
		return cmp.Compare(b.Path, a.Path)
	}
	return cmp.Or(isFolder(a)-isFolder(b), cmp.Compare(a.Path, b.Path))
}
