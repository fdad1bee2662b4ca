package fsys

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes the file at path so that a reader, or a crash, sees either all
// of the old content or all of the new. It keeps the file's permissions. A new
// file, and any folder that it needs, is private to the user.
func Replace(path string, content []byte) error {
	return place(path, content, os.Rename, func(temp *os.File) error {
		if old, err := os.Stat(path); err == nil {
			return errors.Join(temp.Chmod(old.Mode().Perm()), temp.Sync())
		}
		return temp.Sync()
	})
}

// ReplaceQuickly is Replace for gsh's own files, while a command waits. It does
// not wait for the disk, and the file is private whatever it was before.
func ReplaceQuickly(path string, content []byte) error {
	return place(path, content, os.Rename, func(*os.File) error { return nil })
}

// CreateOnce is like ReplaceQuickly, but of several that race the first wins.
func CreateOnce(path string, content []byte) error {
	return place(path, content, func(temp, path string) error {
		if err := os.Link(temp, path); err != nil && !errors.Is(err, fs.ErrExist) {
			return os.Rename(temp, path) // some file systems have no hard links
		}
		return os.Remove(temp)
	}, func(*os.File) error { return nil })
}

func place(path string, content []byte, move func(temp, path string) error, finish func(temp *os.File) error) error {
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
		err = move(temp.Name(), path)
	}
	if err != nil {
		os.Remove(temp.Name())
	}
	return err
}

// Remove removes a file, if there is one.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveTree also removes folders that their owner may not enter, as overlayfs's
// own are. What it cannot remove is left for another time.
func RemoveTree(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	_ = fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
