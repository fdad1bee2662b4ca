package preview

import (
	"errors"

	"golang.org/x/sys/unix"
)

// canHoldLayer rules out the file systems that overlayfs refuses as its upper one.
func canHoldLayer(dir string) error {
	var stat unix.Statfs_t
	if err := unix.Statfs(dir, &stat); err != nil {
		return err
	}
	switch uint32(stat.Type) {
	case unix.OVERLAYFS_SUPER_MAGIC, unix.NFS_SUPER_MAGIC, unix.FUSE_SUPER_MAGIC, unix.V9FS_MAGIC, unix.CIFS_SUPER_MAGIC,
		unix.SMB2_SUPER_MAGIC, unix.ECRYPTFS_SUPER_MAGIC:
		return errors.New("it is on an overlay, or a remote or stacked file system")
	}
	return nil
}
