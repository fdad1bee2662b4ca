package agent

import (
	"os"

	"golang.org/x/sys/unix"
)

// parentProgram returns the name of the calling program, or "".
func parentProgram() string {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", os.Getppid())
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(info.Proc.P_comm[:])
}
