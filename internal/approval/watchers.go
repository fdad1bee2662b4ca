package approval

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
)

// Watch announces that a person is ready to answer, so that calls wait for
// them, until stop is called or the process dies.
func (s *Store) Watch() (stop func(), err error) {
	guard, err := s.lock("lock")
	if err != nil {
		return nil, err
	}
	defer guard.Release()
	file, err := os.CreateTemp(s.dir, "*.watcher")
	if err != nil {
		return nil, err
	}
	file.Close()
	presence, err := fsys.TakeLock(file.Name())
	if err != nil {
		return nil, err
	}
	return func() {
		os.Remove(file.Name())
		presence.Release()
	}, nil
}

// Watched reports whether anyone is ready to answer.
func (s *Store) Watched() bool {
	guard, err := s.lock("lock")
	if err != nil {
		return false
	}
	defer guard.Release()
	return s.watched()
}

// watched needs the store's lock, or two callers would take each other for a watcher.
func (s *Store) watched() bool {
	files, _ := os.ReadDir(s.dir)
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".watcher") {
			continue
		}
		path := filepath.Join(s.dir, file.Name())
		abandoned, err := fsys.TryLock(path)
		if errors.Is(err, fsys.ErrLockHeld) {
			return true
		}
		if err == nil {
			abandoned.Release()
			os.Remove(path)
		}
	}
	return false
}
