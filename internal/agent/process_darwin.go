package agent

import (
	"golang.org/x/sys/unix"
)

// ProgramOf returns the name of a process's program, or "".
func ProgramOf(pid int) string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}
