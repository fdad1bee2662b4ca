//go:build unix

package git

import (
	"bytes"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// ProposedConfig reads the lock file that git wants to rename to path, and returns
// its content if checkConfig accepts it.
func ProposedConfig(path string, isWorkTree func(string) bool) ([]byte, error) {
	proposed, err := fsys.ReadNoLinks(path+".lock", maxConfigSize)
	if err != nil {
		return nil, err
	}
	current, err := fsys.ReadNoLinks(path, maxConfigSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return proposed, checkConfig(string(current), string(proposed), isWorkTree)
}

// CommitConfig does for git what renaming its lock file to path would have done,
// with the content that ProposedConfig checked.
//
// It writes in place, because replacing the file would detach the read-only
// mount that protects it in every running sandbox.
func CommitConfig(path string, content []byte) error {
	return fsys.InParentNoLinks(path, func(dir int, name string) error {
		fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o666)
		if err != nil {
			return &os.PathError{Op: "open", Path: path, Err: err}
		}
		file := os.NewFile(uintptr(fd), path)
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return err
		}
		// Blank lines cover the old tail, so the file is valid even if we die before truncating.
		padding := bytes.Repeat([]byte{'\n'}, max(0, int(info.Size())-len(content)))
		if _, err := file.WriteAt(append(bytes.Clone(content), padding...), 0); err != nil {
			return err
		}
		if err := file.Truncate(int64(len(content))); err != nil {
			return err
		}
		return unix.Unlinkat(dir, name+".lock", 0)
	})
}
