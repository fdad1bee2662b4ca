//go:build unix

package fsys

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// descriptor is an open file that package os knows nothing of.
type descriptor int

func (d descriptor) Close() error { return unix.Close(int(d)) }

func (d descriptor) Read(buffer []byte) (int, error) {
	n, err := unix.Read(int(d), buffer)
	if n == 0 && len(buffer) > 0 {
		return 0, io.EOF
	}
	return max(n, 0), err
}

func openToRead(path string) (descriptor, error) {
	fd, err := regular(unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0))
	return descriptor(fd), err
}

// regular passes on the result of an open, unless it is no regular file.
func regular(fd int, err error) (int, error) {
	var stat unix.Stat_t
	if err == nil && (unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFREG) {
		unix.Close(fd)
		return -1, ErrNotRegular
	}
	return fd, err
}

// List returns the names in a folder, unsorted. It gives up once it has more
// than limit, unless that is negative, and reports whether it has them all.
func List(dir string, limit int) (names []string, complete bool) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, os.IsNotExist(err)
	}
	defer unix.Close(fd)
	names, err = listOpen(fd, limit)
	return names, err == nil
}

func listOpen(fd, limit int) (names []string, err error) {
	var buffer [4096]byte
	for limit < 0 || len(names) <= limit {
		n, err := unix.ReadDirent(fd, buffer[:])
		if n <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	return names, ErrTooLarge
}
