package supervisor

import (
	"time"

	"golang.org/x/sys/unix"
)

// folderBirth is zero for anything but a folder, and where the file system does not say.
func folderBirth(path string) time.Time {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE|unix.STATX_BTIME, &stat)
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 || stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		return time.Time{}
	}
	return time.Unix(stat.Btime.Sec, int64(stat.Btime.Nsec))
}
