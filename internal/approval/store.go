// Package approval carries questions from gsh's calls to the person, and their
// answers back. Everything is a file in the state folder, which the sandbox
// hides, and every change is made under one lock.
package approval

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// Version 2 added the project's scope, and folders as a grant. It reads version 1 as it is.
const formatVersion = 2

// Patience is how long a call waits for someone who is watching.
const Patience = 90 * time.Second

// Store is the user's requests and approvals, in every workspace. It is safe
// for concurrent use, by any number of processes.
type Store struct {
	// OnFiled, if set, is told of each new request. It must not use the store.
	OnFiled func(*Entry)

	user     workspace.User
	dir      string
	now      func() time.Time
	patience time.Duration

	mutex sync.Mutex
	// spent is that of this process's latest call.
	spent spending
}

// Open returns the user's store. It touches no file.
func Open(user workspace.User) *Store {
	return &Store{user: user, dir: filepath.Join(user.StateDir, "approvals"), now: time.Now, patience: Patience}
}

func (s *Store) lock(name string) (*fsys.Lock, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	return fsys.TakeLock(filepath.Join(s.dir, name))
}

// An entry's file is named ID.WORKSPACE.json, so that a call reads only its own workspace's.
func (s *Store) path(id, workspace string) string {
	return filepath.Join(s.dir, id+suffix(workspace))
}

func suffix(workspace string) string { return "." + digest(workspace)[:12] + ".json" }

// change runs edit under the lock, on the live entries whose files end in suffix.
func (s *Store) change(suffix string, edit func(entries []*Entry) error) error {
	lock, err := s.lock("lock")
	if err != nil {
		return err
	}
	defer lock.Release()
	entries, err := s.read(suffix)
	if err != nil {
		return err
	}
	return edit(entries)
}

// read returns entries, oldest first, and deletes those that have expired.
func (s *Store) read(suffix string) ([]*Entry, error) {
	files, err := os.ReadDir(s.dir)
	if err != nil {
		return nil, err
	}
	var entries []*Entry
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), suffix) {
			continue
		}
		entry := &Entry{path: filepath.Join(s.dir, file.Name())}
		content, err := os.ReadFile(entry.path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		err = json.Unmarshal(content, entry)
		switch {
		case entry.Version > formatVersion:
			return nil, fmt.Errorf("%s: a newer gsh wrote this (format %d, and this one knows %d); upgrade gsh", entry.path, entry.Version, formatVersion)
		case err != nil, entry.Version < 1, !entry.Expires.IsZero() && !s.now().Before(entry.Expires):
			// A damaged entry grants nothing, and the worst that follows is being asked again.
			os.Remove(entry.path)
		default:
			for i := range entry.Parts {
				entry.Parts[i].isVersion1 = entry.Version == 1
			}
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return a.Filed.Compare(b.Filed) })
	return entries, nil
}

func (s *Store) save(entry *Entry) error {
	content, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	return fsys.Replace(entry.path, content)
}

// newID returns an id that no workspace uses. It has no look-alike characters.
func (s *Store) newID() (string, error) {
	const alphabet = "23456789abcdefghjkmnpqrstuvwxyz"
	files, err := os.ReadDir(s.dir)
	for err == nil {
		id := make([]byte, 4)
		_, err = rand.Read(id)
		for i, b := range id {
			id[i] = alphabet[int(b)%len(alphabet)]
		}
		if !slices.ContainsFunc(files, func(file fs.DirEntry) bool { return strings.HasPrefix(file.Name(), string(id)+".") }) {
			return string(id), err
		}
	}
	return "", err
}

// List returns the entries of every workspace, oldest first.
func (s *Store) List() ([]*Entry, error) { return s.list(".json") }

// list is read for a caller that changes nothing.
func (s *Store) list(suffix string) (entries []*Entry, err error) {
	if s.isEmpty() {
		return nil, nil
	}
	err = s.change(suffix, func(all []*Entry) error {
		entries = all
		return nil
	})
	return entries, err
}

func (s *Store) isEmpty() bool {
	_, err := os.Stat(s.dir)
	return errors.Is(err, fs.ErrNotExist)
}

// Waiting returns the requests that have no answer, oldest first.
func (s *Store) Waiting() ([]*Entry, error) {
	entries, err := s.List()
	entries = slices.DeleteFunc(entries, func(e *Entry) bool { return e.State != Waiting })
	for _, entry := range entries {
		if info, err := os.Stat(entry.path); err == nil {
			entry.Asked = info.ModTime()
		}
	}
	return entries, err
}

func find(entries []*Entry, match func(*Entry) bool) *Entry {
	if i := slices.IndexFunc(entries, match); i >= 0 {
		return entries[i]
	}
	return nil
}
