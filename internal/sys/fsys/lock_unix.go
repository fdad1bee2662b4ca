//go:build unix

package fsys

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func take(path string, wait bool) (*Lock, error) {
	return lockPath(path, unix.O_RDWR|unix.O_CREAT, wait)
}

// LockFolder locks a folder itself, and creates nothing in it. Unless it is to
// wait, it returns ErrLockHeld when another holder has the lock.
func LockFolder(dir string, wait bool) (*Lock, error) {
	return lockPath(dir, unix.O_RDONLY|unix.O_DIRECTORY, wait)
}

func lockPath(path string, flags int, wait bool) (*Lock, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: path, Err: err}
	}
	if err := LockOpen(fd, wait); err != nil {
		unix.Close(fd)
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return &Lock{os.NewFile(uintptr(fd), path)}, nil
}

// LockOpen locks an open file until it is closed.
func LockOpen(fd int, wait bool) error {
	if wait {
		return flock(fd, unix.LOCK_EX)
	}
	return flock(fd, unix.LOCK_EX|unix.LOCK_NB)
}

// IsLocked reports whether the file has a holder. Those who ask do not count.
func IsLocked(path string) bool {
	file, err := openToRead(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(flock(int(file), unix.LOCK_SH|unix.LOCK_NB), ErrLockHeld)
}

// unlock does not leave it to close: a child that is still on its way to exec
// may share the descriptor.
func (l *Lock) unlock() { _ = flock(int(l.file.Fd()), unix.LOCK_UN) }

func flock(fd, how int) (err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(fd, how)
	}
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrLockHeld
	}
	return err
}
