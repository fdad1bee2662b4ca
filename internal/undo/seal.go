//go:build unix

package undo

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// Sealed says what a journal came to.
type Sealed struct {
	// Files counts the paths that changed.
	Files int
	// Held is how many bytes of removed files still take up room, since the journal keeps them.
	Held int64
	// Evicted is the older history that has made way.
	Evicted Eviction
}

// Seal ends the journal, and drops it if nothing changed after all. What the
// call's jobs change later starts another.
func (j *Journal) Seal() (Sealed, error) { return j.seal(0) }

func (j *Journal) seal(outcome flags) (Sealed, error) {
	if j.file == nil {
		return Sealed{}, nil
	}
	j.resolveAllDoubts()
	j.noteRefChanges()
	defer j.close()
	var s *sealer
	err := j.withRoom(func() error {
		s = &sealer{Journal: j, verdicts: j.watch.verdicts()}
		s.idle, s.seed = map[uint64]struct{}{}, maphash.MakeSeed()
		return s.writeAfters(outcome)
	})
	// A file that a job keeps rewriting is saved once more, and then no longer, or it would fill the store.
	if j.saved, j.seals = s.changed, j.seals+1; j.seals == 1 || j.AlwaysSaves {
		j.saved = Seen{}
	}
	switch {
	case err != nil:
		_ = j.file.Truncate(j.size)
		return Sealed{}, fmt.Errorf("sealing the undo journal: %w", err)
	case !s.matters():
		return Sealed{}, removeJournal(j.file.Name())
	}
	return Sealed{s.files, s.linked, j.store.account(usage{1, j.size + s.counted, s.linked}, j.spared)}, nil
}

// sealer looks at what has become of each path in a journal.
type sealer struct {
	*Journal
	verdicts map[string]flags
	out      *bufio.Writer
	written  int64
	ended    int64
	batch    []followed
	// needless are the offsets of the batch's records whose kept files can go.
	needless []int64

	// idle holds the paths that are as a record found them. Later records of them only say how they were in between.
	idle          map[uint64]struct{}
	seed          maphash.Seed
	changed       Seen
	files, others int
	// counted and linked are the bytes beside the journal that count toward the bound, and that do not.
	counted, linked int64
	// gitNet is zero when the changes to git's state cancel out.
	gitNet uint64
}

func (s *sealer) matters() bool {
	return s.files+s.others > 0 || s.gitNet != 0 || s.call.Kind == ByUndo
}

func (s *sealer) writeAfters(outcome flags) error {
	s.out, s.ended = bufio.NewWriterSize(io.NewOffsetWriter(s.file, s.size), 32<<10), s.now()
	_, err := scan(s.file, s.size, func(r *record) bool {
		switch {
		case r.isChange():
			if s.batch = append(s.batch, followed{record: *r}); len(s.batch) == batchSize {
				s.followBatch()
			}
		case r.tag == gitChanged:
			s.gitNet ^= netOf(r, s.seed)
		case r.tag == remark:
			s.others++
		}
		return true
	})
	if s.followBatch(); err != nil || !s.matters() {
		return err
	}
	s.add(&record{tag: sealed, flags: outcome, ref: s.size + s.written, state: state{
		size: int64(s.files), sum: uint64(s.linked), id: identity{inode: uint64(s.counted)},
	}})
	return s.out.Flush()
}

func (s *sealer) add(r *record) {
	r.at, s.written = s.ended, s.written+r.length()
	_, _ = s.out.Write(r.append(s.out.AvailableBuffer())) // Flush reports it
}

// batchSize is how many changes are looked into at a time, and shareSize the least that are worth another processor.
const batchSize, shareSize = 1024, 64

// followed is a change, and what has become of its file.
type followed struct {
	record
	left record
	// cameToNothing is set when the path is as the change found it.
	cameToNothing bool
}

func (s *sealer) followBatch() {
	inShares(s.batch, s.look)
	for i := range s.batch {
		s.conclude(&s.batch[i].record, &s.batch[i].left, s.batch[i].cameToNothing)
	}
	inShares(s.needless, func(offsets []int64) {
		for _, offset := range offsets {
			_ = unix.Unlink(keptFile(s.file.Name(), offset))
		}
	})
	s.batch, s.needless = s.batch[:0], s.needless[:0]
}

