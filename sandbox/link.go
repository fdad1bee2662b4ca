//go:build unix

package sandbox

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/wire/codec"
)

const (
	noFD       = -1
	maxMessage = 1 << 20
)

// link is one end of a stream socket that carries messages.
type link struct {
	fd int
	// file is set in the keeper, whose many links wait in the runtime's poller.
	file    *os.File
	pending []byte
	fds     []int
}

func polledLink(fd int) *link {
	_ = unix.SetNonblock(fd, true) // a blocking link works too
	return &link{fd: fd, file: os.NewFile(uintptr(fd), "link")}
}

func (l *link) close() {
	for _, fd := range l.fds {
		unix.Close(fd)
	}
	if l.file != nil {
		l.file.Close()
	} else {
		unix.Close(l.fd)
	}
}

// A frame is its length, the verb, whether a descriptor came along, and the
// fields.
const headerSize = 6

func (l *link) send(m message) error { return l.sendWith(m, noFD) }

func (l *link) sendWith(m message, fd int) error {
	frame := codec.Append(append(make([]byte, 4, 256), byte(m.verb), 0), &m)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)))
	var rights []byte
	if fd != noFD {
		frame[5], rights = 1, unix.UnixRights(fd)
	}
	for len(frame) > 0 {
		n, err := unix.SendmsgN(l.fd, frame, rights, nil, 0)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		frame, rights = frame[n:], nil
	}
	return nil
}

// receive returns the next message. With MSG_DONTWAIT it may fail with EAGAIN.
func (l *link) receive(flags int) (message, error) {
	for {
		if len(l.pending) >= headerSize {
			size := int(binary.BigEndian.Uint32(l.pending))
			if size < headerSize || size > maxMessage {
				return message{}, codec.ErrMalformed
			}
			if len(l.pending) >= size {
				frame := l.pending[:size]
				l.pending = l.pending[size:]
				return l.decode(frame)
			}
		}
		if err := l.fill(flags); err != nil && !errors.Is(err, unix.EINTR) {
			return message{}, err
		}
	}
}

func (l *link) decode(frame []byte) (message, error) {
	m := message{verb: verb(frame[4]), fd: noFD}
	if err := codec.Decode(frame[headerSize:], &m); err != nil {
		return message{}, err
	}
	if frame[5] != 0 {
		if len(l.fds) == 0 {
			return message{}, codec.ErrMalformed
		}
		m.fd, l.fds = l.fds[0], l.fds[1:]
	}
	return m, nil
}

func (l *link) fill(flags int) (err error) {
	read := func(fd uintptr) (done bool) {
		var data [1024]byte
		var control [64]byte
		var n, controlSize int
		if n, controlSize, _, _, err = unix.Recvmsg(int(fd), data[:], control[:], flags|receiveCloseOnExec); err != nil {
			return !errors.Is(err, unix.EAGAIN)
		}
		if n == 0 {
			err = io.EOF
		}
		l.pending = append(l.pending, data[:n]...)
		controls, _ := unix.ParseSocketControlMessage(control[:controlSize])
		for i := range controls {
			fds, _ := unix.ParseUnixRights(&controls[i])
			l.fds = append(l.fds, fds...)
		}
		return true
	}
	if l.file == nil {
		read(uintptr(l.fd))
		return err
	}
	var polled syscall.RawConn
	if polled, err = l.file.SyscallConn(); err != nil {
		return err
	}
	if waitErr := polled.Read(read); waitErr != nil {
		return waitErr
	}
	return err
}
