//go:build unix

package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
)

// Read returns what is at a real path. It follows no link.
func Read(path string) (State, error) {
	stat, err := fsys.StatNoLinks(path)
	switch {
	case errors.Is(err, unix.ENOENT):
		return State{}, nil
	case err != nil:
		return State{}, &fs.PathError{Op: "read", Path: path, Err: err}
	case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		return State{Kind: Folder}, nil
	}
	content, err := fsys.ReadNoLinks(path, MaxSize)
	return State{File, content, fs.FileMode(stat.Mode).Perm()}, err
}

// Apply makes changes, in their order. It makes none if a file has been changed
// since they were drafted, and skips those that are made already.
func Apply(changes ...Change) error {
	var due []Change
	for _, c := range changes {
		switch now, err := Read(c.Path); {
		case err != nil:
			return err
		case len(c.Settings) > 0:
			due = append(due, c)
		case now.Equal(c.To):
		case now.holdsSame(c.From), now.holdsSame(c.To):
			due = append(due, c)
		default:
			return fmt.Errorf("%s has changed since this was asked, so nothing was written; have the command repeated", c.Path)
		}
	}
	// Files are written before any goes, since one may be another's only copy.
	removes := func(c Change) bool { return c.Verb() == "removing" }
	writes := slices.DeleteFunc(slices.Clone(due), removes)
	for _, c := range append(writes, slices.DeleteFunc(due, func(c Change) bool { return !removes(c) })...) {
		if err := c.Make(); err != nil {
			return fmt.Errorf("%s %s: %w", c.Verb(), c.Path, fsys.Cause(err))
		}
	}
	return nil
}

// Make makes the change, whatever is there now. It follows no link.
func (c Change) Make() error {
	switch {
	case len(c.Settings) > 0:
		return git.Set(c.Path, c.Settings)
	case c.To.Kind == Absent:
		return Remove(c.Path, c.From.Kind)
	}
	if err := makeFolders(filepath.Dir(c.Path)); err != nil {
		return err
	}
	file, err := fsys.OpenFileNoLinks(c.Path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	if c.To.Mode != c.From.Mode {
		err = file.Chmod(c.To.Mode.Perm())
	}
	return errors.Join(err, fsys.Overwrite(file, c.To.Content))
}

// Remove removes a file, or a folder that is empty. It follows no link.
func Remove(path string, kind Kind) error {
	flags := 0
	if kind == Folder {
		flags = unix.AT_REMOVEDIR
	}
	return fsys.InParentNoLinks(path, func(dir int, name string) error { return unix.Unlinkat(dir, name, flags) })
}

// MakeFolder makes one folder. It follows no link.
func MakeFolder(path string) error {
	return fsys.InParentNoLinks(path, func(dir int, name string) error { return unix.Mkdirat(dir, name, 0o777) })
}

func makeFolders(path string) error {
	if _, err := fsys.StatNoLinks(path); !errors.Is(err, unix.ENOENT) {
		return err
	}
	if err := makeFolders(filepath.Dir(path)); err != nil {
		return err
	}
	return MakeFolder(path)
}
