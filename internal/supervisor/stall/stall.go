// Package stall tells why a call makes no progress: it waits for input that
// nobody gives, or it serves until it is stopped. It needs Linux's /proc, and
// finds nothing elsewhere.
package stall

import (
	"maps"
	"slices"
	"time"
)

// Kind is a reason to wait without end. Of several, the greatest is reported.
type Kind int

// The kinds.
const (
	None     Kind = iota
	Input         // reads the caller's stdin or terminal
	Watching      // watches files for changes
	Serving       // listens on a TCP port
	Password      // reads a line from the terminal, with echo off
	Editor        // is an editor or a pager, and waits for keys
)

// Stall is a process that its call is waiting for.
type Stall struct {
	Kind Kind
	Pid  int
	Args []string
	// Port is where a server listens.
	Port uint16
	// For is how long the call has been seen like this.
	For time.Duration
}

// busyShare is the part of a processor above which a call counts as working.
const busyShare = 0.05

// Watcher compares one look at a call with the next.
type Watcher struct {
	// used is each process's processor time at the last look.
	used   map[int]time.Duration
	looked time.Time
	last   Stall
}

// Find takes two looks, a moment apart, at the processes that members lists.
func Find(members func() []int) Stall {
	var w Watcher
	w.Look(members())
	time.Sleep(100 * time.Millisecond)
	return w.Look(members())
}

// Look returns what the call's processes wait for, if they have been idle since
// the last look. The caller's streams are this process's own.
func (w *Watcher) Look(pids []int) Stall {
	used, now := map[int]time.Duration{}, time.Now()
	var worked time.Duration
	for _, pid := range pids {
		used[pid] = processorTime(pid)
		worked += used[pid] - w.used[pid]
	}
	elapsed := now.Sub(w.looked)
	sameProcesses := maps.EqualFunc(used, w.used, func(time.Duration, time.Duration) bool { return true })
	var found Stall
	if sameProcesses && worked.Seconds() <= busyShare*elapsed.Seconds() {
		found = inspect(slices.Sorted(slices.Values(pids)))
	}
	if found.Kind != None && found.Kind == w.last.Kind && found.Pid == w.last.Pid {
		found.For = w.last.For + elapsed
	}
	w.used, w.looked, w.last = used, now, found
	return found
}
