//go:build unix

package fsys

import "golang.org/x/sys/unix"

// ChangeTime returns when a file, or a folder's list of names, last changed, in
// nanoseconds. Unlike the modification time, no program can set it. It is 0
// when there is no such file.
func ChangeTime(path string) int64 {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return 0
	}
	return stat.Ctim.Nano()
}
