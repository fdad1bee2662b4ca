//go:build unix

package fsys

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// newFileMode is what a shell gives the files that it creates, before the umask.
const newFileMode = 0o666

// OpenNoLinks opens a clean, absolute path without passing through any symbolic
// link. The supervisor works outside the sandbox on files that commands control,
// and a link must not lead it elsewhere. It does not block on a FIFO.
func OpenNoLinks(path string, flags int) (fd int, err error) {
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
	return unix.Openat(dir, name, flags, newFileMode)
}

// AwaitWriter does the waiting that OpenNoLinks left out: a FIFO that has had
// no writer yet would read as empty.
func AwaitWriter(file *os.File) {
	for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, -1)
	}
}

// OpenFolderNoLinks opens a folder in which to look names up.
func OpenFolderNoLinks(path string) (fd int, err error) { return OpenNoLinks(path, searchFlags) }

// InParentNoLinks calls act with the folder that holds path, open, and path's last part.
func InParentNoLinks(path string, act func(dir int, name string) error) error {
	dir, err := OpenFolderNoLinks(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unix.Close(dir)
	return act(dir, filepath.Base(path))
}

// StatNoLinks describes path itself.
func StatNoLinks(path string) (stat unix.Stat_t, err error) {
	err = InParentNoLinks(path, func(dir int, name string) error {
		return unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW)
	})
	return stat, err
}

// ChmodNoLinks sets the mode of path itself. Not every kernel can do that by
// name, so it goes by name only for a file that it may not open.
func ChmodNoLinks(path string, mode uint32) error {
	fd, err := OpenNoLinks(path, unix.O_RDONLY)
	if errors.Is(err, unix.EACCES) {
		return InParentNoLinks(path, func(dir int, name string) error { return unix.Fchmodat(dir, name, mode, unix.AT_SYMLINK_NOFOLLOW) })
	} else if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.Fchmod(fd, mode)
}

// OpenFileNoLinks opens a regular file.
func OpenFileNoLinks(path string, flags int) (*os.File, error) {
	fd, err := regular(OpenNoLinks(path, flags))
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	// os.NewFile would start the runtime's poller for a non-blocking file.
	_ = unix.SetNonblock(fd, false)
	return os.NewFile(uintptr(fd), path), nil
}

// ReadNoLinks is Read for a path that must pass through no link.
func ReadNoLinks(path string, limit int) ([]byte, error) {
	file, err := OpenFileNoLinks(path, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readOpened(file, path, limit)
}

// ListNoLinks returns the names in a folder, sorted.
func ListNoLinks(path string) ([]string, error) {
	fd, err := OpenNoLinks(path, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	names, err := listOpen(fd, -1)
	slices.Sort(names)
	return names, err
}

// IsAbsent reports whether err says that nothing is at a path, which includes
// a file or a link standing where one of its folders should be.
func IsAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}
