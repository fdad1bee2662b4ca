//go:build unix && !linux

package proctree

import "time"

// AnySince reports whether the tree has members.
func (t Tree) AnySince(int, time.Time) bool { return len(t.Members()) > 0 }

// InnerPid returns pid, since there are no pid namespaces.
func InnerPid(pid int) int { return pid }
