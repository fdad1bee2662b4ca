package proctree

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// statFields returns the fields after the name, which is in parentheses and may hold anything.
func statFields(pid int) []string {
	stat, _ := fsys.Read(fsys.ProcPath(pid, "stat"), fsys.SmallFile)
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// Find looks up a live process.
func Find(pid int) (Process, bool) {
	fields := statFields(pid)
	const state, parent, threads, start = 0, 1, 17, 19
	if len(fields) <= start || fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1" {
		return Process{}, false
	}
	found := Process{Pid: pid}
	found.Parent, _ = strconv.Atoi(fields[parent])
	found.Start, _ = strconv.ParseUint(fields[start], 10, 64)
	return found, true
}

func all() []Process {
	var table []Process
	names, _ := fsys.List("/proc", -1)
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
	line, _ := os.ReadFile(fsys.ProcPath(pid, "cmdline"))
	return strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
}

// InnerPid returns a process's id in its own pid namespace.
func InnerPid(pid int) int {
	status, _ := fsys.Read(fsys.ProcPath(pid, "status"), fsys.SmallFile)
	_, ids, _ := strings.Cut(string(status), "\nNSpid:")
	ids, _, _ = strings.Cut(ids, "\n")
	if inner, err := strconv.Atoi(ids[strings.LastIndexByte(ids, '\t')+1:]); err == nil {
		return inner
	}
	return pid
}

// environment waits out an exec, during which the file reads as empty or cut short.
func environment(pid int) []byte {
	const memory, code, start, end = 20, 23, 47, 48
	for tries := 100; ; tries-- {
		block, err := fsys.Read(fsys.ProcPath(pid, "environ"), fsys.SmallFile)
		if err != nil || tries == 0 {
			return block
		}
		fields := statFields(pid)
		if len(fields) <= end || fields[memory] == "0" {
			return block
		}
		from, _ := strconv.ParseUint(fields[start], 10, 64)
		to, _ := strconv.ParseUint(fields[end], 10, 64)
		if fields[code] != "0" && uint64(len(block)) >= to-from {
			return block
		}
		time.Sleep(time.Millisecond)
	}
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
		n, err := unix.Readlink(fsys.ProcPath(pid, "ns/"+kind), link[:])
		return err == nil && string(link[:n]) == name
	}
}

// AnySince reports whether the tree has members, given that none is older than
// the process first, which started at began and is gone. After a short call
// only the few pids handed out since need a look, however busy the machine.
func (t Tree) AnySince(first int, began time.Time) bool {
	// Pids cannot wrap around to the same range in so short a time.
	const shortCall = 250 * time.Millisecond
	if time.Since(began) < shortCall {
		if found, sure := t.anyAfter(first); sure {
			return found
		}
	}
	// A daemon may fork and exit while the table is read.
	before := lastPid()
	if len(t.Members()) > 0 {
		return true
	}
	found, _ := t.anyAfter(before)
	return found
}

// anyAfter looks at the pids handed out since pid, unless they are too many.
func (t Tree) anyAfter(pid int) (found, sure bool) {
	const fewPids = 128
	for next := pid + 1; t.Marked != nil; {
		last := lastPid()
		if last == next-1 {
			return false, true
		}
		if last < next || last > pid+fewPids {
			break
		}
		for ; next <= last; next++ {
			if mayBeAnother(next) && t.Marked(next) {
				return true, true
			}
		}
	}
	return false, false
}

// mayBeAnother is false for a pid that is gone or one of this process's threads, and far cheaper than /proc.
func mayBeAnother(pid int) bool {
	return !errors.Is(unix.Kill(pid, 0), unix.ESRCH) && unix.Tgkill(os.Getpid(), pid, 0) != nil
}

func lastPid() int {
	load, _ := fsys.Read("/proc/loadavg", fsys.SmallFile)
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}
