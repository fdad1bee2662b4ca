package stall

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/sockets"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

const (
	editors = "vi vim view vimdiff nvim nano pico emacs micro hx kak joe mcedit editor"
	pagers  = "less more most pager"
)

// procText returns "" for a process that has gone or may not be inspected.
func procText(pid int, name string) string {
	text, _ := os.ReadFile(fsys.ProcPath(pid, name))
	return string(text)
}

// Descendants returns a process's children, theirs, and so on.
func Descendants(pid int) (found []int) {
	threads, _ := os.ReadDir(fsys.ProcPath(pid, "task"))
	for _, thread := range threads {
		for word := range strings.FieldsSeq(procText(pid, "task/"+thread.Name()+"/children")) {
			child, _ := strconv.Atoi(word)
			found = append(append(found, child), Descendants(child)...)
		}
	}
	return found
}

func processorTime(pid int) (used time.Duration) {
	// User and system time, the process's own and its ended children's, in USER_HZ.
	const first, end, tick = 11, 15, 10 * time.Millisecond
	stat := procText(pid, "stat")
	if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) >= end {
		for _, field := range fields[first:end] {
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}

func inspect(pids []int) (found Stall) {
	names := make([]string, len(pids))
	for i, pid := range pids {
		names[i] = strings.TrimSpace(procText(pid, "comm"))
	}
	// `server & sleep 20; curl ...` and `timeout 20 server` end by themselves.
	bounded := slices.Contains(names, "sleep") || slices.Contains(names, "timeout")
	for i, pid := range pids {
		stall := Stall{Kind: awaitedInput(pid, names[i]), Pid: pid}
		if stall.Kind <= Input && !bounded {
			if stall.Port = servedPort(pid); stall.Port != 0 {
				stall.Kind = Serving
			} else if slices.Contains(gate.Process(pid).OpenFiles(), "anon_inode:inotify") {
				stall.Kind = Watching
			}
		}
		if stall.Kind > found.Kind {
			found = stall
		}
	}
	if found.Kind != None {
		found.Args = gate.Process(found.Pid).Args()
	}
	return found
}

// isAmong goes by what precedes a dot or a dash, since Debian's vim is vim.basic.
func isAmong(name, list string) bool {
	name, _, _ = strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
	return lists.In(name, list)
}

// servedPort returns the lowest port that a process listens on, or 0.
func servedPort(pid int) (port uint16) {
	held := sockets.HeldBy(pid)
	if len(held) == 0 {
		return 0
	}
	for _, socket := range sockets.Of(pid, nil).All() {
		if socket.Listening && slices.Contains(held, socket.Inode) && (port == 0 || socket.Local.Port() < port) {
			port = socket.Local.Port()
		}
	}
	return port
}

// awaitedInput tells whether a process waits for something that only the caller could give.
func awaitedInput(pid int, name string) Kind {
	for _, fd := range awaitedDescriptors(pid) {
		var file unix.Stat_t
		if unix.Stat(fsys.ProcPath(pid, "fd/"+strconv.Itoa(fd)), &file) != nil {
			continue
		}
		modes := callersTerminal(pid, &file)
		switch {
		case modes != nil && isAmong(name, editors+" "+pagers):
			return Editor
		// Without a terminal a pager only copies, but vim waits for keys, even on stderr.
		case isAmong(name, editors) && (isOwn(0, &file) || fd <= 2 && isWriteOnly(pid, fd)):
			return Editor
		case modes != nil && modes.Lflag&(unix.ECHO|unix.ICANON) == unix.ICANON:
			return Password
		case modes != nil, isOwn(0, &file) && file.Mode&unix.S_IFMT != unix.S_IFREG:
			return Input
		}
	}
	return None
}

func isOwn(fd int, file *unix.Stat_t) bool {
	var own unix.Stat_t
	return unix.Fstat(fd, &own) == nil && own.Dev == file.Dev && own.Ino == file.Ino
}

// callersTerminal returns the modes of the call's terminal if file is that, and
// nil for anything else, such as a terminal that a test has made.
func callersTerminal(pid int, file *unix.Stat_t) *unix.Termios {
	own, _ := unix.Getsid(0)
	session, _ := unix.Getsid(pid)
	isDevTTY := file.Mode&unix.S_IFMT == unix.S_IFCHR && uint64(file.Rdev) == unix.Mkdev(5, 0) //nolint:unconvert // its size varies
	for fd := range 3 {
		if modes, err := unix.IoctlGetTermios(fd, unix.TCGETS); err == nil && (isOwn(fd, file) || isDevTTY && session == own) {
			return modes
		}
	}
	return nil
}

// isWriteOnly goes by the mode of the link in /proc, which shows how the file was opened.
func isWriteOnly(pid, fd int) bool {
	link, err := os.Lstat(fsys.ProcPath(pid, "fd/"+strconv.Itoa(fd)))
	return err == nil && link.Mode()&0o400 == 0
}
