//go:build unix

package undo

import (
	"hash/crc32"
	"io"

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

// state is what one path holds.
type state struct {
	kind     kind
	mode     uint32
	uid, gid uint32
	size     int64
	// sum is the content's CRC. For a file too large to save, or unreadable,
	// it is the modification time instead.
	sum    uint64
	inode  uint64
	shared bool   // it has other hard links
	target string // of a symbolic link
}

func (s state) same(other state) bool {
	return s.kind == other.kind && s.mode == other.mode && s.size == other.size && s.sum == other.sum && s.target == other.target
}

// look describes path, leaving sum as the modification time. For a regular
// file it also returns an open descriptor, or -1 and the reason.
func look(path string) (found state, fd int, unreadable error) {
	fd = -1
	var stat unix.Stat_t
	err := fsys.InParentNoLinks(path, func(dir int, name string) error {
		if err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		switch stat.Mode & unix.S_IFMT {
		case unix.S_IFREG:
			if fd, unreadable = unix.Openat(dir, name, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); unreadable == nil {
				return unix.Fstat(fd, &stat)
			}
		case unix.S_IFLNK:
			var target [4096]byte
			n, err := unix.Readlinkat(dir, name, target[:])
			found.target = string(target[:max(n, 0)])
			return err
		}
		return nil
	})
	if fd >= 0 && (err != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG) {
		unix.Close(fd)
		fd = -1
	}
	switch {
	case fsys.IsAbsent(err):
		return state{}, -1, nil
	case err != nil:
		return state{kind: unknown}, -1, err
	}
	found.uid, found.gid, found.inode = stat.Uid, stat.Gid, stat.Ino
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		found.kind, found.mode, found.shared = regular, uint32(stat.Mode)&0o7777, stat.Nlink > 1
		found.size, found.sum = stat.Size, uint64(stat.Mtim.Nano())
	case unix.S_IFDIR:
		found.kind, found.mode = folder, uint32(stat.Mode)&0o7777
	case unix.S_IFLNK:
		found.kind = symlink
	case unix.S_IFIFO:
		found.kind, found.mode = fifo, uint32(stat.Mode)&0o7777
	default:
		found.kind = special
	}
	return found, fd, unreadable
}

// inspect describes path, with the checksum of a file of at most limit bytes.
func inspect(path string, limit int64, buffer []byte) state {
	found, fd, _ := look(path)
	if fd < 0 {
		return found
	}
	defer unix.Close(fd)
	if found.size <= limit {
		if sum, err := copySummed(io.Discard, descriptor(fd), found.size, buffer); err == nil {
			found.sum = sum
		}
	}
	return found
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

// descriptor reads a file without the system calls that an os.File adds.
type descriptor int

func (d descriptor) Read(buffer []byte) (int, error) {
	n, err := unix.Read(int(d), buffer)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return max(n, 0), err
}
