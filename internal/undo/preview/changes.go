//go:build unix

package preview

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// maxDiffSize is the largest file whose content is compared line by line.
const maxDiffSize = 4 << 20

// Action is what would happen to a path.
type Action string

// The actions.
const (
	Create Action = "create"
	Modify Action = "change"
	Delete Action = "delete"
)

// Change is one path that would change. One that changes type is deleted and created.
type Change struct {
	Action   Action
	Path     string
	IsFolder bool
	// Detail tells of a new mode, or where a link points.
	Detail string
	upper  string
}

// Changes visits what the layers hold that differs from the host. The command
// chose what is in them, so no link is followed on either side.
func (s *Stage) Changes(visit func(Change)) error {
	for _, layer := range s.profile.Layers {
		if err := walker(visit).folder(layer.Upper, layer.Path, false); err != nil {
			return err
		}
	}
	return nil
}

type walker func(Change)

// folder compares two folders. An opaque upper one hides all that the lower one holds.
func (w walker) folder(upper, lower string, opaque bool) error {
	_ = unix.Chmod(upper, 0o700) // the command may have locked its owner out
	var mark [1]byte
	if n, _ := unix.Lgetxattr(upper, "user.overlay.opaque", mark[:]); n == 1 && mark[0] == 'y' {
		opaque = true
	}
	names, err := fsys.ListNoLinks(upper)
	if err != nil {
		return err
	}
	if opaque {
		old, _ := fsys.ListNoLinks(lower) // it may be new
		for _, name := range old {
			if _, stays := slices.BinarySearch(names, name); !stays {
				w.deleted(filepath.Join(lower, name))
			}
		}
	}
	for _, name := range names {
		if err := w.entry(filepath.Join(upper, name), filepath.Join(lower, name), opaque); err != nil {
			return err
		}
	}
	return nil
}

func (w walker) entry(upper, lower string, opaque bool) error {
	now, err := fsys.StatNoLinks(upper)
	if err != nil {
		return &os.PathError{Op: "lstat", Path: lower, Err: err}
	}
	kind := now.Mode & unix.S_IFMT
	if kind == unix.S_IFCHR && now.Rdev == 0 { // overlayfs's mark for a removed name
		w.deleted(lower)
		return nil
	}
	if kind == unix.S_IFREG && now.Mode&0o400 == 0 {
		_ = unix.Chmod(upper, 0o600)
	}
	change := Change{Action: Modify, Path: lower, IsFolder: kind == unix.S_IFDIR, upper: upper}
	target, _ := os.Readlink(upper)
	if target != "" {
		change.Detail = "link to " + target
	}
	switch old, err := fsys.StatNoLinks(lower); {
	case err != nil || old.Mode&unix.S_IFMT != kind:
		w.deleted(lower)
		change.Action = Create
		w(change)
	case old.Mode != now.Mode:
		change.Detail = fmt.Sprintf("mode %o to %o", old.Mode&0o7777, now.Mode&0o7777)
		w(change)
	case kind == unix.S_IFLNK:
		if before, _ := os.Readlink(lower); before != target {
			w(change)
		}
	case kind == unix.S_IFREG && (old.Size != now.Size || !sameContent(upper, lower)):
		w(change)
	}
	if change.IsFolder {
		return w.folder(upper, lower, opaque)
	}
	return nil
}

// deleted visits what the host has at path, and below it.
func (w walker) deleted(path string) {
	stat, err := fsys.StatNoLinks(path)
	if err != nil {
		return
	}
	isFolder := stat.Mode&unix.S_IFMT == unix.S_IFDIR
	if w(Change{Action: Delete, Path: path, IsFolder: isFolder}); isFolder {
		names, _ := fsys.ListNoLinks(path) // what cannot be listed could not have been emptied
		for _, name := range names {
			w.deleted(filepath.Join(path, name))
		}
	}
}

// sameContent compares two files of one size.
func sameContent(a, b string) bool {
	var files [2]*os.File
	for i, path := range [...]string{a, b} {
		file, err := fsys.OpenFileNoLinks(path, unix.O_RDONLY)
		if err != nil {
			return false
		}
		defer file.Close()
		files[i] = file
	}
	for first, second := make([]byte, 32<<10), make([]byte, 32<<10); ; {
		n, err := io.ReadFull(files[0], first)
		if m, _ := io.ReadFull(files[1], second); !bytes.Equal(first[:n], second[:m]) {
			return false
		} else if err != nil {
			return true
		}
	}
}

// Diff returns a unified diff of a file's content, or one line that says why
// there is none. name is what to call the file.
func (s *Stage) Diff(change Change, name string) string {
	if s.profile.Access(change.Path) == sandbox.Hidden {
		return fmt.Sprintf("Hidden file %s differs\n", name)
	}
	labels, paths := [2]string{"a/" + name, "b/" + name}, [2]string{change.Path, change.upper}
	switch change.Action {
	case Create:
		labels[0], paths[0] = os.DevNull, ""
	case Delete:
		labels[1] = os.DevNull
	}
	var texts [2][]byte
	for i, path := range paths {
		if path == "" {
			continue
		}
		stat, err := fsys.StatNoLinks(path)
		if err == nil && stat.Mode&unix.S_IFMT != unix.S_IFREG {
			return ""
		} else if err == nil && stat.Size > maxDiffSize {
			return fmt.Sprintf("File %s is over %d MiB, and is not shown\n", name, maxDiffSize>>20)
		}
		if texts[i], err = fsys.ReadNoLinks(path, maxDiffSize); err != nil {
			return fmt.Sprintf("File %s is not shown: %v\n", name, err)
		}
	}
	if bytes.Equal(texts[0], texts[1]) {
		return ""
	}
	if slices.ContainsFunc(texts[:], isBinary) {
		return fmt.Sprintf("Binary file %s differs\n", name)
	}
	_, text, _ := strings.Cut(string(diff.Diff(labels[0], texts[0], labels[1], texts[1])), "\n") // its first line repeats the names
	return text
}

// isBinary lets text in an older encoding through, since it has no NUL.
func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }
