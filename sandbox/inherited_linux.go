package sandbox

import (
	"io"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/spawn"
)

// lentFile is a file or folder that the caller has passed in for reading.
//
// Its descriptor belongs to the host's mounts, through which /dev/fd would open
// a file for writing, and a folder would lead to every other. So the process
// gets one from its own mounts instead.
type lentFile struct {
	// number is the process's descriptor, and fd the caller's.
	number, fd, flags int
	path              string
	folder            bool
	inode             uint64
}

func lentFiles(p *Profile, fds []int) (lent []lentFile) {
	for number, fd := range fds {
		var opened, named unix.Stat_t
		if fd == noFD || unix.Fstat(fd, &opened) != nil {
			continue
		}
		folder := opened.Mode&unix.S_IFMT == unix.S_IFDIR
		if !folder && opened.Mode&unix.S_IFMT != unix.S_IFREG {
			continue
		}
		flags, _ := unix.FcntlInt(uintptr(fd), unix.F_GETFL, 0)
		path, _ := os.Readlink(fsys.OpenPath(fd))
		// A stand-in has its secret's path, and a removed file has none.
		isThere := unix.Lstat(path, &named) == nil && named.Dev == opened.Dev && named.Ino == opened.Ino
		if isThere && flags&unix.O_ACCMODE == unix.O_RDONLY && (folder || len(p.Layers) > 0 || p.Access(path) != Writable) {
			lent = append(lent, lentFile{number, fd, flags & unix.O_PATH, path, folder, opened.Ino})
		}
	}
	return lent
}

// reopen replaces the descriptors of the files, or of the folders, with ones from the present mounts.
func (m mounter) reopen(lent []lentFile, folders bool) {
	for _, file := range lent {
		if file.folder != folders {
			continue
		}
		what := "pass on " + file.path
		how := &unix.OpenHow{Flags: uint64(file.flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS}
		opened := m.Call(what, unix.SYS_OPENAT2, workingDir(), spawn.Text(file.path), spawn.Pointer(how), spawn.Int(unsafe.Sizeof(*how)))
		if !folders {
			opened.Optional() // a more privileged caller may have opened it
			if offset, err := unix.Seek(file.fd, 0, io.SeekCurrent); err == nil {
				m.Call(what, unix.SYS_LSEEK, opened.Result(), spawn.Int(int(offset)), spawn.Int(io.SeekStart))
			}
		}
		m.Call(what, unix.SYS_DUP3, opened.Result(), spawn.Int(file.fd), spawn.Int(0))
	}
}

// followOffsets returns a function that moves the caller's descriptors to where
// the process has read, as sharing them would have.
func followOffsets(pid int, lent []lentFile) (settle func()) {
	if len(lent) == 0 {
		return func() {}
	}
	var pairs [][2]int
	if process, err := unix.PidfdOpen(pid, 0); err == nil {
		defer unix.Close(process)
		for _, file := range lent {
			var stat unix.Stat_t
			theirs, err := unix.PidfdGetfd(process, file.number, 0)
			if err != nil {
				continue
			}
			if ours, err := unix.FcntlInt(uintptr(file.fd), unix.F_DUPFD_CLOEXEC, 3); err == nil && unix.Fstat(theirs, &stat) == nil && stat.Ino == file.inode {
				pairs = append(pairs, [2]int{theirs, ours})
			} else {
				unix.Close(theirs)
				unix.Close(ours)
			}
		}
	}
	return func() {
		for _, pair := range pairs {
			if offset, err := unix.Seek(pair[0], 0, io.SeekCurrent); err == nil {
				_, _ = unix.Seek(pair[1], offset, io.SeekStart)
			}
			unix.Close(pair[0])
			unix.Close(pair[1])
		}
		pairs = nil
	}
}
