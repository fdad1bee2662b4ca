package landlock

import (
	"bytes"
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
)

// Broker answers the calls that GateRules trap, from outside the sandbox.
//
// It makes each TCP socket itself and ties it to the loopback device, which a
// process without CAP_NET_RAW cannot undo. That closes outside networks, and
// holds against intent. It also refuses connections to the host's own servers.
// That only catches accidents, since the address can change after it was read.
type Broker struct {
	ABI ABI
	// OpenNetwork leaves TCP alone.
	OpenNetwork bool
	// Ports and Sockets are those of the host that may be reached.
	Ports   []uint16
	Sockets []string
	// Refused hears of each refused TCP connection. It may be nil.
	Refused func(destination, reason, instead string)

	owners owners
}

// Answer decides on one call.
func (b *Broker) Answer(call gate.Syscall) gate.Reply {
	switch {
	case call.Number == unix.SYS_CONNECT:
		return b.connect(call)
	case call.Number != unix.SYS_SOCKET:
		return gate.Refuse()
	case b.OpenNetwork:
		return gate.Proceed()
	}
	fd, err := lendLoopbackSocket(call)
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return gate.Fail(errno)
	}
	return gate.Return(int64(fd))
}

func lendLoopbackSocket(call gate.Syscall) (int, error) {
	family, flags := int(int32(call.Args[0])), int(int32(call.Args[1]))
	fd, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|flags&unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	if err := unix.BindToDevice(fd, "lo"); err != nil {
		return -1, err
	}
	request := struct { // struct seccomp_notif_addfd
		id                             uint64
		flags, source, target, fdFlags uint32
	}{id: call.ID, source: uint32(fd), fdFlags: uint32(flags & unix.SOCK_CLOEXEC)}
	for {
		lent, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(call.Listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&request)))
		if errno == 0 {
			return int(lent), nil
		}
		if errno != unix.EINTR {
			return -1, errno
		}
	}
}

func (b *Broker) connect(call gate.Syscall) gate.Reply {
	address := make([]byte, min(uint32(call.Args[2]), unix.SizeofSockaddrAny))
	if len(address) < 3 || call.Process.Read(call.Args[1], address) != nil {
		return gate.Proceed()
	}
	pid := int(call.Process)
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_UNIX:
		return b.connectUnix(pid, address[2:])
	case b.OpenNetwork, isDatagram(pid, int32(call.Args[0])): // Landlock has the last word on UDP
	case family == unix.AF_INET && len(address) >= 8:
		return b.connectTCP(pid, netip.AddrFrom4([4]byte(address[4:])), binary.BigEndian.Uint16(address[2:]))
	case family == unix.AF_INET6 && len(address) >= 24:
		return b.connectTCP(pid, netip.AddrFrom16([16]byte(address[8:])).Unmap(), binary.BigEndian.Uint16(address[2:]))
	}
	return gate.Proceed()
}

func isDatagram(pid int, fd int32) bool {
	var protocol [16]byte
	n, err := unix.Getxattr(procPath(pid, "fd/"+strconv.Itoa(int(fd))), "system.sockprotoname", protocol[:])
	return err == nil && bytes.HasPrefix(protocol[:n], []byte("UDP"))
}

func (b *Broker) connectTCP(pid int, addr netip.Addr, port uint16) gate.Reply {
	to := netip.AddrPortFrom(addr, port)
	switch {
	case !addr.IsLoopback() && !addr.IsUnspecified():
		// The socket could not get there anyway, but would take minutes to find out.
		b.refuse(to, "the network is closed, and this program connects directly", "use a program or an option that honours $https_proxy")
		return gate.Fail(unix.ENETUNREACH)
	case slices.Contains(b.Ports, port):
		return gate.Proceed()
	}
	// Twice, since a server of the sandbox's own may have closed while we looked for its owner.
	for range 2 {
		if b.owners.holdAll(pid, tcpListeners(to)) {
			return gate.Proceed()
		}
	}
	b.refuse(to, "the server on that port runs outside the sandbox",
		"start your own server on another port, or ask the user to add this one to network.host_ports")
	return gate.Fail(unix.ECONNREFUSED)
}

func (b *Broker) connectUnix(pid int, name []byte) gate.Reply {
	if name[0] == 0 {
		abstract := strings.ReplaceAll(string(name), "\x00", "@")
		if b.ABI >= abiAbstractSocket || b.owners.holdAll(pid, unixSockets(abstract)) {
			return gate.Proceed()
		}
		return gate.Fail(unix.EPERM)
	}
	if b.ABI >= abiSocketPath {
		return gate.Proceed()
	}
	given, _, _ := strings.Cut(string(name), "\x00")
	path := given
	if !filepath.IsAbs(path) {
		dir, _ := os.Readlink(procPath(pid, "cwd"))
		path = filepath.Join(dir, path)
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil || fsys.WithinAny(path, b.Sockets) {
		return gate.Proceed()
	}
	// A socket that is not listed belongs to another network namespace, as Docker's does in a container.
	if bound := unixSockets(given, path); len(bound) > 0 && b.owners.holdAll(pid, bound) {
		return gate.Proceed()
	}
	return gate.Fail(unix.EACCES)
}

func (b *Broker) refuse(to netip.AddrPort, reason, instead string) {
	if b.Refused != nil {
		b.Refused(to.String(), reason, instead)
	}
}
