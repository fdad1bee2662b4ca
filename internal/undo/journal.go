//go:build unix

package undo

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

const (
	bufferSize = 128 << 10
	// pulse is how often an open journal's modification time is renewed. If
	// its writer is killed, that time says when the call ended.
	pulse = 100 * time.Millisecond
	// maxCommand is how much of a call's text is kept for listing.
	maxCommand = 1024
	// roomForNames is what a journal may take beyond the store's bound, for records without content.
	roomForNames = 256 << 20
)

// Kind says what made an entry.
type Kind uint8

// The kinds.
const (
	ByShell Kind = iota
	ByTool       // an agent's own file tool
	ByUndo
)

// Call says whose changes a journal holds.
type Call struct {
	ID, Session, Command string
	Kind                 Kind
	Started              time.Time
}

// Journal records one call's changes. It touches no file until the first one,
// and is not safe for concurrent use.
type Journal struct {
	// Accept is asked whether a change may go ahead although its file cannot be
	// saved. If not, or if it is nil, the method that was told of the change returns the Loss.
	Accept func(*Loss) bool
	// Failed, if set, is told why a change that destroys nothing was not recorded.
	Failed func(error)
	// AlwaysSaves has a file saved again after every seal, and not only after the first.
	AlwaysSaves bool

	store Store
	call  Call
	// opening are an undo's further first records.
	opening []record
	onEdits OnEdits
	// spared are the ids that must not be evicted to make room.
	spared []string
	seals  int
	buffer []byte
	// saved holds the paths whose earlier content is on record, so that they may change freely.
	saved Seen
	// noClones is set once the file system has refused one.
	noClones bool
	sitting
}

// sitting is what lasts as long as one journal file is open.
type sitting struct {
	file   *os.File
	opened time.Time
	size   int64
	// copies counts the files whose content is in the journal, and copied their bytes.
	copies int
	copied int64
	stop   chan struct{}
	watch  *watch
	// kept is the folder beside the journal, once that exists.
	kept    *os.File
	source  openFolder
	renames renames
	doubts  doubts
	// copying maps a path beyond the scope to where it was last to be renamed.
	// Between two mounts that fails, and mv copies the file and removes it.
	copying map[string]string
	// hardLinks is nil until it is needed, and whenever it may be out of date.
	hardLinks map[uint64][]string
	// wereShared are the files that had other names when one was removed.
	wereShared map[identity]bool
	git        gitRecorder
}

// Begin returns the journal for a call. Several may share an id, one after the
// other, and are then undone together.
func (s Store) Begin(call Call) *Journal {
	call.Command = call.Command[:min(len(call.Command), maxCommand)]
	if call.Session = call.Session[:min(len(call.Session), maxText)]; call.Started.IsZero() {
		call.Started = time.Now()
	}
	return &Journal{store: s, call: call}
}

// IsOpen reports whether the journal has records that are not sealed.
func (j *Journal) IsOpen() bool { return j.file != nil }

// now never runs backwards within one journal.
func (j *Journal) now() int64 { return j.opened.UnixNano() + int64(time.Since(j.opened)) }

// note writes a record of a change that destroys nothing.
func (j *Journal) note(r *record) bool {
	err := j.write(r)
	j.report(err)
	return err == nil
}

func (j *Journal) report(err error) {
	if err != nil && j.Failed != nil {
		j.Failed(err)
	}
}

func (j *Journal) write(r *record) error {
	return j.withRoom(func() error {
		if j.size > j.store.MaxSize+roomForNames {
			return ErrFull
		}
		r.at, r.offset = j.now(), j.size
		return j.commit(r.append(j.buffer[:0]), r.length())
	})
}

// withRoom runs a write on the open journal. When the disk is full, older history makes way.
func (j *Journal) withRoom(write func() error) error {
	for {
		err := j.open()
		if err == nil {
			err = write()
		}
		if !isDiskFull(err) || !j.store.makeRoom(j.spared) {
			return err
		}
	}
}

func (j *Journal) ensureOpen() error { return j.withRoom(func() error { return nil }) }

func isDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

func (j *Journal) writeWithContent(r *record, from int) error {
	if free, _ := j.store.space(r.size); r.size > free {
		return ErrDiskFull // evicting all of the history might not be enough
	}
	return j.withRoom(func() (err error) {
		length, content := r.length()+r.size, &reader{fd: from}
		inOneWrite := length <= bufferSize
		if inOneWrite {
			r.sum, err = copySummed(io.Discard, content, r.size, j.buffer[r.length():])
		} else {
			r.sum, err = copySummed(io.NewOffsetWriter(j.file, j.size+r.length()), content, r.size, j.buffer)
		}
		if err != nil {
			_ = j.file.Truncate(j.size)
			return err
		}
		r.storage, r.summed, r.at, r.offset, r.end = inline, true, j.now(), j.size, j.size+r.length()
		data := r.append(j.buffer[:0])
		if inOneWrite {
			data = data[:length]
		}
		if err = j.commit(data, length); err == nil {
			j.copies, j.copied = j.copies+1, j.copied+r.size
		}
		return err
	})
}

