//go:build !darwin

package agent

import (
	"os"
	"strconv"
)

// ProgramOf returns the path of a process's program, or "".
func ProgramOf(pid int) string {
	path, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe")
	return path
}
