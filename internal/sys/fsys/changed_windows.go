package fsys

import "os"

// ChangeTime returns when a file was last modified, in nanoseconds. It is 0
// when there is no such file.
func ChangeTime(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
