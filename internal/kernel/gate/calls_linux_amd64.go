package gate

import "golang.org/x/sys/unix"

var legacyCalls = [...]trapped{
	{number: unix.SYS_OPEN, action: opens, path: 1, flags: 2},
	{number: unix.SYS_CREAT, action: creates, path: 1},
	{number: unix.SYS_UNLINK, action: removes, path: 1},
	{number: unix.SYS_RMDIR, action: removesDir, path: 1},
	{number: unix.SYS_MKDIR, action: makesDir, path: 1},
	{number: unix.SYS_RENAME, action: renames, from: 1, path: 2},
	{number: unix.SYS_LINK, action: links, from: 1, path: 2},
	{number: unix.SYS_SYMLINK, action: makesNode, path: 2},
	{number: unix.SYS_MKNOD, action: makesNode, path: 1},
	{number: unix.SYS_CHMOD, action: chmods, path: 1},
}
