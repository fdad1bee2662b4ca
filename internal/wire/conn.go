//go:build unix

package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/wire/codec"
)

const (
	// maxMessage is far above the largest script that the parser accepts.
	maxMessage = 256 << 20
	// MaxDescriptors is how many descriptors one message can carry.
	MaxDescriptors = 64
	// A message starts with its whole size, big-endian.
	headerSize = 4
)

// Conn is one end of a stream socket. Any goroutine may send, while one receives.
type Conn struct {
	fd int
	// polled is the socket as a file, when Receive waits in the runtime's poller.
	polled *os.File
	// limit replaces maxMessage for Receive, unless it is 0.
	limit   int
	sending sync.Mutex
	out, in []byte
	control []byte
}

// NewConn takes over a connected socket.
func NewConn(fd int) *Conn {
	unix.CloseOnExec(fd)
	return &Conn{fd: fd}
}

// NewPolledConn suits a process with many connections: Receive holds no thread
// while it waits, and refuses a message of more than limit bytes.
func NewPolledConn(fd, limit int) *Conn {
	c := NewConn(fd)
	_ = unix.SetNonblock(fd, true) // a blocking socket works too
	c.polled, c.limit = os.NewFile(uintptr(fd), "socket"), limit
	return c
}

// Pair returns a Conn, and the descriptor of its other end for a child.
func Pair() (*Conn, int, error) { return pair(NewConn) }

// PolledPair is like Pair, with a Conn from NewPolledConn.
func PolledPair(limit int) (*Conn, int, error) {
	return pair(func(fd int) *Conn { return NewPolledConn(fd, limit) })
}

func pair(newConn func(fd int) *Conn) (*Conn, int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, -1, fmt.Errorf("socketpair: %w", err)
	}
	unix.CloseOnExec(fds[1])
	return newConn(fds[0]), fds[1], nil
}

// FD returns the socket's descriptor.
func (c *Conn) FD() int { return c.fd }

// Close closes the socket.
func (c *Conn) Close() {
	if c.polled != nil {
		c.polled.Close()
	} else {
		unix.Close(c.fd)
	}
}

// Send writes a message, with copies of the descriptors.
func (c *Conn) Send(m codec.Message, fds ...int) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.out = codec.Append(append(c.out[:0], make([]byte, headerSize)...), m)
	if len(c.out) > maxMessage {
		return fmt.Errorf("the command is larger than %d MB", maxMessage>>20)
	}
	binary.BigEndian.PutUint32(c.out, uint32(len(c.out)))
	var control []byte
	if len(fds) > 0 {
		control = unix.UnixRights(fds...)
	}
	for rest := c.out; len(rest) > 0; {
		n, err := unix.SendmsgN(c.fd, rest, control, nil, unix.MSG_NOSIGNAL)
		if errors.Is(err, unix.EINTR) || errors.Is(err, unix.EAGAIN) && c.drainsSoon() {
			continue
		}
		if err != nil {
			return err
		}
		rest, control = rest[n:], nil
	}
	return nil
}

// drainsSoon waits a little for room in a polled socket, whose peer may have stopped.
func (c *Conn) drainsSoon() bool {
	const milliseconds = 2000
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(c.fd), Events: unix.POLLOUT}}, milliseconds)
	return ready > 0 || errors.Is(err, unix.EINTR)
}

// Receive reads the next message into m, and returns the descriptors that came
// with it. It never reads past that message, so the socket can change hands.
func (c *Conn) Receive(m codec.Message) (fds []int, err error) {
	defer func() {
		if err != nil {
			CloseAll(fds)
			fds = nil
		}
	}()
	var header [headerSize]byte
	if err := c.fill(header[:], &fds); err != nil {
		return fds, err
	}
	size := int(binary.BigEndian.Uint32(header[:])) - headerSize
	if size < 0 || size > cmp.Or(c.limit, maxMessage) {
		return fds, codec.ErrMalformed
	}
	c.in = slices.Grow(c.in[:0], size)[:size]
	if err := c.fill(c.in, &fds); err != nil {
		return fds, err
	}
	return fds, codec.Decode(c.in, m)
}

func (c *Conn) fill(buffer []byte, fds *[]int) error {
	if c.control == nil {
		c.control = make([]byte, unix.CmsgSpace(4*MaxDescriptors))
	}
	for len(buffer) > 0 {
		n, controlSize, err := c.read(buffer)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil {
			return err
		}
		*fds = append(*fds, rights(c.control[:controlSize])...)
		if n == 0 {
			return io.EOF
		}
		if len(*fds) > MaxDescriptors {
			return codec.ErrMalformed
		}
		buffer = buffer[n:]
	}
	return nil
}

func (c *Conn) read(buffer []byte) (n, controlSize int, err error) {
	try := func(uintptr) (done bool) {
		n, controlSize, _, _, err = unix.Recvmsg(c.fd, buffer, c.control, receiveFlags)
		return !errors.Is(err, unix.EAGAIN)
	}
	if c.polled == nil {
		try(0)
		return n, controlSize, err
	}
	raw, _ := c.polled.SyscallConn() // fails only for a nil file
	waitErr := raw.Read(try)
	return n, controlSize, cmp.Or(waitErr, err)
}

func rights(control []byte) []int {
	messages, _ := unix.ParseSocketControlMessage(control)
	var all []int
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			unix.CloseOnExec(fd)
		}
		all = append(all, fds...)
	}
	return all
}

// CloseAll closes received descriptors.
func CloseAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

// Inherited lists the descriptors that this process got from its parent.
func Inherited() []int {
	var fds []int
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}
