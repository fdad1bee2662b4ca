//go:build unix

package userhook

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes a timeout end everything that the hook started.
func endWithChildren(program *exec.Cmd) {
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
}
