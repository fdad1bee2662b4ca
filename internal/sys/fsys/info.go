package fsys

// Info is what lstat says of a file, and its time of birth. Its times are in nanoseconds.
type Info struct {
	// Mode is st_mode, with the file's type. It is 0 in the Info of no file.
	Mode, UID, GID uint32
	Size, Modified int64
	// Shared is set when the file has other hard links.
	Shared bool
	Inode  uint64
	// Born is 0 where the file system does not keep it.
	Born int64
	// Mount is the same for two files between whose folders a rename works.
	Mount uint64
}
