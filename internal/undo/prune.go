//go:build unix

package undo

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
)

const (
	maxJournals = 5000
	// prunePeriod is how often the store is looked through while it is within its bounds.
	prunePeriod = time.Hour
	// reserveSize is what the store sets aside, so that an undo can be recorded on a full disk.
	reserveSize = 256 << 10
	// heldAtLeast is how long removed files are kept although they take more room than the disk has left.
	heldAtLeast = 24 * time.Hour
	// maxEvictions is how many sessions' losses are remembered.
	maxEvictions = 200

	tallyFormat   = "gsh tally 1 %20d %20d %20d %20d\n"
	evictedHeader = "gsh evicted 1\n"
)

// usage is what journals take up.
type usage struct {
	journals int64
	// copied counts toward undo.max_size. linked is files that were removed, and took that room before.
	copied, linked int64
}

func (u *usage) add(more usage) {
	*u = usage{u.journals + more.journals, u.copied + more.copied, u.linked + more.linked}
}

// Eviction is history that was dropped before its time.
type Eviction struct {
	Calls int
	// Until is when the newest of them ran.
	Until time.Time
	Why   string
}

func (e Eviction) String() string {
	return fmt.Sprintf("%s from %s or earlier can no longer be undone, because %s", safetext.Counted(e.Calls, "call"), e.Until.Format("2006-01-02 15:04"), e.Why)
}

// account adds a journal to the tally, and prunes the store if that is due. The
// tally spares each call a look at every journal.
func (s Store) account(added usage, spared []string) (evicted Eviction) {
	fd, err := unix.Open(filepath.Join(s.Dir, "tally"), unix.O_RDWR|unix.O_CREAT|unix.O_CLOEXEC, 0o600)
	if err != nil {
		evicted, _ = s.prune(spared)
		return evicted
	}
	defer unix.Close(fd)
	_ = fsys.LockOpen(fd, true) // without locks the tally drifts until the next pruning
	var text [128]byte
	var total usage
	var pruned int64
	n, _ := unix.Pread(fd, text[:], 0)
	_, err = fmt.Sscanf(string(text[:max(n, 0)]), tallyFormat, &total.journals, &total.copied, &total.linked, &pruned)
	total.add(added)
	age := time.Since(time.Unix(pruned, 0))
	if err != nil || age < 0 || age > prunePeriod || s.isExpired(time.Unix(pruned, 0)) ||
		total.journals > maxJournals || total.copied > s.MaxSize || total.linked > 0 && s.isDiskLow() {
		evicted, total = s.prune(spared)
		pruned = time.Now().Unix()
	}
	_, _ = unix.Pwrite(fd, fmt.Appendf(nil, tallyFormat, total.journals, total.copied, total.linked, pruned), 0)
	return evicted
}

// Prune drops what is past its age, or beyond the store's bounds.
func (s Store) Prune() Eviction {
	evicted, _ := s.prune(nil)
	return evicted
}

func (s Store) isExpired(written time.Time) bool {
	return s.MaxAge > 0 && time.Since(written) > s.MaxAge
}

// space returns the room on the store's disk. For a small write it does not trouble to look.
func (s Store) space(wanted int64) (free, total int64) {
	var disk unix.Statfs_t
	if wanted <= bufferSize || unix.Statfs(fsys.NearestExisting(s.Dir), &disk) != nil || disk.Blocks == 0 {
		return math.MaxInt64, math.MaxInt64
	}
	return int64(disk.Bavail) * int64(disk.Bsize), int64(disk.Blocks) * int64(disk.Bsize) //nolint:unconvert // narrower on macOS
}

func (s Store) isDiskLow() bool {
	free, total := s.space(math.MaxInt64)
	return free < min(total/50, 256<<20)
}

// prune removes the oldest journals until the rest are well within the bounds.
// The newest stays: it was kept within them as it was written.
func (s Store) prune(spared []string) (evicted Eviction, total usage) {
	all := s.survey()
	if len(all) == 0 {
		return evicted, total
	}
	for _, journal := range all {
		total.add(journal.usage)
	}
	maxCopied, maxCount := s.MaxSize, int64(maxJournals)
	if total.copied > maxCopied || total.journals > maxCount {
		maxCopied, maxCount = maxCopied-maxCopied/10, maxCount-maxCount/10
	}
	var gone []ends
	for i, journal := range slices.Backward(all) {
		why := ""
		switch free, _ := s.space(journal.usage.linked); {
		case journal.Running || slices.Contains(spared, journal.ID):
			continue
		case s.isExpired(journal.written):
		case i == 0:
			continue
		case total.copied > maxCopied:
			why = "the store has reached undo.max_size"
		case total.journals > maxCount:
			why = fmt.Sprintf("the store holds %d calls at most", maxJournals)
		case journal.usage.linked > bufferSize && (s.isDiskLow() || total.linked > free && time.Since(journal.written) > heldAtLeast):
			why = "the disk is short of room"
		default:
			continue
		}
		if removeJournal(journal.path()) != nil {
			continue
		}
		total.add(usage{-1, -journal.usage.copied, -journal.usage.linked})
		if gone = append(gone, journal); why != "" {
			evicted = Eviction{evicted.Calls + 1, journal.Time, why}
		}
	}
	s.noteEvicted(gone)
	s.tidy()
	return evicted, total
}

