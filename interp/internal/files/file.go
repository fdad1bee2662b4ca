//go:build unix

package files

import (
	"errors"
	"io"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/term"
)

// Kind says where a file came from.
type Kind uint8

// The kinds of File.
const (
	Inherited Kind = iota
	Pipe
	Opened
)

// File is an open file that tables share by counting references.
type File struct {
	Kind Kind
	// Text is a here-document's body.
	Text string
	// Private keeps a coprocess's pipe from programs and subshells.
	Private bool

	references atomic.Int32
	// real is set once fd is valid. Until then mu guards the other fields.
	real    atomic.Bool
	fd      int
	mu      sync.Mutex
	offset  int
	capture *Capture
	regular atomic.Int32 // 0 while unknown, then 1 or -1
}

// New takes over a descriptor, which must be close-on-exec if it is above 2.
func New(fd int, kind Kind) *File {
	f := &File{Kind: kind, fd: fd}
	f.real.Store(true)
	return f.Retain()
}

// NewDocument returns a file that reads as text.
func NewDocument(text string) *File { return (&File{Kind: Opened, Text: text}).Retain() }

// NewPipe returns the two ends of a pipe.
func NewPipe() (reader, writer *File, err error) {
	ends, err := pipe()
	if err != nil {
		return nil, nil, err
	}
	return New(ends[0], Pipe), New(ends[1], Pipe), nil
}

// Retain adds a reference. f may be nil.
func (f *File) Retain() *File {
	if f != nil {
		f.references.Add(1)
	}
	return f
}

// Release drops a reference, and closes the file with the last. f may be nil.
func (f *File) Release() {
	if f == nil || f.references.Add(-1) > 0 || !f.real.Load() {
		return
	}
	if f.fd > 2 {
		unix.Close(f.fd)
		return
	}
	// A standard descriptor stays taken, or the next file opened would get it.
	if null, err := unix.Open(os.DevNull, unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
		_ = unix.Dup2(null, f.fd) // at worst the file stays open
		unix.Close(null)
	}
}

// Reopen returns what opening /dev/fd/N gives. That is the same file, except that
// a pipe can be had for both reading and writing, so that it never ends.
func (f *File) Reopen(flag int) *File {
	if f.Kind == Pipe && f.real.Load() && flag&unix.O_ACCMODE == unix.O_RDWR {
		if fd, err := unix.Open("/dev/fd/"+strconv.Itoa(f.fd), unix.O_RDWR|unix.O_CLOEXEC, 0); err == nil {
			return New(fd, Pipe)
		}
	}
	return f.Retain()
}

// Closed reports whether the last reference has gone. f may be nil.
func (f *File) Closed() bool { return f != nil && f.references.Load() == 0 }

// FD returns the real descriptor, making one if need be.
func (f *File) FD() (fd int, err error) {
	if f.real.Load() {
		return f.fd, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.real.Load():
		return f.fd, nil
	case f.capture != nil:
		f.fd, err = f.capture.connect()
	default:
		f.fd, err = spill(f.Text[f.offset:])
	}
	f.real.Store(err == nil)
	return f.fd, err
}

// pipeCapacity is what any pipe takes without blocking.
const pipeCapacity = 4096

// spill returns a descriptor that reads as text.
func spill(text string) (int, error) {
	if len(text) <= pipeCapacity {
		ends, err := pipe()
		if err != nil {
			return -1, err
		}
		defer unix.Close(ends[1])
		return ends[0], writeAll(ends[1], []byte(text))
	}
	fd, err := anonymous()
	if err != nil {
		return -1, err
	}
	if err = writeAll(fd, []byte(text)); err == nil {
		_, err = unix.Seek(fd, 0, io.SeekStart)
	}
	if err != nil {
		unix.Close(fd)
	}
	return fd, err
}

func temporary() (int, error) {
	file, err := os.CreateTemp("", "gsh-document")
	if err != nil {
		return -1, err
	}
	defer file.Close()
	defer os.Remove(file.Name())
	return unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 3)
}

