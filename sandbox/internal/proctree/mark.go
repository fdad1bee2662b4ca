//go:build unix

package proctree

import "bytes"

// shortestMark keeps an empty or guessable mark from selecting strangers.
const shortestMark = 16

// Carrying marks the processes whose environment held mark, a random text,
// when they executed their program.
func Carrying(mark string) func(pid int) bool {
	if len(mark) < shortestMark {
		return nil
	}
	return func(pid int) bool { return bytes.Contains(environment(pid), []byte(mark)) }
}
