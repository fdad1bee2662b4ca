//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory is that of the largest process among a command and its children.
func peakMemory(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
