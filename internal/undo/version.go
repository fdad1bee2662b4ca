//go:build unix

package undo

import (
	"io"
	"os"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// version is a state, with the place where its content can be read.
type version struct {
	state
	source source
}

// source is a file that holds content, at an offset. Its zero value is content that was not saved.
type source struct {
	storage storage
	path    string
	offset  int64
}

func (s source) open() (fd int, err error) {
	switch s.storage {
	case nowhere:
		return -1, errNotSaved
	case inPlace:
		fd, err = openToRead(s.path)
	default:
		fd, err = unix.Open(s.path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return -1, &os.PathError{Op: "open", Path: s.path, Err: err}
	}
	return fd, nil
}

// exists reports whether the file that holds the content is still there.
func (v *version) exists() bool { return fsys.Exists(v.source.path) }

// copyTo writes the content, and fails if it is not what was saved.
func (v *version) copyTo(to io.Writer, buffer []byte) (sum uint64, err error) {
	fd, err := v.source.open()
	if err != nil {
		return 0, err
	}
	defer unix.Close(fd)
	if sum, err = copySummed(to, &reader{fd, v.source.offset}, v.size, buffer); err == nil && v.summed && sum != v.sum {
		err = errDamaged
	}
	return sum, err
}

// comparer compares versions, and reads those of up to limit bytes where it must.
type comparer struct {
	limit  int64
	buffer []byte
}

func newComparer(limit int64) comparer { return comparer{limit, make([]byte, bufferSize)} }

func (c comparer) same(a, b *version) bool { return a.mode == b.mode && c.sameContent(a, b) }

// sameContent trusts the time only when a checksum is not to be had cheaply.
func (c comparer) sameContent(a, b *version) bool {
	switch {
	case a.kind != b.kind || a.size != b.size || a.target != b.target:
		return false
	case a.kind != regular || a.size == 0:
		return true
	case !a.summed && !b.summed && (a.modified == b.modified || a.size > c.limit), !c.sum(a), !c.sum(b):
		return a.modified == b.modified
	}
	return a.sum == b.sum
}

func (c comparer) sum(v *version) bool {
	if !v.summed {
		sum, err := v.copyTo(io.Discard, c.buffer)
		v.sum, v.summed = sum, err == nil
	}
	return v.summed
}

// relinked reports whether a path has been replaced, where either file has other hard links.
func relinked(before, now state) bool { return (before.shared || now.shared) && !before.id.is(now.id) }

// endSize is how much of a file's end shows that it has only grown.
const endSize = 4096

// sumOfEnd returns the CRC of what precedes an offset in the content.
func (v version) sumOfEnd(end int64, buffer []byte) (uint64, error) {
	v.size, v.summed = min(end, endSize), false
	v.source.offset += end - v.size
	return v.copyTo(io.Discard, buffer)
}
