package landlock

import (
	"hash/fnv"

	"golang.org/x/sys/unix"
)

// Mark tells one call's processes from all others, where there is no
// namespace to do so. It is kept as the hard and soft limit on file locks, which
// Linux has not enforced since 2.4. Children inherit it whatever they do to
// their session or environment, and Filter forbids changing it.
type Mark struct{ sandbox, call uint64 }

const markResource = unix.RLIMIT_LOCKS

// The top byte of the hard limit holds a pattern that no real limit has.
const (
	markPattern = 0x5a
	markBits    = 56
)

// NewMark derives a mark from two random texts. Without the second it stands
// for the whole sandbox.
func NewMark(sandbox, call string) Mark {
	digest := func(text string) uint64 {
		hash := fnv.New64a()
		hash.Write([]byte(text))
		return hash.Sum64() >> (64 - markBits)
	}
	mark := Mark{sandbox: markPattern<<markBits | digest(sandbox)}
	if call != "" {
		mark.call = digest(call) | 1
	}
	return mark
}

// markOf returns the zero Mark for a process without one. Pid 0 is this process.
func markOf(pid int) Mark {
	var limit unix.Rlimit
	if unix.Prlimit(pid, markResource, nil, &limit) != nil || limit.Max>>markBits != markPattern {
		return Mark{}
	}
	return Mark{limit.Max, limit.Cur}
}

// CanMark reports whether this process's children can be given a mark.
func CanMark() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(markResource, &limit) == nil && limit.Max == unix.RLIM_INFINITY
}

// Limit returns the arguments of prlimit(2) that put the mark on a process.
func (m Mark) Limit() (resource int, limit *unix.Rlimit) {
	return markResource, &unix.Rlimit{Cur: m.call, Max: m.sandbox}
}

// On reports whether a process belongs to the mark's call or, for a whole
// sandbox, to any of its calls. The zero Mark is on none.
func (m Mark) On(pid int) bool {
	if m.sandbox == 0 || pid <= 0 {
		return false
	}
	found := markOf(pid)
	return found.sandbox == m.sandbox && (m.call == 0 || found.call == m.call)
}

// Kin is how two processes are related.
type Kin int

// The relations.
const (
	Stranger Kin = iota
	SameSandbox
	SameCall
)

// KinOf compares two processes' marks. The keeper, which is in no call, is a
// stranger to all. Pid 0 is this process.
func KinOf(first, second int) Kin {
	switch a, b := markOf(first), markOf(second); {
	case a.call == 0 || b.call == 0 || a.sandbox != b.sandbox:
		return Stranger
	case a == b:
		return SameCall
	}
	return SameSandbox
}
