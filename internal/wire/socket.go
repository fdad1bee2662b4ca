//go:build unix

package wire

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Listen opens the socket on which a call's other processes reach its
// supervisor. It is opened inside the sandbox, where they can see it.
func Listen(call string) (fd int, address string, err error) {
	if fd, err = newSocket(); err != nil {
		return -1, "", err
	}
	for _, address = range addressesFor(call) {
		if err = unix.Bind(fd, &unix.SockaddrUnix{Name: address}); err == nil {
			err = unix.Listen(fd, unix.SOMAXCONN)
			break
		}
	}
	if err != nil {
		unix.Close(fd)
		return -1, "", fmt.Errorf("listening on %s: %w", address, err)
	}
	return fd, address, nil
}

// Accept returns the next connection that is waiting on a listener.
func Accept(listener int) (*Conn, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, _, err := unix.Accept(listener)
	if err != nil {
		return nil, err
	}
	// BSD sockets inherit the listener's mode.
	if err := unix.SetNonblock(fd, false); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return ownUser(NewConn(fd))
}

// Dial connects to the supervisor at an address from Listen.
func Dial(address string) (*Conn, error) {
	fd, err := newSocket()
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Connect(fd, &unix.SockaddrUnix{Name: address})
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return ownUser(&Conn{fd: fd})
}

// ownUser drops a connection to another user: abstract sockets have no permissions.
func ownUser(c *Conn) (*Conn, error) {
	if uid, _, err := peer(c.fd); err != nil || uid != os.Geteuid() {
		c.Close()
		return nil, unix.EACCES
	}
	return c, nil
}

// PeerPid returns the process that opened the other end, or 0.
func (c *Conn) PeerPid() int {
	_, pid, _ := peer(c.fd)
	return pid
}

func newSocket() (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return -1, fmt.Errorf("socket: %w", err)
	}
	unix.CloseOnExec(fd)
	return fd, nil
}
