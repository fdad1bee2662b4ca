package fsys

import "strconv"

// ProcPath returns the path of a process's entry in /proc.
func ProcPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// OpenPath returns a name in /proc for what this process has open.
func OpenPath(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
