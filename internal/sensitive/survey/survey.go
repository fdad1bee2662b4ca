// Package survey finds files of some kind below a folder, without walking it
// for every call.
//
// It walks once and keeps the change times of the folders in which such a file
// is most likely to appear. Later it looks only at those, and lists the ones
// that have changed. A tree too large to be kept whole is walked again now and then.
package survey

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
)

const (
	// maxFolders and maxNames bound a walk, and maxListed one folder's part in it.
	maxFolders, maxNames, maxListed = 5000, 200_000, 5000
	// maxKept bounds the work of a call, and maxOrdinary what is spent on unlikely places.
	maxKept, maxOrdinary = 600, 100
	// rewalk is the age at which a survey that left something out is made afresh.
	rewalk = 10 * time.Minute
	// tick covers the steps of the clock by which files are stamped.
	tick = 20 * time.Millisecond
)

// Area says where to look, and for what. Its functions take absolute paths.
type Area struct {
	Root string
	// Key changes whenever the functions would answer differently.
	Key string
	// Enters selects the folders to look in, and Wants the entries, both by name alone.
	Enters func(folder string) bool
	Wants  func(path string, isFolder bool) bool
	// Confirms, if set, reads a wanted file to see whether it is one of the kind.
	Confirms func(path string) bool
	// Likely, if set, recognises by its entries a folder that deserves to be kept.
	Likely func(name string) bool
	// FollowLinks needs an Enters that bounds the depth.
	FollowLinks bool
}

// Result is what a survey found.
type Result struct {
	// Found is in order of depth, and Likely holds the folders that Area.Likely recognised.
	Found, Likely []string
	// Cut is set when the tree was too large to walk to the end.
	Cut bool
}

// rank orders what is kept.
type rank byte

const (
	found rank = iota
	likely
	// nearby is the root, a likely folder's parent, or a private file that may come to hold a secret.
	nearby
	ordinary
)

// item is a folder to list, or a file to read, when its change time differs.
type item struct {
	path    string
	changed int64
	folder  bool
	rank    rank
}

// Look brings the survey in the file cache up to date.
func (a Area) Look(cache string) Result {
	now := time.Now()
	s := &surveyor{Area: a, record: load(cache), now: now.UnixNano()}
	if age := time.Duration(s.now - s.walked); s.key != a.Root+"\x00"+a.Key || s.partial && (age > rewalk || age < 0) {
		s.record = record{key: a.Root + "\x00" + a.Key, walked: s.now, items: []item{{path: a.Root, folder: true, rank: nearby}}}
	}
	if s.refresh() {
		s.trim()
		s.save(cache)
	}
	result := Result{Cut: s.cut}
	for _, it := range s.items {
		switch it.rank {
		case found:
			result.Found = append(result.Found, it.path)
		case likely:
			result.Likely = append(result.Likely, it.path)
		}
	}
	return result
}

type surveyor struct {
	Area
	record
	now            int64
	known          map[string]int
	folders, names int
}

// refresh reports whether anything has changed. New items join the end of the
// list with no change time, so the walk goes breadth first.
func (s *surveyor) refresh() (changed bool) {
	for i := 0; i < len(s.items); i++ {
		it := s.items[i]
		stamp := fsys.ChangeTime(it.path)
		if stamp == it.changed && stamp != 0 {
			continue
		}
		changed = true
		if s.items[i].changed = stamp; stamp != 0 && s.now-stamp < int64(tick) {
			s.items[i].changed-- // it may change again and keep this time
		}
		switch {
		case stamp == 0:
		case it.folder:
			s.list(i, it.changed)
		default:
			s.items[i].rank = s.judge(it.path)
		}
	}
	return changed
}

func (s *surveyor) judge(path string) rank {
	if s.Confirms == nil || s.Confirms(path) {
		return found
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 == 0 {
		return nearby
	}
	return ordinary
}

// list adds the entries of a folder that are new since the time that it was last listed.
func (s *surveyor) list(at int, since int64) {
	dir := s.items[at].path
	if s.folders++; s.folders > maxFolders || s.names > maxNames {
		s.items[at].changed, s.partial, s.cut = 0, true, true
		return
	}
	if s.known == nil {
		s.known = make(map[string]int, len(s.items))
		for i, it := range s.items {
			s.known[it.path] = i
		}
	}
	entries := read(dir)
	s.names += len(entries)
	s.cut = s.cut || len(entries) == maxListed
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if s.Likely != nil && s.Likely(entry.Name()) {
			s.items[at].rank = likely
			if parent, kept := s.known[filepath.Dir(dir)]; kept {
				s.items[parent].rank = min(s.items[parent].rank, nearby)
			}
		}
		isFolder := entry.IsDir() || s.FollowLinks && entry.Type() == fs.ModeSymlink && fsys.IsDir(path)
		wanted := s.Wants(path, isFolder)
		if !wanted && (!isFolder || !s.Enters(path)) {
			continue
		}
		// What was left out last time has been seen, unless it is younger than that.
		if i, kept := s.known[path]; kept && s.items[i].folder != wanted || !kept && s.partial && since != 0 && fsys.ChangeTime(path) < since {
			continue
		} else if kept {
			s.items[i].changed = 0
		}
		s.known[path] = len(s.items)
		s.items = append(s.items, item{path: path, folder: !wanted, rank: ordinary})
	}
}

func read(dir string) []fs.DirEntry {
	folder, err := os.Open(dir + "/.") // the dot keeps it from opening a pipe
	if err != nil {
		return nil
	}
	defer folder.Close()
	entries, _ := folder.ReadDir(maxListed) // what cannot be listed cannot be searched either
	return entries
}

// trim drops what has gone, and what there is no room for.
func (s *surveyor) trim() {
	s.items = slices.DeleteFunc(s.items, func(it item) bool { return it.changed == 0 && it.path != s.Root })
	slices.SortFunc(s.items, func(a, b item) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(depth(a.path), depth(b.path)), cmp.Compare(a.path, b.path))
	})
	room := maxKept
	if first := slices.IndexFunc(s.items, func(it item) bool { return it.rank == ordinary }); first >= 0 {
		room = min(room, first+maxOrdinary)
	}
	if len(s.items) > room {
		s.cut = s.cut || s.items[room].rank == found
		s.items, s.partial = s.items[:room], true
	}
}

func depth(path string) int { return strings.Count(path, string(filepath.Separator)) }
