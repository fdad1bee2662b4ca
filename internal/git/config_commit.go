//go:build unix

package git

import (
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
func CommitConfig(path string, content []byte) error {
	file, err := fsys.OpenFileNoLinks(path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	if err := fsys.Overwrite(file, content); err != nil {
		return err
	}
	return fsys.InParentNoLinks(path, func(dir int, name string) error { return unix.Unlinkat(dir, name+".lock", 0) })
}