// survey returns every journal, newest first. A damaged one only takes up its size.
func (s Store) survey() (all []ends) {
	names, _ := s.names()
	for _, name := range names {
		path := filepath.Join(s.Dir, name)
		journal, _ := readEnds(path)
		journal.journals = []*journalFile{{path: path}}
		all = append(all, journal)
	}
	return all
}

func (e ends) path() string { return e.journals[0].path }

// tidy removes what belongs to no journal, and sets the reserve aside.
func (s Store) tidy() {
	names, _ := fsys.List(s.Dir, -1)
	for _, name := range names {
		if path := filepath.Join(s.Dir, name); strings.HasPrefix(name, waitingPrefix) {
			if _, err := os.Stat(path); os.IsNotExist(err) {
				_ = os.Remove(path)
			}
		}
	}
	kept, _ := fsys.List(filepath.Join(s.Dir, "kept"), -1)
	for _, name := range kept {
		if _, err := os.Stat(filepath.Join(s.Dir, name)); os.IsNotExist(err) {
			_ = os.RemoveAll(keptFolder(filepath.Join(s.Dir, name)))
		}
	}
	if _, err := os.Stat(s.reserve()); err != nil && !s.isDiskLow() {
		_ = os.WriteFile(s.reserve(), make([]byte, min(reserveSize, s.MaxSize/16)), 0o600)
	}
}

func (s Store) reserve() string { return filepath.Join(s.Dir, "reserve") }

// MakeRoom is for gsh's other writes. If err says that the disk is full, it
// gives up the oldest history, and reports whether the write is worth repeating.
func (s Store) MakeRoom(err error) bool { return isDiskFull(err) && s.makeRoom(nil) }

// makeRoom frees the reserve, or else the oldest journal but never the newest.
func (s Store) makeRoom(spared []string) bool {
	if os.Remove(s.reserve()) == nil {
		return true
	}
	all := slices.DeleteFunc(s.survey(), func(journal ends) bool { return journal.Running })
	for i, journal := range slices.Backward(all) {
		if i > 0 && !slices.Contains(spared, journal.ID) && removeJournal(journal.path()) == nil {
			s.noteEvicted([]ends{journal})
			if s.OnFullDisk != nil {
				s.OnFullDisk(Eviction{1, journal.Time, "the disk is full"})
			}
			return true
		}
	}
	return false
}

// Forget drops entries for good, and returns how many bytes that frees.
func (s Store) Forget(entries []Entry) (freed int64, err error) {
	var gone []ends
	defer func() { s.noteEvicted(gone) }()
	for _, entry := range entries {
		if entry.Running {
			return freed, runningError(entry)
		}
		for _, file := range entry.journals {
			journal, _ := readEnds(file.path)
			if err := removeJournal(file.path); err != nil {
				return freed, err
			}
			freed, gone = freed+journal.usage.copied+journal.usage.linked, append(gone, journal)
		}
	}
	return freed, nil
}

// Evicted returns, for each session that has lost history, when the newest of the lost calls started.
func (s Store) Evicted() map[string]time.Time {
	sessions := map[string]time.Time{}
	content, _ := fsys.Read(filepath.Join(s.Dir, "evicted"), fsys.SmallFile)
	lines, _ := strings.CutPrefix(string(content), evictedHeader)
	for line := range strings.Lines(lines) {
		stamp, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		nanoseconds, err := strconv.ParseInt(stamp, 10, 64)
		if session, err2 := strconv.Unquote(quoted); err == nil && err2 == nil {
			sessions[session] = time.Unix(0, nanoseconds)
		}
	}
	return sessions
}

func (s Store) noteEvicted(gone []ends) {
	if len(gone) == 0 {
		return
	}
	sessions := s.Evicted()
	for _, journal := range gone {
		if journal.Kind != ByUndo && journal.Started.After(sessions[journal.Session]) {
			sessions[journal.Session] = journal.Started
		}
	}
	newestFirst := slices.SortedFunc(maps.Keys(sessions), func(a, b string) int { return sessions[b].Compare(sessions[a]) })
	content := []byte(evictedHeader)
	for _, session := range newestFirst[:min(len(newestFirst), maxEvictions)] {
		content = fmt.Appendf(content, "%d %q\n", sessions[session].UnixNano(), session)
	}
	_ = fsys.ReplaceQuickly(filepath.Join(s.Dir, "evicted"), content) // it only serves a note
}
