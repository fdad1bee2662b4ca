//go:build unix

package interp

import (
	"errors"
	"time"

	"gsh/interp/internal/files"
)

// input reads a file byte by byte, and leaves what it does not use for others.
type input struct {
	sh   *shell
	file *files.File
	// deadline may be zero. greedy is set by a reader that takes all there is.
	deadline time.Time
	greedy   bool
	// err is why next stopped before the end of the file.
	err error

	unused []byte
	buffer []byte
	// ready counts the bytes that can be read without waiting.
	ready int
}

var errTimedOut = errors.New("timed out")

// pollSlice is how long a wait for input goes without a look at signals.
const pollSlice = 20 * time.Millisecond

func (in *input) next() (c byte, ok bool) {
	if len(in.unused) == 0 && !in.fill() {
		return 0, false
	}
	c, in.unused = in.unused[0], in.unused[1:]
	return c, true
}

func (in *input) fill() bool {
	size, rewindable := 1, in.file.Rewindable()
	if rewindable || in.greedy {
		size = min(max(128, 4*len(in.buffer)), 1<<16)
	}
	if !rewindable && !in.wait() {
		return false
	}
	if len(in.buffer) < size {
		in.buffer = make([]byte, size)
	}
	var n int
	n, in.err = in.file.Read(in.buffer[:size])
	in.unused, in.ready = in.buffer[:n], in.ready-n
	if n == 0 && !rewindable && !in.sh.root {
		// The writer may have died of a signal that is meant for this shell too.
		in.sh.proc.consultWitness()
		in.sh.checkHalt()
	}
	return n > 0
}

// wait waits for a byte where a signal or the deadline may cut that short.
func (in *input) wait() bool {
	for timed := !in.deadline.IsZero(); in.ready <= 0 && (timed || !in.sh.root || in.sh.signallable()); {
		slice := pollSlice
		if timed {
			if slice = min(slice, time.Until(in.deadline)); slice < 0 {
				in.err = errTimedOut
				return false
			}
		}
		if in.ready = in.file.Ready(int(slice.Milliseconds()) + 1); in.ready == 0 {
			in.sh.attend()
		}
	}
	return true
}

func (in *input) finish() {
	if len(in.unused) > 0 && in.file.Rewindable() {
		in.file.Unread(len(in.unused))
	}
	in.unused = nil
}

// through appends the bytes up to and including a delimiter, or to the end.
func (in *input) through(delimiter byte, text []byte) []byte {
	for c, ok := in.next(); ok; c, ok = in.next() {
		in.sh.checkSize(len(text))
		if text = append(text, c); c == delimiter {
			break
		}
	}
	return text
}
