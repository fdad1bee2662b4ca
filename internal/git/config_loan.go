//go:build unix

package git

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// ConfigLoan is a config file that a command may write, as it was before that.
type ConfigLoan struct {
	path    string
	content []byte
	mode    fs.FileMode
}

// LendConfig remembers a config file.
func LendConfig(path string) (ConfigLoan, error) {
	content, err := fsys.ReadNoLinks(path, maxConfigSize)
	if err != nil {
		return ConfigLoan{}, err
	}
	info, err := os.Lstat(path)
	if err != nil {
		return ConfigLoan{}, err
	}
	return ConfigLoan{path, content, info.Mode().Perm()}, nil
}

// Settle puts the old file back unless checkConfig accepts the new one, and then says why.
func (l ConfigLoan) Settle() error {
	now, refusal := fsys.ReadNoLinks(l.path, maxConfigSize)
	if refusal == nil {
		refusal = checkConfig(string(l.content), string(now), func(string) bool { return false })
	}
	var stat unix.Stat_t
	switch {
	case refusal != nil:
		return errors.Join(refusal, l.replace(l.content))
	case unix.Lstat(l.path, &stat) == nil && stat.Nlink > 1: // it could be written later under its other name
		return l.replace(now)
	}
	return nil
}

func (l ConfigLoan) replace(content []byte) error {
	if fsys.IsRealDir(l.path) {
		fsys.RemoveTree(l.path)
	}
	if err := fsys.ReplaceQuickly(l.path, content); err != nil {
		return err
	}
	return os.Chmod(l.path, l.mode)
}
