package fsys

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// isPlainlyReal tells in one look-up, not one for each part, that the part of a path that exists has no link.
func isPlainlyReal(path string) bool {
	if !filepath.IsAbs(path) || filepath.Clean(path) != path {
		return false
	}
	fd, err := openAtOnce(path, unix.O_PATH|unix.O_CLOEXEC)
	if err == nil {
		unix.Close(fd)
	}
	return err == nil || errors.Is(err, unix.ENOENT)
}
