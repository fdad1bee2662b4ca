package fsys

import (
	"errors"
	"os"
)

// ErrLockHeld is returned by TryLock when another holder has the lock.
var ErrLockHeld = errors.New("the lock is held")

// Lock is a held, exclusive lock. The kernel drops it when its holder dies, so
// none goes stale.
type Lock struct{ file *os.File }

// TakeLock waits for the lock at path, creating the file when it is missing.
func TakeLock(path string) (*Lock, error) { return take(path, true) }

// TryLock is like TakeLock, but returns ErrLockHeld instead of waiting.
func TryLock(path string) (*Lock, error) { return take(path, false) }

// Release gives the lock up. A nil lock has nothing to give up.
func (l *Lock) Release() {
	if l != nil {
		l.unlock()
		l.file.Close()
	}
}
