//go:build unix

package undo

import (
	"bufio"
	"errors"
	"fmt"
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
)

// The limits that keep a file from being saved.
var (
	ErrTooLarge = errors.New("it is larger than undo.max_file_size")
	ErrFull     = errors.New("this call has filled undo.max_size")
)

// Journal records one call's changes. It touches no file until the first one,
// and is not safe for concurrent use.
type Journal struct {
	// Unsaved, if set, is told of each path that cannot be restored.
	Unsaved func(path string, cause error)

	store               Store
	scope               *Scope
	id, command, undoes string

	file   *os.File
	size   int64
	saved  Seen
	buffer []byte
	stop   chan struct{}
}

// Begin returns the journal for a call. Several may share an id, one after the
// other, and are then undone together.
func (s Store) Begin(id, command string, scope *Scope) *Journal {
	return &Journal{store: s, scope: scope, id: id, command: command[:min(len(command), maxCommand)]}
}

// Creating records that nothing is at path, where a file or folder is about to be made.
func (j *Journal) Creating(path string, isFolder bool) {
	if j.scope.Covers(path, isFolder) && j.saved.Add(path) {
		j.report(path, j.write(record{tag: before, path: path}))
	}
}

// Save records what is at path, unless this call has already changed it.
func (j *Journal) Save(path string, isFolder bool) {
	if j.scope.Covers(path, isFolder) {
		j.report(path, j.save(path))
	}
}

// SaveTree is like Save for path and everything below it.
func (j *Journal) SaveTree(path string) { j.Renaming(path, "") }

// Renaming records everything that a rename takes away from one place and
// adds to the other. What is ignored, or cannot be saved, is recorded by its
// new name, so that it can be moved back.
func (j *Journal) Renaming(from, to string) {
	stat, err := fsys.StatNoLinks(from)
	if err != nil {
		j.Save(from, false)
		return
	}
	isFolder := stat.Mode&unix.S_IFMT == unix.S_IFDIR
	leaves, arrives := j.scope.Covers(from, isFolder), j.scope.Covers(to, isFolder)
	if !leaves && !arrives && (j.scope.treeOf(from) == nil || !j.scope.Covers(from, false) && !j.scope.Covers(to, false)) {
		return
	}
	canReturn := j.scope.treeOf(from) != nil && j.scope.treeOf(to) != nil
	unfit := j.fits(stat.Size) != nil && !j.saved.Has(from) && stat.Mode&unix.S_IFMT == unix.S_IFREG
	if canReturn && (isFolder && !leaves || unfit && leaves) {
		if _, err := fsys.StatNoLinks(to); err == nil {
			j.Save(to, isFolder)
		}
		j.report(from, j.write(record{tag: moved, path: from, state: state{target: to, inode: stat.Ino}}))
		return
	}
	j.Save(from, isFolder)
	j.Save(to, isFolder)
	if isFolder && (leaves || arrives) {
		j.renamingChildren(from, to)
	}
}

func (j *Journal) renamingChildren(from, to string) {
	fd, err := fsys.OpenNoLinks(from, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		j.report(from, err)
		return
	}
	dir := os.NewFile(uintptr(fd), from)
	defer dir.Close()
	for err == nil {
		var names []string
		names, err = dir.Readdirnames(256)
		for _, name := range names {
			if to == "" {
				j.Renaming(filepath.Join(from, name), "")
			} else {
				j.Renaming(filepath.Join(from, name), filepath.Join(to, name))
			}
		}
	}
}

func (j *Journal) report(path string, err error) {
	if err != nil && j.Unsaved != nil {
		j.Unsaved(path, err)
	}
}

// fits leaves a tenth of the store for the names of what no longer fits.
func (j *Journal) fits(size int64) error {
	switch {
	case size > j.store.MaxFileSize:
		return ErrTooLarge
	case j.size+size > j.store.MaxSize-j.store.MaxSize/10:
		return ErrFull
	}
	return nil
}

func (j *Journal) save(path string) error {
	if !j.saved.Add(path) {
		return nil
	}
	found, fd, unsaved := look(path)
	r := record{tag: before, path: path, state: found}
	if fd >= 0 {
		defer unix.Close(fd)
		if unsaved = j.fits(found.size); unsaved == nil {
			if unsaved = j.writeWithContent(r, fd); unsaved == nil {
				return nil
			}
		}
	}
	if err := j.write(r); unsaved == nil {
		return err
	}
	return unsaved
}

func (j *Journal) write(r record) error {
	if err := j.open(); err != nil {
		return err
	}
	if j.size+r.length() > j.store.MaxSize {
		return ErrFull
	}
	return j.commit(r.append(j.buffer[:0]), r.length())
}

func (j *Journal) writeWithContent(r record, source int) (err error) {
	if err := j.open(); err != nil {
		return err
	}
	r.stored = true
	length := r.length() + r.size
	inOneWrite := length <= bufferSize
	if inOneWrite {
		r.sum, err = copySummed(io.Discard, descriptor(source), r.size, j.buffer[r.length():])
	} else {
		r.sum, err = copySummed(io.NewOffsetWriter(j.file, j.size+r.length()), descriptor(source), r.size, j.buffer)
	}
	if err != nil {
		_ = j.file.Truncate(j.size)
		return err
	}
	data := r.append(j.buffer[:0])
	if inOneWrite {
		data = data[:length]
	}
	return j.commit(data, length)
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
	if j.file, err = j.store.create(j.id); err != nil {
		return err
	}
	if j.buffer == nil {
		j.buffer = make([]byte, bufferSize)
	}
	header := record{tag: began, path: j.undoes, state: state{target: j.command, size: j.store.MaxFileSize}}.
		append([]byte(magic + strconv.Itoa(version) + "\n"))
	if err := j.commit(header, int64(len(header))); err != nil {
		_ = os.Remove(j.file.Name())
		j.file.Close()
		j.file = nil
		return err
	}
	j.stop = make(chan struct{})
	go beat(j.file.Name(), j.stop)
	return nil
}

func beat(path string, stop <-chan struct{}) {
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			_ = unix.Utimes(path, nil)
		}
	}
}

// Seal ends the journal, and drops it if nothing changed after all. Later
// changes to other paths start another, so that a job which keeps rewriting one
// file does not fill the store.
func (j *Journal) Seal() error {
	if j.file == nil {
		return nil
	}
	close(j.stop)
	file, size := j.file, j.size
	j.file, j.size = nil, 0
	defer file.Close()

	out := bufio.NewWriterSize(io.NewOffsetWriter(file, size), 32<<10)
	var changed int64
	err := scan(file, size, func(r record) {
		switch r.tag {
		case before:
			if now := inspect(r.path, j.store.MaxFileSize, j.buffer); !now.same(r.state) && !untouched(r) {
				changed++
				_, _ = out.Write(record{tag: after, path: r.path, state: now}.append(out.AvailableBuffer()))
			}
		case moved:
			if stat, err := fsys.StatNoLinks(r.path); err != nil || stat.Ino != r.inode {
				changed++
			}
		}
	})
	if err == nil && changed == 0 {
		return os.Remove(file.Name())
	}
	_, _ = out.Write(record{tag: sealed, state: state{size: changed}}.append(nil))
	if err = errors.Join(err, out.Flush()); err != nil {
		return fmt.Errorf("sealing the undo journal: %w", err)
	}
	j.store.prune()
	return nil
}

// untouched reports whether a file that was not saved, and so has a time in
// place of a checksum, is still as it was.
func untouched(r record) bool {
	return r.kind == regular && !r.stored && inspect(r.path, -1, nil).same(r.state)
}
