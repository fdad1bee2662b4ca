//go:build unix

package undo

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

type kind uint8

const (
	absent kind = iota
	regular
	folder
	symlink
	special // a socket or a device, which only its maker can bring back
	unknown // behind a folder that cannot be searched
	fifo
)

// identity tells one file from another. File systems reuse inodes at once, so
// it includes the time of birth, which is 0 where that is not kept.
type identity struct {
	inode uint64
	born  int64
}

func (id identity) is(other identity) bool {
	return id.inode == other.inode && (id.born == other.born || id.born == 0 || other.born == 0)
}

// state is what one path holds. Its times are in nanoseconds.
type state struct {
	kind     kind
	mode     uint32
	uid, gid uint32
	size     int64
	modified int64
	// sum is the content's CRC, if summed is set.
	sum    uint64
	summed bool
	shared bool // it has other hard links
	id     identity
	target string // of a symbolic link
	mount  uint64 // which a rename cannot leave; not stored
}

// stateOf leaves out what a file's type does not have.
func stateOf(info fsys.Info) state {
	s := state{
		mode: info.Mode & 0o7777, uid: info.UID, gid: info.GID, size: info.Size, modified: info.Modified, shared: info.Shared,
		id: identity{info.Inode, info.Born}, mount: info.Mount,
	}
	switch info.Mode & unix.S_IFMT {
	case 0:
		return state{}
	case unix.S_IFREG:
		s.kind = regular
		return s
	case unix.S_IFDIR:
		s.kind = folder
	case unix.S_IFIFO:
		s.kind = fifo
	case unix.S_IFLNK:
		s.kind, s.mode = symlink, 0
	default:
		s.kind, s.mode = special, 0
	}
	s.size, s.shared = 0, false
	return s
}

func describe(dir int, name string) (state, error) {
	info, err := fsys.Describe(dir, name)
	return stateOf(info), err
}

// holds reports whether the path is there, and is that very file.
func (s state) holds(id identity) bool { return s.kind != absent && s.id.is(id) }

// glance describes path in one system call, so it follows links among the
// path's folders. What it finds is read only through openToRead, which does not.
func glance(path string) state {
	found, err := describe(unix.AT_FDCWD, path)
	if err == nil && found.kind == regular || fsys.IsAbsent(err) {
		return found
	}
	return look(path)
}

// look describes path, and follows no link.
func look(path string) (found state) {
	err := fsys.InParentNoLinks(path, func(dir int, name string) (err error) {
		if found, err = describe(dir, name); err == nil && found.kind == symlink {
			var target [4096]byte
			var n int
			n, err = unix.Readlinkat(dir, name, target[:])
			found.target = string(target[:max(n, 0)])
		}
		return err
	})
	switch {
	case fsys.IsAbsent(err):
		return state{}
	case err != nil:
		return state{kind: unknown}
	}
	return found
}

// goneFolder spares a look at each file of a folder that was removed.
type goneFolder struct {
	path   string
	isGone bool
}

// held reports whether the folder that held path has gone.
func (f *goneFolder) held(path string) bool {
	if parent := parentOf(path); parent != f.path {
		_, err := fsys.Describe(unix.AT_FDCWD, parent)
		*f = goneFolder{parent, fsys.IsAbsent(err)}
	}
	return f.isGone
}

// openToRead leaves the time of access alone where it may, since a new one costs a write.
func openToRead(path string) (int, error) {
	fd, err := fsys.OpenNoLinks(path, unix.O_RDONLY|keepAccessTime)
	if errors.Is(err, unix.EPERM) { // another user's file
		return fsys.OpenNoLinks(path, unix.O_RDONLY)
	}
	return fd, err
}

// inspect describes path, with the checksum of a file of at most limit bytes.
func inspect(path string, limit int64, buffer []byte) state {
	found := glance(path)
	if found.kind != regular {
		return found
	} else if found.size > limit {
		return look(path)
	}
	fd, err := openToRead(path)
	if err != nil {
		return look(path)
	}
	defer unix.Close(fd)
	found.sum, err = copySummed(io.Discard, &reader{fd: fd}, found.size, buffer)
	found.summed = err == nil
	return found
}

func isBeingWritten(path string) bool {
	fd, err := openToRead(path)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	return hasWriter(fd)
}

// walk visits path and all below it, a folder before its content. visit may
// return fs.SkipDir.
func walk(path string, visit func(path string, found state) error) error {
	found := glance(path)
	if err := visit(path, found); err == fs.SkipDir { //nolint:errorlint // a signal, never wrapped
		return nil
	} else if err != nil || found.kind != folder {
		return err
	}
	names, _ := fsys.ListNoLinks(path) // one that cannot be read counts as empty
	for _, name := range names {
		if err := walk(filepath.Join(path, name), visit); err != nil {
			return err
		}
	}
	return nil
}

// copySummed copies exactly size bytes and returns their CRC.
func copySummed(to io.Writer, from io.Reader, size int64, buffer []byte) (uint64, error) {
	var sum uint32
	for size > 0 {
		chunk := buffer[:min(size, int64(len(buffer)))]
		if _, err := io.ReadFull(from, chunk); err != nil {
			return 0, err
		}
		if _, err := to.Write(chunk); err != nil {
			return 0, err
		}
		sum, size = crc32.Update(sum, crc32.IEEETable, chunk), size-int64(len(chunk))
	}
	return uint64(sum), nil
}

// parentOf is filepath.Dir for a path that is clean and absolute.
func parentOf(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 1)] }

// upward yields path, and then each folder above it short of the root.
func upward(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for len(path) > 1 && yield(path) {
			path = parentOf(path)
		}
	}
}
