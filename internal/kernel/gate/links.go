//go:build linux && (amd64 || arm64)

package gate

import "golang.org/x/sys/unix"

// link names a thread's working directory, or one of its descriptors.
type link struct {
	process Process
	fd      int
}

// openLinks keeps some of /proc's links open, since finding one costs more than
// reading it. An open link always reads as what it leads to now.
type openLinks struct {
	open   map[link]int
	buffer [unix.PathMax]byte
}

const maxOpenLinks = 32

func (l *openLinks) read(which link) (string, error) {
	if fd, known := l.open[which]; known {
		if n, err := unix.Readlinkat(fd, "", l.buffer[:]); err == nil {
			return string(l.buffer[:n]), nil
		}
		// Its id may belong to another thread by now.
		unix.Close(fd)
		delete(l.open, which)
	}
	if l.open == nil || len(l.open) == maxOpenLinks {
		l.close()
	}
	name := which.process.file("cwd")
	if which.fd != unix.AT_FDCWD {
		name = which.process.descriptor(which.fd)
	}
	fd, err := unix.Open(name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	l.open[which] = fd
	n, err := unix.Readlinkat(fd, "", l.buffer[:])
	if err != nil {
		return "", err
	}
	return string(l.buffer[:n]), nil
}

func (l *openLinks) close() {
	for _, fd := range l.open {
		unix.Close(fd)
	}
	l.open = map[link]int{}
}
