//go:build unix

package nofollow

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrNotRegular is returned for a folder or a special file where content was wanted.
var ErrNotRegular = errors.New("not a regular file")

// Open opens a clean, absolute path. It does not block on a FIFO.
func Open(path string, flags int) (fd int, err error) {
	flags |= unix.O_NOFOLLOW | unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY
	if fd, err := openAtOnce(path, flags); !errors.Is(err, errors.ErrUnsupported) {
		return fd, err
	}
	return openByParts(path, flags)
}

func openByParts(path string, flags int) (int, error) {
	dir, err := unix.Open("/", searchFlags|unix.O_CLOEXEC, 0)
	folders, name := filepath.Split(path)
	for part := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
		if err != nil {
			break
		}
		parent := dir
		dir, err = unix.Openat(parent, part, searchFlags|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		unix.Close(parent)
	}
	if err != nil {
		return -1, err
	}
	defer unix.Close(dir)
	if name == "" {
		name = "."
	}
	return unix.Openat(dir, name, flags, 0)
}

// In calls act with the folder that holds path, open, and path's last part.
func In(path string, act func(dir int, name string) error) error {
	dir, err := Open(filepath.Dir(path), searchFlags)
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	return act(dir, filepath.Base(path))
}

// Lstat describes path itself.
func Lstat(path string) (stat unix.Stat_t, err error) {
	err = In(path, func(dir int, name string) error { return unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
	return stat, err
}

// OpenFile opens a regular file.
func OpenFile(path string, flags int) (*os.File, error) {
	fd, err := Open(path, flags)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG {
		unix.Close(fd)
		return nil, &os.PathError{Op: "open", Path: path, Err: ErrNotRegular}
	}
	// os.NewFile would start the runtime's poller for a non-blocking file.
	_ = unix.SetNonblock(fd, false)
	return os.NewFile(uintptr(fd), path), nil
}

// ReadFile returns the content of a regular file of at most limit bytes.
func ReadFile(path string, limit int64) ([]byte, error) {
	file, err := OpenFile(path, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(content)) > limit {
		return nil, &os.PathError{Op: "read", Path: path, Err: unix.EFBIG}
	}
	return content, err
}

// IsAbsent reports whether err says that nothing is at a path, which includes
// a file or a link standing where one of its folders should be.
func IsAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}
