package sockets

import (
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// HeldBy returns the sockets that a process has open, if it may be looked at.
func HeldBy(pid int) (held []Inode) {
	entries, _ := os.ReadDir(fsys.ProcPath(pid, "fd"))
	for _, entry := range entries {
		link, _ := os.Readlink(fsys.ProcPath(pid, "fd/"+entry.Name()))
		if digits, isSocket := strings.CutPrefix(link, "socket:["); isSocket {
			held = append(held, parseInode(strings.TrimSuffix(digits, "]")))
		}
	}
	return held
}

// Describe names the program behind a socket, as in "redis-server (pid 812)".
// Another user's descriptors cannot be seen, so there it names the user, and
// the program if that user runs only one.
func Describe(socket TCP) string {
	entries, _ := os.ReadDir("/proc")
	var programs []string
	for _, entry := range entries {
		var stat unix.Stat_t
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || unix.Stat(fsys.ProcPath(pid, ""), &stat) != nil || int(stat.Uid) != socket.UID && os.Geteuid() != 0 {
			continue
		}
		line, _ := os.ReadFile(fsys.ProcPath(pid, "comm"))
		program := strings.TrimSpace(string(line))
		if slices.Contains(HeldBy(pid), socket.Inode) {
			return fmt.Sprintf("%s (pid %d)", program, pid)
		}
		if !slices.Contains(programs, program) {
			programs = append(programs, program)
		}
	}
	owner := strconv.Itoa(socket.UID)
	if account, err := user.LookupId(owner); err == nil {
		owner = account.Username
	}
	if len(programs) == 1 {
		return fmt.Sprintf("%s (user %s)", programs[0], owner)
	}
	return "a program of the user " + owner
}
