package fsys

import (
	"errors"
	"os"
	"time"
)

// ErrLockHeld is returned by TryLock when another holder has the lock.
var ErrLockHeld = errors.New("the lock is held")

// Lock is a held, exclusive lock. The kernel drops it when its holder dies, so
// none goes stale.
type Lock struct{ file *os.File }

// TakeLock waits for the lock at path, creating the file when it is missing.
func TakeLock(path string) (*Lock, error) { return take(path, true) }

// TakeLockBy is like TakeLock, but returns ErrLockHeld at the given time, unless that is zero.
func TakeLockBy(path string, limit time.Time) (*Lock, error) {
	lock, held := take(path, limit.IsZero())
	if !errors.Is(held, ErrLockHeld) {
		return lock, held
	}
	// A wait in the kernel cannot be called off, and polling would starve behind those who do wait there.
	type result struct {
		lock *Lock
		err  error
	}
	taken, late := make(chan result), make(chan struct{})
	go func() {
		lock, err := take(path, true)
		select {
		case taken <- result{lock, err}:
		case <-late:
			lock.Release()
		}
	}()
	select {
	case r := <-taken:
		return r.lock, r.err
	case <-time.After(time.Until(limit)):
		close(late)
		return nil, held
	}
}

// TryLock is like TakeLock, but returns ErrLockHeld instead of waiting.
func TryLock(path string) (*Lock, error) { return take(path, false) }

// Release gives the lock up. A nil lock has nothing to give up.
func (l *Lock) Release() {
	if l != nil {
		l.unlock()
		l.file.Close()
	}
}
