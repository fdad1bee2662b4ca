package fsys

import "golang.org/x/sys/unix"

// Describe returns the Info of a name in an open folder.
func Describe(dir int, name string) (Info, error) {
	var stat unix.Stat_t
	if err := unix.Fstatat(dir, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return Info{}, err
	}
	return Info{
		Mode: uint32(stat.Mode), UID: stat.Uid, GID: stat.Gid, Size: stat.Size, Modified: stat.Mtim.Nano(), Shared: stat.Nlink > 1,
		Inode: stat.Ino, Born: stat.Btim.Nano(), Mount: uint64(stat.Dev),
	}, nil
}
