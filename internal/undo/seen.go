package undo

import "hash/maphash"

// generation is how many paths a Seen is sure to remember.
const generation = 1 << 14

// Seen is a set of the paths added most recently. It forgets older ones, so
// that memory stays flat however many files a call changes. The zero value is
// empty.
type Seen struct {
	seed          maphash.Seed
	recent, older map[uint64]struct{}
}

// Has reports whether the set remembers path.
func (s *Seen) Has(path string) bool { return s.recent != nil && s.holds(maphash.String(s.seed, path)) }

func (s *Seen) holds(key uint64) bool {
	_, found := s.recent[key]
	if !found {
		_, found = s.older[key]
	}
	return found
}

// Add adds path, and reports whether it is new to the set.
func (s *Seen) Add(path string) bool {
	if s.recent == nil {
		s.seed, s.recent, s.older = maphash.MakeSeed(), map[uint64]struct{}{}, map[uint64]struct{}{}
	}
	key := maphash.String(s.seed, path)
	if s.holds(key) {
		return false
	}
	if len(s.recent) >= generation {
		clear(s.older)
		s.recent, s.older = s.older, s.recent
	}
	s.recent[key] = struct{}{}
	return true
}

// Remove forgets path.
func (s *Seen) Remove(path string) {
	if s.recent != nil {
		key := maphash.String(s.seed, path)
		delete(s.recent, key)
		delete(s.older, key)
	}
}
