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

// Steps returns every link that an absolute path passes through, and last where
// it leads. Whoever can replace one of them chooses the file.
func Steps(path string) (steps []string) {
	const maxLinks = 40 // as in the kernel
	rest, at := strings.Split(filepath.ToSlash(path), "/"), ""
	for len(rest) > 0 && len(steps) < maxLinks {
		next := filepath.Clean(at + rest[0] + "/")
		target, err := os.Readlink(next)
		if rest = rest[1:]; err != nil {
			at = next + "/"
			continue
		}
		if filepath.IsAbs(target) {
			at = ""
		}
		steps, rest = append(steps, next), append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	return append(steps, filepath.Clean(at))
}
