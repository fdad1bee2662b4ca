//go:build !darwin

package agent

import (
	"os"
	"strconv"
)

// parentProgram returns the path of the calling program, or "".
func parentProgram() string {
	path, _ := os.Readlink("/proc/" + strconv.Itoa(os.Getppid()) + "/exe")
	return path
}
