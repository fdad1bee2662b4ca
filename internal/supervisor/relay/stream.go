//go:build unix

package relay

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// A few bytes that look like the start of a secret are more likely the end of a
// prompt, and give nothing away. They are passed on after a pause.
const (
	harmlessStart = 4
	harmlessPause = 300 * time.Millisecond
)

// stream empties one pipe into a sink.
type stream struct {
	// pipe is the read end, which does not block. Only pump closes it.
	pipe int
	// watched is the caller's descriptor, whose reader may leave, or -1.
	watched int
	finder  func() *finder
	// ended is closed once the pipe is.
	ended chan struct{}
	// read counts the bytes taken from the pipe.
	read atomic.Int64

	mu sync.Mutex
	// sink takes masked text, and returns false when it wants no more.
	sink   func([]byte) bool
	masker *masker
	// over is set when nothing more is to be read, and detached when another process reads on.
	over, detached bool
}

func startStream(pipe, watched int, finder func() *finder, sink func([]byte) bool) *stream {
	s := &stream{pipe: pipe, watched: watched, finder: finder, sink: sink, ended: make(chan struct{})}
	go s.pump()
	return s
}

func (s *stream) pump() {
	// Asked for no events, poll still reports a reader that has gone. Closing the
	// pipe then gives the command SIGPIPE at the write where bash would.
	polled := []unix.PollFd{{Fd: int32(s.pipe), Events: unix.POLLIN}, {Fd: int32(s.watched)}}
	for timeout, open, widened := -1, true, false; open; {
		ready, err := unix.Poll(polled, timeout)
		if err != nil {
			continue // a signal
		}
		s.mu.Lock()
		switch {
		case s.detached:
			s.mu.Unlock()
			return
		case polled[1].Revents != 0:
			s.over = true
		case ready == 0:
			s.release()
		case s.move() == chunkSize && !widened:
			widen(s.pipe)
			widened = true
		}
		timeout, open = s.timeout(), !s.over
		s.mu.Unlock()
	}
	unix.Close(s.pipe)
	close(s.ended)
}

// timeout is how long to wait for more, in poll's terms.
func (s *stream) timeout() int {
	if s.masker != nil && s.masker.held() > 0 && s.masker.held() <= harmlessStart {
		return int(harmlessPause.Milliseconds())
	}
	return -1
}

// move passes on one chunk, and returns its size.
func (s *stream) move() int {
	if s.over || s.detached {
		return 0
	}
	if s.masker == nil {
		if waiting(s.pipe) == 0 && s.endsUnused() {
			return 0
		}
		s.masker = newMasker(s.finder())
	}
	n, err := unix.Read(s.pipe, s.masker.room())
	switch {
	case n > 0:
		s.read.Add(int64(n))
		s.masker.take(n, s.emit)
	case !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR):
		s.release()
		s.over = true
	}
	return max(n, 0)
}

// endsUnused spares a command that prints nothing the wait for the list of secrets.
func (s *stream) endsUnused() bool {
	s.over = s.abandoned() && waiting(s.pipe) == 0
	return s.over
}

// abandoned reports whether every writer has closed the pipe.
func (s *stream) abandoned() bool {
	polled := []unix.PollFd{{Fd: int32(s.pipe), Events: unix.POLLIN}}
	_, _ = unix.Poll(polled, 0) // a failure reads as "not yet"
	return polled[0].Revents&unix.POLLHUP != 0
}

func (s *stream) emit(text []byte) { s.over = s.over || !s.sink(text) }

func (s *stream) release() {
	if s.masker != nil {
		s.masker.release(s.emit)
	}
}

// catchUp passes on what has been written so far, though a writer may keep adding to it.
func (s *stream) catchUp() {
	if s.over || s.detached {
		return
	}
	for left := waiting(s.pipe); left > 0 && !s.over; {
		left -= max(s.move(), 1)
	}
	if !s.over && s.abandoned() {
		for s.move() > 0 {
		}
	}
}

// waiting counts the bytes in a pipe.
func waiting(pipe int) int {
	n, _ := unix.IoctlGetInt(pipe, bytesWaiting) // it cannot fail on an open pipe
	return int(int32(n))
}

// WriteAll writes text to a descriptor that may not block. Unlike os.Stderr, it
// does not turn a closed pipe into a fatal SIGPIPE.
func WriteAll(fd int, text []byte) error {
	for len(text) > 0 {
		n, err := unix.Write(fd, text)
		switch {
		case errors.Is(err, unix.EAGAIN):
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1) // the next write reports a failure
		case err != nil && !errors.Is(err, unix.EINTR):
			return err
		}
		text = text[max(n, 0):]
	}
	return nil
}
