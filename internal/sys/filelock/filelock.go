// Package filelock serialises gsh processes on a lock file. The kernel drops a
// lock when its holder dies, so none goes stale.
package filelock

import (
	"errors"
	"os"
)

// ErrHeld is returned by Try when another holder has the lock.
var ErrHeld = errors.New("the lock is held")

// Lock is a held, exclusive lock.
type Lock struct{ file *os.File }

// Acquire waits for the lock at path, creating the file when it is missing.
func Acquire(path string) (*Lock, error) { return take(path, true) }

// Try is like Acquire, but returns ErrHeld instead of waiting.
func Try(path string) (*Lock, error) { return take(path, false) }

// Release gives the lock up.
func (l *Lock) Release() { l.file.Close() }
