//go:build unix

package rawfile

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// Read returns a file's content, up to 4 MB.
func Read(path string) ([]byte, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var content []byte
	for len(content) < maxSize {
		content = slices.Grow(content, 512)
		n, err := unix.Read(fd, content[len(content):cap(content)])
		if err != nil {
			return nil, &os.PathError{Op: "read", Path: path, Err: err}
		}
		if n == 0 {
			break
		}
		content = content[:len(content)+n]
	}
	return content, nil
}

// List returns the names in a folder, unsorted. It gives up once it has more
// than limit, unless that is negative, and reports whether it has them all.
func List(dir string, limit int) (names []string, complete bool) {
	fd, err := unix.Open(dir, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, os.IsNotExist(err)
	}
	defer unix.Close(fd)
	var buffer [4096]byte
	for limit < 0 || len(names) <= limit {
		n, err := unix.ReadDirent(fd, buffer[:])
		if n <= 0 {
			return names, err == nil
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
	return names, false
}
