package supervisor

import (
	"time"

	"golang.org/x/sys/unix"
)

func folderBirth(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return time.Time{}
	}
	return time.Unix(stat.Btim.Unix())
}
