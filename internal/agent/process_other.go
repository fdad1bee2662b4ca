//go:build !darwin

package agent

import (
	"os"

	"gsh/internal/sys/fsys"
)

// ProgramOf returns the path of a process's program, or "".
func ProgramOf(pid int) string {
	path, _ := os.Readlink(fsys.ProcPath(pid, "exe"))
	return path
}
