package sandbox

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/sockets"
	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/proctree"
	"gsh/sandbox/internal/spawn"
)

// HostSocket returns the real path of the socket file that a process under the
// namespaces backend names, if a program outside listens on it and the profile
// does not allow it. Otherwise it returns "".
//
// Mounts hide only the sockets that the host lists by path at a call's start.
// This finds the others, however and whenever they were made.
func (p *Profile) HostSocket(pid int, name string) string {
	root, err := unix.Open(fsys.ProcPath(pid, "root"), unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(root)
	fd, err := unix.Openat2(root, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT})
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	opened := fsys.OpenPath(fd)
	path, _ := os.Readlink(opened)
	var seen, onHost unix.Stat_t
	isShared := unix.Fstat(fd, &seen) == nil && unix.Lstat(path, &onHost) == nil && seen.Dev == onHost.Dev && seen.Ino == onHost.Ino
	if !isShared || seen.Mode&unix.S_IFMT != unix.S_IFSOCK || fsys.WithinAny(path, p.Sockets) || !sockets.IsBound(opened) {
		return ""
	}
	// A program may have a network of its own within the sandbox's.
	asked := []string{networkOf(os.Getpid())}
	for process, lives := proctree.Find(pid); lives && networkOf(process.Pid) != asked[0]; process, lives = proctree.Find(process.Parent) {
		if network := networkOf(process.Pid); network != "" && !slices.Contains(asked, network) {
			asked = append(asked, network)
			inodes, err := socketFilesOf(process.Pid)
			if err != nil && p.Access(path) == Writable || slices.Contains(inodes, uint32(seen.Ino)) {
				return ""
			}
		}
	}
	return path
}

func networkOf(pid int) string {
	name, _ := os.Readlink(fsys.ProcPath(pid, "ns/net"))
	return name
}

// socketFilesOf returns the inodes of the files that sockets in a process's network are bound to.
func socketFilesOf(pid int) ([]uint32, error) {
	const getOwner = 0xb701 // NS_GET_USERNS
	network, err := unix.Open(fsys.ProcPath(pid, "ns/net"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(network)
	owner, err := unix.IoctlRetInt(network, getOwner)
	if err != nil {
		return nil, err
	}
	defer unix.Close(owner)
	const what = "list the sandbox's sockets"
	plan := &spawn.Plan{ShareFiles: true}
	plan.Call(what, unix.SYS_SETNS, spawn.Int(owner), spawn.Int(unix.CLONE_NEWUSER))
	plan.Call(what, unix.SYS_SETNS, spawn.Int(network), spawn.Int(unix.CLONE_NEWNET))
	made := plan.Call(what, unix.SYS_SOCKET, spawn.Int(unix.AF_NETLINK), spawn.Int(unix.SOCK_RAW|unix.SOCK_CLOEXEC), spawn.Int(unix.NETLINK_SOCK_DIAG))
	if _, err := plan.Run(); err != nil {
		return nil, err
	}
	diag, _ := made.Value()
	defer unix.Close(diag)
	return sockets.BoundFiles(diag)
}