// reader reads a descriptor from an offset, whatever its position.
type reader struct {
	fd     int
	offset int64
}

func (r *reader) Read(buffer []byte) (int, error) {
	n, err := unix.Pread(r.fd, buffer, r.offset)
	if n = max(n, 0); n == 0 && err == nil {
		err = io.EOF
	}
	r.offset += int64(n)
	return n, err
}

// writeBeside has place put the content in a file of its own, and writes the record.
func (j *Journal) writeBeside(r *record, as storage, place func(dir int, name string) error) error {
	return j.withRoom(func() (err error) {
		if j.kept == nil {
			if err = os.MkdirAll(keptFolder(j.file.Name()), 0o700); err != nil {
				return err
			} else if j.kept, err = os.Open(keptFolder(j.file.Name())); err != nil {
				return err
			}
		}
		r.storage, r.at, r.offset = as, j.now(), j.size
		dir, name := int(j.kept.Fd()), strconv.FormatInt(r.offset, 10)
		if err = place(dir, name); err == nil {
			err = j.commit(r.append(j.buffer[:0]), r.length())
		}
		if err != nil {
			r.storage = nowhere
			_ = unix.Unlinkat(dir, name, 0)
		}
		return err
	})
}

func (j *Journal) writeLinked(r *record) error {
	return j.writeBeside(r, linked, func(kept int, keptName string) error {
		dir, err := j.source.at(parentOf(r.path))
		if err != nil {
			return err
		}
		return unix.Linkat(dir, filepath.Base(r.path), kept, keptName, 0)
	})
}

// openFolder keeps a folder open while many files leave it.
type openFolder struct {
	path   string
	fd     int
	opened time.Time
}

func (f *openFolder) at(path string) (fd int, err error) {
	const fresh = time.Millisecond // the journal is not told of renames that others make
	if f.path != path || time.Since(f.opened) > fresh {
		f.close()
		if f.fd, err = fsys.OpenFolderNoLinks(path); err == nil {
			f.path, f.opened = path, time.Now()
		}
	}
	return f.fd, err
}

func (f *openFolder) close() {
	if f.path != "" {
		unix.Close(f.fd)
		f.path = ""
	}
}

func (j *Journal) writeCloned(r *record, from int) error {
	return j.writeBeside(r, cloned, func(kept int, name string) error {
		to, err := unix.Openat(kept, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, 0o600)
		if err != nil {
			return err
		}
		defer unix.Close(to)
		return clone(to, from)
	})
}

// keptFolder holds the content that is not inside a journal.
func keptFolder(journal string) string {
	dir, name := filepath.Split(journal)
	return dir + "kept/" + name
}

func keptFile(journal string, offset int64) string {
	return keptFolder(journal) + "/" + strconv.FormatInt(offset, 10)
}

// versionIn returns what a record of the journal at that path describes.
func (r *record) versionIn(journal string) version {
	switch r.storage {
	case nowhere:
		return version{state: r.state}
	case inline:
		return version{r.state, source{inline, journal, r.end}}
	}
	return version{r.state, source{storage: r.storage, path: keptFile(journal, r.offset)}}
}

// commit writes data at the journal's end, which then grows by length. The
// write is not buffered: it must outlive a SIGKILL.
func (j *Journal) commit(data []byte, length int64) error {
	if _, err := j.file.WriteAt(data, j.size); err != nil {
		_ = j.file.Truncate(j.size)
		return err
	}
	j.size += length
	return nil
}

func (j *Journal) open() (err error) {
	if j.file != nil {
		return nil
	}
	j.opened = time.Now()
	if j.file, err = j.store.create(j.call.ID, j.opened); err != nil {
		return err
	}
	if j.buffer == nil {
		j.buffer = make([]byte, bufferSize)
	}
	first := record{tag: began, path: j.call.Session, at: j.now(), state: state{
		target: j.call.Command, size: j.store.MaxFileSize, modified: j.call.Started.UnixNano(), mode: uint32(j.call.Kind), uid: uint32(j.onEdits),
	}}
	header := first.append([]byte(magic + strconv.Itoa(formatVersion) + "\n"))
	for _, r := range j.opening {
		header = r.append(header)
	}
	if err := j.commit(header, int64(len(header))); err != nil {
		_ = os.Remove(j.file.Name())
		j.file.Close()
		j.file = nil
		return err
	}
	j.stop, j.watch = make(chan struct{}), &watch{}
	go beat(j.file.Name(), j.watch, j.stop)
	return nil
}

func beat(path string, watch *watch, stop <-chan struct{}) {
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			_ = unix.Utimes(path, nil)
			watch.settle()
		}
	}
}

// close ends the sitting, whether or not it is sealed.
func (j *Journal) close() {
	if j.file != nil {
		if j.stop != nil {
			close(j.stop)
		}
		j.file.Close()
		j.kept.Close()
		j.source.close()
	}
	j.sitting = sitting{}
}
