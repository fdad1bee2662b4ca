//go:build unix && !linux && !darwin

package proctree

import "syscall"

// Find looks up a live process. These systems' process tables are not read,
// so a tree is only its roots.
func Find(pid int) (Process, bool) {
	return Process{Pid: pid}, pid > 0 && syscall.Kill(pid, 0) == nil
}

func all(known []Process) (table []Process) {
	for _, p := range known {
		if p.Alive() {
			table = append(table, p)
		}
	}
	return table
}

func environment(int) []byte { return nil }

// Args returns nothing on these systems.
func Args(int) []string { return nil }