// Write writes all of data. f may be nil.
func (f *File) Write(data []byte) error {
	if f == nil {
		return unix.EBADF
	}
	if !f.real.Load() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.capture == nil {
			return unix.EBADF
		}
		if !f.real.Load() {
			return f.capture.add(data)
		}
	}
	return writeAll(f.fd, data)
}

func writeAll(fd int, data []byte) error {
	for len(data) > 0 {
		n, err := syscall.Write(fd, data)
		if err == nil {
			data = data[n:]
		} else if !retry(err, fd, unix.POLLOUT) {
			return err
		}
	}
	return nil
}

// retry waits out a descriptor that another process has made non-blocking.
func retry(err error, fd int, event int16) bool {
	if errors.Is(err, unix.EAGAIN) {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: event}}, -1) // the next try reports a failure
		return true
	}
	return errors.Is(err, unix.EINTR)
}

// Read returns 0 and no error at the end of the file. f may be nil.
func (f *File) Read(buffer []byte) (int, error) {
	if f == nil {
		return 0, unix.EBADF
	}
	if !f.real.Load() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.capture != nil {
			return 0, unix.EBADF
		}
		if !f.real.Load() {
			n := copy(buffer, f.Text[f.offset:])
			f.offset += n
			return n, nil
		}
	}
	for {
		if n, err := syscall.Read(f.fd, buffer); err == nil || !retry(err, f.fd, unix.POLLIN) {
			return max(n, 0), err
		}
	}
}

// ReadAll reads to the end of the file, or fails with ErrTooLarge past limit.
func (f *File) ReadAll(limit int) ([]byte, error) {
	data := make([]byte, 0, 512)
	for {
		n, err := f.Read(data[len(data):cap(data)])
		if data = data[:len(data)+n]; n == 0 {
			return data, err
		}
		if len(data) > limit {
			return nil, ErrTooLarge
		}
		if len(data) == cap(data) {
			data = append(make([]byte, 0, min(4*len(data), limit+1)), data...)
		}
	}
}

// Rewindable reports whether Unread works, so that reading ahead is safe.
func (f *File) Rewindable() bool {
	if f == nil {
		return false
	}
	if !f.real.Load() {
		return true
	}
	if f.regular.Load() == 0 {
		var status unix.Stat_t
		if unix.Fstat(f.fd, &status) == nil && status.Mode&unix.S_IFMT == unix.S_IFREG {
			f.regular.Store(1)
		} else {
			f.regular.Store(-1)
		}
	}
	return f.regular.Load() > 0
}

// Unread gives back the last count bytes read from a rewindable file.
func (f *File) Unread(count int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.real.Load() {
		f.offset -= count
	} else if count > 0 {
		_, _ = unix.Seek(f.fd, -int64(count), io.SeekCurrent) // cannot fail on a regular file
	}
}

// Ready waits up to a number of milliseconds, and returns how many single bytes
// can then be read without blocking.
func (f *File) Ready(milliseconds int) int {
	if f == nil || !f.real.Load() {
		return 1
	}
	if n, _ := unix.Poll([]unix.PollFd{{Fd: int32(f.fd), Events: unix.POLLIN}}, milliseconds); n <= 0 {
		return 0
	}
	count, _ := unix.IoctlGetInt(f.fd, bytesWaiting) // one byte is safe without it
	return max(1, int(int32(count)))
}

// Terminal returns the descriptor and its settings, or nil if f is no terminal.
func (f *File) Terminal() (int, *term.Modes) {
	if f == nil || !f.real.Load() {
		return -1, nil
	}
	settings, err := term.GetModes(f.fd)
	if err != nil {
		return -1, nil
	}
	return f.fd, settings
}

// IsTerminal reports whether f is a terminal.
func (f *File) IsTerminal() bool {
	_, settings := f.Terminal()
	return settings != nil
}
