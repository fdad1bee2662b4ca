package userhook

import "os/exec"

// Windows has no process groups to kill; a timeout ends only the hook itself.
func endWithChildren(*exec.Cmd) {}
