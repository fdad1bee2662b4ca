//go:build linux && (amd64 || arm64)

package gate

import "golang.org/x/sys/unix"

// action is what a family of system calls does.
type action uint8

const (
	executes action = iota
	opens
	opensHow // openat2: the flags are in memory
	creates  // creat
	truncates
	makesDir
	makesNode
	removes
	removesDir
	renames
	links
	chmods
)

// mayPlaceLink reports whether a name can be a symbolic link afterwards that was none before.
func (a action) mayPlaceLink() bool { return a == makesNode || a == renames || a == links }

// argument is a position among a call's arguments, from 1. Zero means none.
type argument uint8

// trapped says where a system call keeps its operands.
type trapped struct {
	number        uint32
	action        action
	dir, path     argument
	fromDir, from argument
	flags         argument
}

// fchmod and ftruncate are absent: their file was seen when it was opened.
var portableCalls = [...]trapped{
	{number: unix.SYS_OPENAT, action: opens, dir: 1, path: 2, flags: 3},
	{number: unix.SYS_EXECVE, action: executes, path: 1},
	{number: unix.SYS_EXECVEAT, action: executes, dir: 1, path: 2, flags: 5},
	{number: unix.SYS_UNLINKAT, action: removes, dir: 1, path: 2, flags: 3},
	{number: unix.SYS_MKDIRAT, action: makesDir, dir: 1, path: 2},
	{number: unix.SYS_RENAMEAT, action: renames, fromDir: 1, from: 2, dir: 3, path: 4},
	{number: unix.SYS_RENAMEAT2, action: renames, fromDir: 1, from: 2, dir: 3, path: 4, flags: 5},
	{number: unix.SYS_LINKAT, action: links, fromDir: 1, from: 2, dir: 3, path: 4, flags: 5},
	{number: unix.SYS_SYMLINKAT, action: makesNode, dir: 2, path: 3},
	{number: unix.SYS_MKNODAT, action: makesNode, dir: 1, path: 2},
	{number: unix.SYS_TRUNCATE, action: truncates, path: 1},
	{number: unix.SYS_FCHMODAT, action: chmods, dir: 1, path: 2},
	{number: unix.SYS_FCHMODAT2, action: chmods, dir: 1, path: 2, flags: 4},
	{number: unix.SYS_OPENAT2, action: opensHow, dir: 1, path: 2, flags: 3},
}

func tables() [2][]trapped { return [2][]trapped{portableCalls[:], legacyCalls[:]} }

func lookup(number uint32) (trapped, bool) {
	for _, table := range tables() {
		for _, call := range table {
			if call.number == number {
				return call, true
			}
		}
	}
	return trapped{}, false
}
