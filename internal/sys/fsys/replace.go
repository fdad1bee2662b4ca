package fsys

import (
	"errors"
	"os"
	"path/filepath"
)

// Replace writes the file at path so that a reader, or a crash, sees either all
// of the old content or all of the new. It keeps the file's permissions. A new
// file, and any folder that it needs, is private to the user.
func Replace(path string, content []byte) error {
	return replace(path, content, func(temp *os.File) error {
		if old, err := os.Stat(path); err == nil {
			return errors.Join(temp.Chmod(old.Mode().Perm()), temp.Sync())
		}
		return temp.Sync()
	})
}

// ReplaceQuickly is Replace for gsh's own files, while a command waits. It does
// not wait for the disk, and the file is private whatever it was before.
func ReplaceQuickly(path string, content []byte) error {
	return replace(path, content, func(*os.File) error { return nil })
}

func replace(path string, content []byte, finish func(temp *os.File) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, finish(temp), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}
