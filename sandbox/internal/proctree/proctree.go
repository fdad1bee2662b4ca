//go:build unix

// Package proctree finds and ends the processes that belong together, even
// those that have left their session and lost their parent.
package proctree

import (
	"os"
	"slices"
	"syscall"
	"time"
)

// Process is a live process. Pid and Start together are never reused.
type Process struct {
	Pid, Parent int
	// Start is the start time, in the system's own unit.
	Start uint64
}

// Alive reports whether the process still runs.
func (p Process) Alive() bool {
	now, ok := Find(p.Pid)
	return ok && now.Start == p.Start
}

// Tree selects its roots, the marked processes, and their descendants.
type Tree struct {
	Roots []Process
	// Marked may be nil.
	Marked func(pid int) bool
	// Spared are never members, though their descendants may be.
	Spared []int
}

// Members returns the tree's live processes, parents first.
func (t Tree) Members() []Process { return t.among(all(), os.Getpid()) }

func (t Tree) among(table []Process, self int) []Process {
	var members []Process
	children := make(map[int][]Process, len(table))
	selected := make(map[int]bool)
	for _, p := range table {
		// Neither is ever a call's, and everything descends from the first.
		if p.Pid <= 1 || p.Pid == self {
			continue
		}
		isRoot := slices.ContainsFunc(t.Roots, func(root Process) bool { return root.Pid == p.Pid && root.Start == p.Start })
		if isRoot || t.Marked != nil && t.Marked(p.Pid) {
			members, selected[p.Pid] = append(members, p), true
		} else {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		parent := members[i]
		for _, child := range children[parent.Pid] {
			// A child older than its parent is that of an earlier owner of the pid.
			if child.Start >= parent.Start && !selected[child.Pid] {
				members, selected[child.Pid] = append(members, child), true
			}
		}
	}
	return slices.DeleteFunc(members, func(p Process) bool { return slices.Contains(t.Spared, p.Pid) })
}

// killPatience bounds the wait for a process that is stuck in the kernel.
const killPatience = 2 * time.Second

// End sends the members TERM and, after grace, KILL until none is left. It
// returns how many there were at first.
func (t Tree) End(grace time.Duration) int {
	// A member stays one when the death of its parent cuts it off.
	t.Roots = slices.Clone(t.Roots)
	survey := func() []Process {
		t.Roots = t.Members()
		return t.Roots
	}
	count := len(survey())
	if grace > 0 {
		for _, p := range t.Roots {
			p.signal(syscall.SIGTERM)
			p.signal(syscall.SIGCONT)
		}
	}
	pause := time.Millisecond
	for deadline := time.Now().Add(grace); len(t.Roots) > 0 && time.Now().Before(deadline); survey() {
		time.Sleep(min(pause, time.Until(deadline)))
		pause = min(2*pause, 50*time.Millisecond)
	}
	for deadline := time.Now().Add(killPatience); len(t.Roots) > 0 && time.Now().Before(deadline); survey() {
		for _, p := range t.Roots {
			p.signal(syscall.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
	return count
}

func (p Process) signal(signal syscall.Signal) {
	if p.Alive() {
		_ = syscall.Kill(p.Pid, signal) // it may have ended by itself
	}
}
