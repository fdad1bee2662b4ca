package proctree

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/rawfile"
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// Find looks up a live process.
func Find(pid int) (Process, bool) {
	stat, _ := rawfile.Read(procPath(pid, "stat"))
	// The name, in parentheses, may hold anything.
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	const state, parent, threads, start = 0, 1, 17, 19
	if len(fields) <= start || fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return Process{}, false
	}
	found := Process{Pid: pid}
	found.Parent, _ = strconv.Atoi(fields[parent])
	found.Start, _ = strconv.ParseUint(fields[start], 10, 64)
	return found, true
}

func all([]Process) []Process {
	var table []Process
	names, _ := rawfile.List("/proc", -1)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if p, ok := Find(pid); ok {
				table = append(table, p)
			}
		}
	}
	return table
}

// Args returns a process's arguments.
func Args(pid int) []string {
	line, _ := os.ReadFile(procPath(pid, "cmdline"))
	return strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
}

// InnerPid returns a process's id in its own pid namespace.
func InnerPid(pid int) int {
	status, _ := rawfile.Read(procPath(pid, "status"))
	_, ids, _ := strings.Cut(string(status), "\nNSpid:")
	ids, _, _ = strings.Cut(ids, "\n")
	if inner, err := strconv.Atoi(ids[strings.LastIndexByte(ids, '\t')+1:]); err == nil {
		return inner
	}
	return pid
}

func environment(pid int) []byte {
	block, _ := rawfile.Read(procPath(pid, "environ"))
	return block
}

// InNamespace marks the processes in the namespace that fd refers to, such as
// a "mnt" one. The descriptor must stay open while the mark is in use, since
// that keeps the namespace's number from being reused. It marks nothing when
// this process is in that namespace too.
func InNamespace(kind string, fd int) func(pid int) bool {
	var wanted, own unix.Stat_t
	if unix.Fstat(fd, &wanted) != nil || unix.Stat("/proc/self/ns/"+kind, &own) != nil || own.Dev != wanted.Dev || own.Ino == wanted.Ino {
		return nil
	}
	name := kind + ":[" + strconv.FormatUint(wanted.Ino, 10) + "]"
	return func(pid int) bool {
		var link [32]byte
		n, err := unix.Readlink(procPath(pid, "ns/"+kind), link[:])
		return err == nil && string(link[:n]) == name
	}
}

// AnySince reports whether the tree has members, given that none is older than
// the process first, which started at began and is gone. After a short call
// only the few pids handed out since need a look, however busy the machine.
func (t Tree) AnySince(first int, began time.Time) bool {
	// Pids cannot wrap around to the same range in so short a time.
	const fewPids, shortCall = 128, 250 * time.Millisecond
	for next := first + 1; t.Marked != nil && time.Since(began) < shortCall; {
		last := lastPid()
		if last == next-1 {
			return false
		}
		if last < next || last > first+fewPids {
			break
		}
		for ; next <= last; next++ {
			if t.Marked(next) {
				return true
			}
		}
	}
	return len(t.Members()) > 0
}

func lastPid() int {
	load, _ := rawfile.Read("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}
