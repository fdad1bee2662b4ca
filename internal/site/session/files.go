package session

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"gsh/internal/sensitive"
)

// files holds the dotenv files that are the session's own and that this call
// is changing.
//
// A person often fills real values into a .env that the agent created. So such
// a file counts as the session's only while it is as the session left it.
type files struct {
	mu      sync.Mutex
	dotenvs map[string]bool
	// lastTarget is the folder that Move last marked.
	lastTarget string
}

// Touch records that the session is about to create or change a file.
func (s *Session) Touch(path string, created bool) {
	isDotenv := sensitive.IsEnvFile(filepath.Base(path))
	if created && !isDotenv {
		s.marks.add(markOf("created", path))
		return
	}
	if s.marks.add(markOf("changed", path)); isDotenv && (created || s.Created(path)) {
		s.files.mu.Lock()
		defer s.files.mu.Unlock()
		if s.files.dotenvs == nil {
			s.files.dotenvs = map[string]bool{}
		}
		s.files.dotenvs[path] = true
	}
}

// Move records that a file or a folder below root is about to get another name.
// If it is the user's it stays theirs, and so does every folder that it goes into.
func (s *Session) Move(from, to, root string) {
	if s.Created(from) {
		return
	}
	s.files.mu.Lock()
	last := s.files.lastTarget
	s.files.lastTarget = filepath.Dir(to)
	s.files.mu.Unlock()
	for ; to != root && to != last && to != filepath.Dir(to); to = filepath.Dir(to) {
		s.marks.add(markOf("foreign", to))
	}
}

// Changed reports whether the session created or changed a file.
func (s *Session) Changed(path string) bool {
	return s.marks.has(markOf("changed", path)) || s.marks.has(markOf("created", path))
}

// Created reports whether a file is the session's own work.
func (s *Session) Created(path string) bool {
	if !sensitive.IsEnvFile(filepath.Base(path)) {
		return s.marks.has(markOf("created", path)) && !s.marks.has(markOf("foreign", path))
	}
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	return s.files.dotenvs[path] || s.marks.has(stampOf(path))
}

// Flush stores what Touch recorded. Call it when the changes are complete.
func (s *Session) Flush() {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	for path := range s.files.dotenvs {
		s.marks.add(stampOf(path))
	}
	s.files.dotenvs = nil
	s.marks.flush()
}

func stampOf(path string) mark {
	info, err := os.Lstat(path)
	if err != nil {
		return markOf("absent", path)
	}
	return markOf("left", fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ", path))
}
