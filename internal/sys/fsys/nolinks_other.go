//go:build unix && !linux

package fsys

import (
	"errors"

	"golang.org/x/sys/unix"
)

const searchFlags = unix.O_RDONLY | unix.O_DIRECTORY

func openAtOnce(string, int) (int, error) { return -1, errors.ErrUnsupported }
