//go:build unix

package prompt

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/term"
)

// tty is the terminal. It reads a byte at a time, so that whatever follows a
// line stays there for the program which that line starts.
type tty struct {
	in, out int
	// wakeups is a pipe that ends a wait for input.
	wakeups [2]*os.File
	// asleep is the pipe's reading descriptor.
	asleep int
	mu     sync.Mutex
	woken  bool
}

const stdin, stderr = 0, 2

// forever is a wait with no limit.
const forever time.Duration = -1

func openTTY(in, out int) (*tty, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	return &tty{in: in, out: out, wakeups: [2]*os.File{reader, writer}, asleep: int(reader.Fd())}, nil
}

// wake ends the current or the next idle. Any goroutine may call it.
func (t *tty) wake() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.woken {
		t.woken = true
		_, _ = t.wakeups[1].Write([]byte{0}) // the pipe is empty
	}
}

// makeRaw reports whether the terminal was echoing.
func (t *tty) makeRaw() (echo bool, restore func(), err error) {
	before, err := term.GetModes(t.in)
	if err != nil {
		return false, nil, err
	}
	raw := *before
	// ICRNL stays, so that an Enter typed ahead reaches a child as a newline.
	raw.Lflag &^= unix.ECHO | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	if err := term.SetModes(t.in, &raw); err != nil {
		return false, nil, err
	}
	resized, done := make(chan os.Signal, 1), make(chan struct{})
	signal.Notify(resized, unix.SIGWINCH)
	go func() {
		for {
			select {
			case <-resized:
				t.wake()
			case <-done:
				return
			}
		}
	}()
	return before.Lflag&unix.ECHO != 0, func() {
		signal.Stop(resized)
		close(done)
		_ = term.SetModes(t.in, before) // fails only after a hang-up
	}, nil
}

// ready reports whether input arrives within the time given.
func (t *tty) ready(within time.Duration) bool {
	return await(within, t.in).IsSet(t.in)
}

// idle waits for input or for wake.
func (t *tty) idle() {
	if await(forever, t.in, t.asleep).IsSet(t.asleep) {
		t.mu.Lock()
		defer t.mu.Unlock()
		_, _ = t.wakeups[0].Read(make([]byte, 1)) // the byte is there
		t.woken = false
	}
}

// await uses select, since macOS cannot poll a terminal. After an error it
// reports the first descriptor, so that a read says what is wrong.
func await(within time.Duration, fds ...int) *unix.FdSet {
	for {
		var set unix.FdSet
		for _, fd := range fds {
			set.Set(fd)
		}
		var limit *unix.Timeval
		if within != forever {
			limit = new(unix.NsecToTimeval(within.Nanoseconds()))
		}
		_, err := unix.Select(slices.Max(fds)+1, &set, nil, nil, limit)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			set.Zero()
			set.Set(fds[0])
		}
		return &set
	}
}

// lent reports whether another process group has the terminal, as the
// supervisor does while it asks about a background job.
func (t *tty) lent() bool {
	group, err := term.Foreground(t.in)
	if err != nil || group == unix.Getpgrp() {
		return false
	}
	// A job may have taken it and died. A group outside the sandbox reads as 0.
	if group > 0 && errors.Is(unix.Kill(-group, 0), unix.ESRCH) {
		return term.SetForeground(t.in, unix.Getpgrp()) != nil
	}
	return true
}

func (t *tty) readByte() (byte, error) {
	var b [1]byte
	for {
		switch n, err := unix.Read(t.in, b[:]); {
		case n == 1:
			return b[0], nil
		case errors.Is(err, unix.EAGAIN):
			_ = unix.SetNonblock(t.in, false) // a program left it so
		case !errors.Is(err, unix.EINTR):
			return 0, io.EOF
		}
	}
}

func (t *tty) write(text string) { write(t.out, text) }

func write(fd int, text string) {
	for rest := []byte(text); len(rest) > 0; {
		n, err := unix.Write(fd, rest)
		if errors.Is(err, unix.EAGAIN) {
			_ = unix.SetNonblock(fd, false)
		} else if err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
		rest = rest[max(n, 0):]
	}
}

func (t *tty) size() (width, height int) {
	size, err := unix.IoctlGetWinsize(t.out, unix.TIOCGWINSZ)
	if err != nil || size.Col < 2 || size.Row == 0 {
		return 80, 24
	}
	return int(size.Col), int(size.Row)
}
