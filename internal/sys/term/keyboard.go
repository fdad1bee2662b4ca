//go:build linux || darwin

package term

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Keyboard is a terminal whose keys arrive one at a time, unechoed.
type Keyboard struct {
	fd           int
	before, keys unix.Termios
}

// IsTerminal reports whether file is a terminal.
func IsTerminal(file *os.File) bool {
	_, err := unix.IoctlGetTermios(int(file.Fd()), getModes)
	return err == nil
}

// Size returns a terminal's columns and rows, or 80 by 24 when it has none.
func Size(file *os.File) (columns, rows int) {
	size, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return 80, 24
	}
	return int(size.Col), int(size.Row)
}

// OpenKeyboard takes over a terminal until Close. Ctrl-C arrives as a key, and whatever
// was typed before is thrown away.
func OpenKeyboard(tty *os.File) (*Keyboard, error) {
	fd := int(tty.Fd())
	before, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return nil, &os.PathError{Op: "read the terminal settings of", Path: tty.Name(), Err: err}
	}
	k := &Keyboard{fd: fd, before: *before, keys: *before}
	k.keys.Lflag &^= unix.ICANON | unix.ECHO | unix.ISIG | unix.IEXTEN
	k.keys.Iflag |= unix.ICRNL
	k.keys.Oflag |= unix.OPOST | unix.ONLCR
	k.keys.Cc[unix.VMIN], k.keys.Cc[unix.VTIME] = 1, 0
	return k, k.Discard()
}

// Modes are a terminal's settings.
type Modes = unix.Termios

// GetModes returns the settings of the terminal on fd.
func GetModes(fd int) (*Modes, error) { return unix.IoctlGetTermios(fd, getModes) }

// SetModes changes the settings, and keeps what has been typed ahead.
func SetModes(fd int, modes *Modes) error { return unix.IoctlSetTermios(fd, setModes, modes) }

// Discard throws away the keys that have not been read.
func (k *Keyboard) Discard() error { return unix.IoctlSetTermios(k.fd, flushAndSetModes, &k.keys) }

// Close puts the terminal back as it was.
func (k *Keyboard) Close() error { return unix.IoctlSetTermios(k.fd, flushAndSetModes, &k.before) }

// Read returns what arrived together: one key, or a paste. It returns "" when
// nothing arrives in time, and io.EOF when the terminal is gone.
func (k *Keyboard) Read(wait time.Duration) (string, error) {
	// poll does not work on macOS's terminals.
	var readable unix.FdSet
	readable.Set(k.fd)
	timeout := unix.NsecToTimeval(int64(wait))
	n, err := unix.Select(k.fd+1, &readable, nil, nil, &timeout)
	var input [4096]byte
	if err == nil && n > 0 {
		if n, err = unix.Read(k.fd, input[:]); n == 0 || errors.Is(err, unix.EIO) {
			return "", io.EOF
		}
	}
	if errors.Is(err, unix.EINTR) || errors.Is(err, unix.EAGAIN) {
		return "", nil
	}
	return string(input[:max(n, 0)]), err
}

// Session identifies this process's controlling terminal, which /dev/tty does not.
func Session() int {
	id, _ := unix.Getsid(0)
	return id
}
