//go:build unix

package fsys

import "golang.org/x/sys/unix"

// MayWrite reports whether the system lets this user write a path or make
// it, if need be after a chmod.
func MayWrite(path string) bool {
	var stat unix.Stat_t
	path = NearestExisting(path)
	return unix.Access(path, unix.W_OK) == nil || unix.Stat(path, &stat) == nil && int(stat.Uid) == unix.Geteuid()
}
