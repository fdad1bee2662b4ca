package fsys

import "golang.org/x/sys/unix"

// Describe returns the Info of a name in an open folder, or of dir itself if the name is empty.
func Describe(dir int, name string) (Info, error) {
	var x unix.Statx_t
	if err := unix.Statx(dir, name, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH, unix.STATX_BASIC_STATS|unix.STATX_BTIME|unix.STATX_MNT_ID, &x); err != nil {
		return Info{}, err
	}
	nanoseconds := func(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }
	info := Info{
		Mode: uint32(x.Mode), UID: x.Uid, GID: x.Gid, Size: int64(x.Size), Modified: nanoseconds(x.Mtime), Shared: x.Nlink > 1,
		Inode: x.Ino, Mount: unix.Mkdev(x.Dev_major, x.Dev_minor)<<20 ^ x.Mnt_id,
	}
	if x.Mask&unix.STATX_BTIME != 0 {
		info.Born = nanoseconds(x.Btime)
	}
	return info, nil
}
