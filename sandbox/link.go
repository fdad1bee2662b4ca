//go:build unix

package sandbox

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// verb says what a message between a caller and its keeper means. Both run the
// same binary, so the format needs no version.
type verb byte

const (
	configure verb = iota // keeperSettings; only from the caller that starts the keeper
	join                  // token, "apart" or "", the caller's pid, granted hosts
	joined                // backend, mark, network address, clone flags, layered caches, notes; with init's pidfd
	failed                // why
	started               // pid; with the call's mount namespace
	allow                 // hosts
	blocked               // Blocked
	release               // "lingering" or ""
	list                  // token, the pid of a caller whose calls are spared
	stop                  // the same
	pids                  // the answer to list and stop
)

type message struct {
	verb   verb
	fields []string
	// fd travels with the message; noFD for none.
	fd int
}

const (
	noFD       = -1
	maxMessage = 1 << 20
)

func say(v verb, fields ...string) message { return message{v, fields, noFD} }

func (m message) with(fd int) message { m.fd = fd; return m }

// field returns a field, or "" when there are too few.
func (m message) field(i int) string {
	if i < len(m.fields) {
		return m.fields[i]
	}
	return ""
}

func (m message) from(i int) []string { return m.fields[min(i, len(m.fields)):] }

func flag(set bool, name string) string {
	if set {
		return name
	}
	return ""
}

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
// fields, each after its length.
const headerSize = 6

func (l *link) send(m message) error {
	frame := append(make([]byte, 4, 256), byte(m.verb), 0)
	for _, field := range m.fields {
		frame = append(binary.BigEndian.AppendUint32(frame, uint32(len(field))), field...)
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)))
	var rights []byte
	if m.fd != noFD {
		frame[5], rights = 1, unix.UnixRights(m.fd)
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
				return message{}, errMalformed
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

var errMalformed = errors.New("malformed message")

func (l *link) decode(frame []byte) (message, error) {
	m := say(verb(frame[4]))
	for rest := frame[headerSize:]; len(rest) > 0; {
		if len(rest) < 4 || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-4) {
			return message{}, errMalformed
		}
		end := 4 + binary.BigEndian.Uint32(rest)
		m.fields, rest = append(m.fields, string(rest[4:end])), rest[end:]
	}
	if frame[5] != 0 {
		if len(l.fds) == 0 {
			return message{}, errMalformed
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
