package proctree

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Find looks up a live process.
func Find(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return describe(info)
}

func describe(info *unix.KinfoProc) (Process, bool) {
	const zombie = 5
	start := uint64(info.Proc.P_starttime.Nano())
	return Process{Pid: int(info.Proc.P_pid), Parent: int(info.Eproc.Ppid), Start: start}, info.Proc.P_stat != zombie
}

func all() []Process {
	var table []Process
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range infos {
		if p, ok := describe(&infos[i]); ok {
			table = append(table, p)
		}
	}
	return table
}

// environment returns the argument count, the program's path, padding, the
// arguments and the variables.
func environment(pid int) []byte {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return block
}

// Args returns a process's arguments.
func Args(pid int) []string {
	block := environment(pid)
	if len(block) < 4 {
		return nil
	}
	_, rest, _ := strings.Cut(string(block[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.NativeEndian.Uint32(block)))]
}
