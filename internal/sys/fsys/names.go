package fsys

import (
	"os"
	"path/filepath"
	"strings"
)

// From returns path as seen from dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ExpandHome replaces a leading ~/, for a path that no shell has seen.
func ExpandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	}
	return path
}

// Destination is like RealPath, but also follows a link to where nothing is yet.
func Destination(path string) string {
	path = RealPath(path)
	if target, err := os.Readlink(path); err == nil {
		return RealPath(From(filepath.Dir(path), target))
	}
	return path
}

// SameFile reports whether two paths lead to one file.
func SameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
