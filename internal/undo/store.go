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

// toolPatience is how long after its hook a tool's change counts as the tool's,
// when the agent never says that the tool is done.
const toolPatience = time.Minute

// Store is the folder of one workspace's journals. Each is named by its start
// time and its call's id, and locked while its writer lives.
type Store struct {
	Dir string
	config.Undo
	// OnFullDisk, if set, is told of history that makes way for a write.
	OnFullDisk func(Eviction)
	scope      *Scope
}

// StoreOf returns the workspace's store, which may not exist yet. It is not safe for concurrent use.
func StoreOf(user workspace.User, ws workspace.Workspace, limits config.Undo) Store {
	return Store{Dir: filepath.Join(user.StateOf(ws), "undo"), Undo: limits, scope: NewScope(user, ws)}
}

// Scope returns what the store looks after.
func (s Store) Scope() *Scope { return s.scope }

// Entry describes a call, a tool's edit or an undo that changed something.
type Entry struct {
	Call
	// Time is when its latest journal began.
	Time time.Time
	// Files counts the paths that changed; for an interrupted call, that may have.
	Files int
	// Undoes are the entries that this one takes back, when it is an undo.
	Undoes []string
	// Undone is set while an undo of all of this entry stands.
	Undone bool
	// Running is set while the call still writes its journal, and Interrupted
	// when that was never sealed.
	Running, Interrupted bool
	// Unfinished is set for an undo that has more to do.
	Unfinished bool

	// only and onEdits are what an undo was told.
	only    []string
	onEdits OnEdits
	// alreadyUndone are the paths that undos of a part of this entry have taken back.
	alreadyUndone []string
	journals      []*journalFile
}

// journalFile is what the two ends of a journal say.
type journalFile struct {
	path    string
	started time.Time
	sealed  bool
	isTool  bool
	// alive is the time up to which a change may be the work of a journal that is not sealed.
	alive int64
}

// History is a store's entries at one moment.
type History struct {
	// Entries has the one with the latest change first.
	Entries []Entry
	// Damaged lists the journals that cannot be read.
	Damaged []Problem
	store   Store
}

// Problem is a path and what is wrong with it.
type Problem struct {
	Path  string
	Cause error
}

func (s Store) create(id string, at time.Time) (*os.File, error) {
	path := filepath.Join(s.Dir, fmt.Sprintf("%016x-%s", at.UnixNano(), id))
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

func removeJournal(path string) error {
	if err := os.RemoveAll(keptFolder(path)); err != nil {
		return err
	}
	return fsys.Remove(path)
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

// Lock keeps other undos waiting. Take it before reading the History that an undo is chosen from.
func (s Store) Lock() (*fsys.Lock, error) {
	lock, err := fsys.LockFolder(s.Dir, true)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return lock, err
}

// History reads the entries.
func (s Store) History() (*History, error) {
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	h, places := &History{store: s}, map[string]int{}
	for _, name := range names {
		path := filepath.Join(s.Dir, name)
		part, err := readEnds(path)
		switch at, known := places[part.ID]; {
		case errors.Is(err, fs.ErrNotExist), err == nil && (part.isEmpty || s.isExpired(part.written)):
		case err != nil:
			h.Damaged = append(h.Damaged, Problem{path, err})
		case known:
			h.Entries[at].addOlder(part.Entry)
		default:
			places[part.ID], h.Entries = len(h.Entries), append(h.Entries, part.Entry)
		}
	}
	// An undo is newer than what it takes back, so whether it stands is known in time.
	for i := range h.Entries {
		undo := &h.Entries[i]
		if undo.Unfinished = undo.Unfinished && !undo.Undone; undo.Undone || undo.Unfinished {
			continue
		}
		for _, id := range undo.Undoes {
			if at, known := places[id]; known && len(undo.only) > 0 {
				h.Entries[at].alreadyUndone = append(h.Entries[at].alreadyUndone, undo.only...)
			} else if known {
				h.Entries[at].Undone = true
			}
		}
	}
	return h, nil
}

func (e *Entry) addOlder(older Entry) {
	e.Command, e.Files = cmp.Or(older.Command, e.Command), e.Files+older.Files
	if older.Started.Before(e.Started) {
		e.Started = older.Started
	}
	e.Running, e.Interrupted = e.Running || older.Running, e.Interrupted || older.Interrupted && e.Kind != ByUndo
	e.journals = append(older.journals, e.journals...)
}

// ends is one journal as an entry, with what it takes up.
type ends struct {
	Entry
	usage   usage
	written time.Time
	isEmpty bool
}

// readEnds reads a sealed journal's first records and its last, and all of any other.
func readEnds(path string) (found ends, err error) {
	found.Time, found.ID = parseName(filepath.Base(path))
	found.written = found.Time // so that one which cannot be opened does not look expired
	file, err := os.Open(path)
	if err != nil {
		return found, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return found, err
	}
	found.written, found.usage = info.ModTime(), usage{journals: 1, copied: info.Size()}
	last, isSealed := readSeal(file, info.Size())
	// If it is sealed and unlocked just now, it still counts as running.
	locked := !isSealed && fsys.IsLocked(path)
	var first record
	others := 0
	format, err := scan(file, info.Size(), func(r *record) bool {
		switch {
		case r.tag == began:
			first = *r
		case r.tag == undoes:
			found.Undoes = append(found.Undoes, r.path)
		case r.tag == only:
			found.only = append(found.only, r.path)
		case isSealed:
			return false
		case r.tag == sealed:
			last, isSealed = *r, true
		case r.isChange():
			if found.Files++; r.storage == linked {
				found.usage.linked += r.size
			}
		default:
			others++
		}
		return true
	})
	if err != nil {
		return found, err
	}
	found.Command, found.Session, found.Started = first.target, first.path, time.Unix(0, first.modified)
	found.Kind, found.onEdits = Kind(first.mode), OnEdits(first.uid)
	if format == 1 {
		if found.Session, found.Started = "", found.Time; first.path != "" {
			found.Kind, found.Undoes = ByUndo, []string{first.path}
		}
	}
	patience := pulse
	if found.Kind == ByTool {
		patience = toolPatience
	}
	found.journals = []*journalFile{{path, found.Time, isSealed, found.Kind == ByTool, found.written.Add(patience).UnixNano()}}
	if isSealed {
		found.Files, found.Unfinished = int(last.size), last.flags&unfinished != 0
		found.usage.linked, found.usage.copied = int64(last.sum), info.Size()+int64(last.id.inode)
	} else {
		found.Running, found.Interrupted, found.Unfinished = locked, !locked, found.Kind == ByUndo
		found.isEmpty = found.Files+others+len(found.Undoes) == 0
	}
	return found, nil
}

func readSeal(file *os.File, size int64) (last record, isSealed bool) {
	var fixed [fixedSize]byte
	if _, err := file.ReadAt(fixed[:], size-fixedSize); err != nil {
		return last, false
	}
	last.decode(fixed[:])
	return last, last.tag == sealed && last.ref == size-fixedSize
}

// records returns a journal's records, in today's format.
func (f *journalFile) records() (records []record, err error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	whole := false
	format, err := scan(file, info.Size(), func(r *record) bool {
		records, whole = append(records, *r), r.tag == sealed
		return true
	})
	if err == nil && f.sealed && !whole {
		// The middle is damaged. What precedes it is good, as in a call that was killed.
		f.sealed = false
	}
	if format == 1 {
		records = upgrade(records, f.started.UnixNano(), f.started.UnixNano())
	}
	return records, err
}

// Find returns the entry with an id.
func (h *History) Find(id string) (Entry, bool) {
	at := slices.IndexFunc(h.Entries, func(e Entry) bool { return e.ID == id })
	if at < 0 {
		return Entry{}, false
	}
	return h.Entries[at], true
}

// Stands reports whether an entry is a call or a tool's edit that has not been undone.
func (e Entry) Stands() bool { return e.Kind != ByUndo && !e.Undone }
