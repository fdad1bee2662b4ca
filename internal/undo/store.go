//go:build unix

package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/config"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// maxJournals keeps pruning, which every changing call pays for, quick.
const maxJournals = 500

// Store is the folder of one workspace's journals. Each is named by its start
// time and its call's id, and locked while its writer lives.
type Store struct {
	Dir string
	config.Undo
}

// StoreOf returns the workspace's store, which may not exist yet.
func StoreOf(user workspace.User, ws workspace.Workspace, limits config.Undo) Store {
	return Store{filepath.Join(user.StateOf(ws), "undo"), limits}
}

// Entry describes a call, or an undo, that changed files.
type Entry struct {
	ID      string
	Time    time.Time
	Command string
	// Files counts the paths that changed; for an interrupted call, that may have.
	Files int
	// Undoes is the entry that this one put back, when it is an undo.
	Undoes string
	// Undone is set while an undo of this entry stands.
	Undone bool
	// Running is set while the call still writes its journal, and Interrupted
	// when it was killed before it could seal it.
	Running, Interrupted bool

	journals []string
}

func (s Store) create(id string) (*os.File, error) {
	path := filepath.Join(s.Dir, fmt.Sprintf("%016x-%s", time.Now().UnixNano(), id))
	const flags = unix.O_RDWR | unix.O_CREAT | unix.O_EXCL | unix.O_CLOEXEC
	fd, err := unix.Open(path, flags, 0o600)
	if errors.Is(err, unix.ENOENT) {
		if err := os.MkdirAll(s.Dir, 0o700); err != nil {
			return nil, err
		}
		fd, err = unix.Open(path, flags, 0o600)
	}
	if err != nil {
		return nil, &os.PathError{Op: "create", Path: path, Err: err}
	}
	// A file system without locks only makes a running call look interrupted.
	_ = fsys.LockOpen(fd, true)
	return os.NewFile(uintptr(fd), path), nil
}

// names lists the journals, newest first.
func (s Store) names() ([]string, error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range slices.Backward(entries) {
		if _, id := parseName(entry.Name()); id != "" {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func parseName(name string) (started time.Time, id string) {
	stamp, id, _ := strings.Cut(name, "-")
	nanoseconds, err := strconv.ParseInt(stamp, 16, 64)
	if err != nil {
		return time.Time{}, ""
	}
	return time.Unix(0, nanoseconds), id
}

// prune removes the oldest journals until the rest are within the bounds. The
// newest stays: it was kept within them as it was written.
func (s Store) prune() {
	names, _ := s.names()
	var total int64
	for i, name := range names {
		path := filepath.Join(s.Dir, name)
		var stat unix.Stat_t
		if unix.Stat(path, &stat) != nil {
			continue
		}
		total += stat.Size
		expired := s.MaxAge > 0 && time.Since(time.Unix(stat.Mtim.Unix())) > s.MaxAge
		if (expired || i > 0 && total > s.MaxSize || i >= maxJournals) && !fsys.IsLocked(path) {
			_ = os.Remove(path)
		}
	}
}

// List returns the entries, the one with the latest change first.
func (s Store) List() ([]Entry, error) {
	s.prune()
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, name := range names {
		started, id := parseName(name)
		at := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == id })
		if at < 0 {
			at, entries = len(entries), append(entries, Entry{ID: id})
		}
		entries[at].Time = cmp.Or(entries[at].Time, started)
		if err := entries[at].add(filepath.Join(s.Dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Files == 0 })
	undone := map[string]bool{}
	for i, entry := range entries {
		if entries[i].Undone = undone[entry.ID]; !entries[i].Undone {
			undone[entry.Undoes] = true
		}
	}
	return entries, nil
}

// add counts in a journal that is older than those added so far.
func (e *Entry) add(path string) error {
	running := fsys.IsLocked(path)
	touched, changed := 0, -1
	file, _, err := read(path, func(r record) {
		switch r.tag {
		case began:
			e.Undoes, e.Command = r.path, cmp.Or(r.target, e.Command)
		case before, moved:
			touched++
		case sealed:
			changed = int(r.size)
		}
	})
	if err != nil {
		return err
	}
	file.Close()
	if changed < 0 {
		changed, e.Running, e.Interrupted = touched, e.Running || running, e.Interrupted || !running
	}
	e.Files += changed
	e.journals = slices.Insert(e.journals, 0, path)
	return nil
}

// read visits a journal's records, and returns it open, with its last sign of life.
func read(path string, visit func(record)) (*os.File, time.Time, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, time.Time{}, err
	}
	info, err := file.Stat()
	if err == nil {
		err = scan(file, info.Size(), visit)
	}
	if err != nil {
		file.Close()
		return nil, time.Time{}, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return file, info.ModTime(), nil
}
