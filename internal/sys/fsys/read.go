// Package fsys is how gsh reads, replaces and locks files, and compares paths.
//
// Much of it runs on every call, so it makes system calls itself where package
// os would start the runtime's poller.
package fsys

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// SmallFile is the limit for a file that has no reason to be large.
const SmallFile = 4 << 20

// Why a file's content is not returned.
var (
	ErrNotRegular = errors.New("it is not a regular file")
	ErrTooLarge   = errors.New("it is larger than the limit")
)

// ReadAll returns a stream's content. Past limit bytes it returns the first
// limit of them, and ErrTooLarge.
func ReadAll(stream io.Reader, limit int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(stream, int64(limit)+1))
	switch {
	case len(content) <= limit:
		return content, err
	case limit%(1<<20) == 0:
		return content[:limit], fmt.Errorf("%w of %d MB", ErrTooLarge, limit>>20)
	}
	return content[:limit], fmt.Errorf("%w of %d bytes", ErrTooLarge, limit)
}

// Read is ReadAll for the regular file at path. It never waits for a FIFO or a
// device. Its errors are of type *fs.PathError.
func Read(path string, limit int) ([]byte, error) {
	file, err := openToRead(path)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer file.Close()
	return readOpened(file, path, limit)
}

func readOpened(file io.Reader, path string, limit int) ([]byte, error) {
	content, err := ReadAll(file, limit)
	if err != nil {
		err = &fs.PathError{Op: "read", Path: path, Err: Cause(err)}
	}
	return content, err
}

// Cause returns err without the operation and the path that package os adds.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
