package fsys

import "strconv"

// ProcPath returns the path of a process's entry in /proc.
func ProcPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }
