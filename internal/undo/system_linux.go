package undo

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const keepAccessTime = unix.O_NOATIME

func makeFIFO(dir int, name string) error { return unix.Mkfifoat(dir, name, 0o600) }

// clone makes a file share another's blocks, where the file system can.
func clone(to, from int) error { return unix.IoctlFileClone(to, from) }

// hasWriter reports whether any process has open for writing the file that fd
// reads. The kernel grants a read lease only when none has.
func hasWriter(fd int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN)
}

// isPlainAndUnused reports whether the file that fd reads is open nowhere else,
// and has no extended attribute that a new one would lack.
func isPlainAndUnused(fd int) bool {
	var names [256]byte
	n, err := unix.Flistxattr(fd, names[:])
	if err != nil && !errors.Is(err, unix.ENOTSUP) || n > 0 && string(names[:n]) != "security.selinux\x00" {
		return false
	}
	_, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_WRLCK)
	return err == nil // closing fd gives the lease up
}

// holders names, for each file that is open, one process that holds it.
func holders() map[string]string {
	found := map[string]string{}
	links, _ := filepath.Glob("/proc/[0-9]*/fd/*")
	for _, link := range links {
		process := filepath.Dir(filepath.Dir(link))
		pid := filepath.Base(process)
		if target, err := os.Readlink(link); err == nil && pid != strconv.Itoa(os.Getpid()) && strings.HasPrefix(target, "/") {
			name, _ := os.ReadFile(process + "/comm")
			found[target] = strings.TrimSpace(string(name)) + ", pid " + pid
		}
	}
	return found
}
