package fsys

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Within reports whether the clean path is dir or lies below it.
func Within(path, dir string) bool {
	// The texts are compared last, since that costs most and every changed file pays many times.
	end := len(dir)
	return end > 0 && end <= len(path) && (end == len(path) || os.IsPathSeparator(path[end]) || os.IsPathSeparator(dir[end-1])) && path[:end] == dir
}

// WithinAny reports whether path is one of dirs or lies below one.
func WithinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

// Below returns the part of a clean path under dir, with forward slashes.
func Below(path, dir string) (rest string, ok bool) {
	if path == dir || !Within(path, dir) {
		return "", false
	}
	return strings.TrimPrefix(filepath.ToSlash(path[len(dir):]), "/"), true
}

// RealPath resolves the symbolic links in the part of an absolute path that
// exists, and keeps the rest as written.
func RealPath(path string) string {
	if isPlainlyReal(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(RealPath(parent), filepath.Base(path))
}

// NearestExisting returns an absolute path if it exists, and else the innermost
// folder above it that does.
func NearestExisting(path string) string {
	for {
		if Exists(path) || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

// IsRealDir reports whether path is a folder, with no link on the way to it.
func IsRealDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && RealPath(path) == path
}
