package supervisor

import (
	"fmt"
	"os"
	"strings"

	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
)

// LogError means that a call could not be recorded, and so did not run.
type LogError struct{ Err error }

func (e *LogError) Error() string {
	return e.Err.Error() + "\n  `required = false` under [audit] runs commands without a log."
}

func (e *LogError) Unwrap() error { return e.Err }

// Guarded runs work, and turns a panic into a message and exit status 125.
// Exiting ends the call's processes, so a fault never leaves them unguarded.
func Guarded(work func()) {
	defer func() {
		if fault := recover(); fault != nil {
			fmt.Fprintf(os.Stderr, "gsh: internal error: %s\n  This is a bug in gsh, and the call was ended.\n", safetext.Line(fmt.Sprint(fault)))
			os.Exit(wire.StatusNoGuards)
		}
	}()
	growStack(0)
	work()
}

// growStack takes the stack to its usual size in one step. Growing it later, a
// doubling at a time, reads the tables of every function that is then on it.
//
//go:noinline
func growStack(used int) byte {
	if used == 0 {
		return 0
	}
	var room [48 << 10]byte
	room[used]++
	return room[used/2]
}

// Failure words an error that kept a call from running.
func Failure(err error) string {
	return "gsh: " + safetext.Block(strings.TrimRight(err.Error(), "\n")) + "\n  Nothing ran.\n"
}