// inShares divides work among the processors, if there is enough of it.
func inShares[T any](items []T, work func(share []T)) {
	if len(items) <= shareSize {
		work(items)
		return
	}
	var working sync.WaitGroup
	for share := range slices.Chunk(items, max(shareSize, len(items)/runtime.NumCPU()+1)) {
		working.Go(func() { work(share) })
	}
	working.Wait()
}

func (s *sealer) look(changes []followed) {
	buffer := make([]byte, smallFile)
	compare := comparer{s.store.MaxFileSize, buffer}
	var gone goneFolder
	for i := range changes {
		c := &changes[i]
		path := c.path
		if c.isMove() {
			path = c.target
		}
		path, involved := s.renames.follow(path, c.offset)
		switch c.left = (record{tag: after, path: path, ref: c.offset, flags: s.verdicts[path]}); {
		case c.tag == chmodded || c.isMove():
			c.left.state, c.left.flags = look(path), anyContent
		case !gone.held(path):
			c.left.state = inspect(path, compare.limit, buffer)
		}
		c.cameToNothing = !involved && c.left.flags != heldOpen && s.isAsItWas(&c.record, &c.left, compare)
	}
}

// conclude writes the after record for a change, unless that has come to nothing.
func (s *sealer) conclude(r, left *record, cameToNothing bool) {
	key := maphash.String(s.seed, r.path)
	_, wasIdle := s.idle[key]
	isIdle := wasIdle || cameToNothing
	if isIdle && r.tag == chmodded && !wasIdle {
		s.add(left) // it counts for nothing, but a later record may have the mode in between
		return
	} else if isIdle {
		if r.tag == before {
			s.idle[key] = struct{}{}
		}
		if r.storage == linked || r.storage == cloned {
			s.needless = append(s.needless, r.offset)
		}
		if !wasIdle && r.kind == regular && !r.id.is(left.id) {
			born := rebirth(r.id, left.id)
			born.sum, born.summed = left.sum, left.summed
			s.add(born)
		}
		return
	}
	s.add(left)
	const block = 4 << 10
	// A build's many small files could use up the inodes, and its large ones, replaced again and again, the disk.
	isRebuilt := left.kind == regular && time.Duration(s.ended-r.id.born) < 24*time.Hour && s.counted+r.size <= s.store.MaxSize/4
	isSmall := r.size <= smallFile && s.counted < s.store.MaxSize/16
	switch {
	case r.storage == cloned, r.storage == linked && (isRebuilt || isSmall):
		s.counted += max(r.size, block)
	case r.storage == linked:
		s.linked += r.size
	}
	if s.store.scope.inGit(left.path) || r.kind == absent && left.kind == absent {
		s.others++
	} else if s.changed.Add(left.path) {
		s.files++
	}
}

func (s *sealer) isAsItWas(r, left *record, compare comparer) bool {
	switch r.tag {
	case chmodded:
		return left.kind == r.kind && left.mode == r.mode
	case grown:
		return left.holds(r.id) && left.size == r.size
	case before:
		earlier := r.versionIn(s.file.Name())
		return compare.same(&earlier, &version{state: left.state}) && !relinked(r.state, left.state)
	}
	return false
}

// Leave closes the journal of an agent's tool, which has yet to make its
// changes. [Store.Conclude] seals it, given the same key.
func (j *Journal) Leave(key string) {
	if j.file != nil {
		// Of two tools with one key the later is sealed. The other counts as interrupted.
		link := j.store.waiting(key)
		_ = os.Remove(link)
		_ = os.Symlink(filepath.Base(j.file.Name()), link)
	}
	j.close()
}

// waitingPrefix starts the name of a link to a tool's journal.
const waitingPrefix = "tool."

func (s Store) waiting(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(s.Dir, waitingPrefix+hex.EncodeToString(sum[:12]))
}

// Conclude seals the journal that was left with key, if there is one.
func (s Store) Conclude(key string) (result Sealed, err error) {
	link := s.waiting(key)
	name, err := os.Readlink(link)
	if err != nil || os.Remove(link) != nil {
		return result, nil
	}
	path := filepath.Join(s.Dir, name)
	j := &Journal{store: s, buffer: make([]byte, bufferSize)}
	if j.file, err = os.OpenFile(path, os.O_RDWR, 0); errors.Is(err, os.ErrNotExist) {
		return result, nil
	} else if err != nil {
		return result, err
	}
	defer j.close()
	_ = fsys.LockOpen(int(j.file.Fd()), true) // as in create
	if j.size, err = j.file.Seek(0, io.SeekEnd); err != nil {
		return result, err
	}
	j.opened = time.Now()
	return j.Seal()
}
