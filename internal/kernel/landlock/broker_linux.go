package landlock

import (
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/sockets"
	"gsh/internal/sys/fsys"
)

// Broker answers the calls that GateRules trap, from outside the sandbox.
//
// It makes each TCP socket itself and ties it to the loopback device, which a
// process without CAP_NET_RAW cannot undo. That closes outside networks, and
// holds against intent. It also tells the host's servers from the sandbox's own.
// That only catches accidents, since the address can change after it was read.
type Broker struct {
	ABI ABI
	// OpenNetwork leaves TCP alone.
	OpenNetwork bool
	// Sockets are those of the host that may be reached.
	Sockets []string
	// Opened returns the [Rules.Sockets] of the sandbox's ruleset.
	Opened func() []string
	// Outward answers a TCP connection to anything but the sandbox's own servers.
	Outward func(call gate.Syscall, to netip.AddrPort) gate.Reply
	// UsedUDP hears of a program that tries UDP, as name resolvers do. It may be nil.
	UsedUDP func(gate.Process)

	owners owners
	table  *sockets.Table
}

// Answer decides on one call.
func (b *Broker) Answer(call gate.Syscall) gate.Reply {
	switch {
	case call.Number == unix.SYS_CONNECT, call.Number == unix.SYS_SENDTO:
		return b.connect(call)
	case call.Number != unix.SYS_SOCKET:
		return gate.Refuse()
	case b.OpenNetwork:
		return gate.Proceed()
	case call.Args[1]&socketType == unix.SOCK_DGRAM:
		return b.openUDP(call)
	}
	fd, err := lendLoopbackSocket(call)
	if errno, failed := errors.AsType[unix.Errno](err); failed {
		return gate.Fail(errno)
	}
	return gate.Return(int64(fd))
}

func (b *Broker) openUDP(call gate.Syscall) gate.Reply {
	if b.UsedUDP != nil {
		b.UsedUDP(call.Process)
	}
	if b.ABI >= abiUDP { // Landlock stops what it sends
		return gate.Proceed()
	}
	return gate.Fail(unix.EPROTONOSUPPORT)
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
	if b.table == nil {
		b.table = sockets.Host()
	}
	if family, name, _ := call.Address(); family == unix.AF_UNIX {
		return b.connectUnix(int(call.Process), name)
	}
	to, isTCP := call.TCPDestination()
	if b.OpenNetwork || !isTCP { // Landlock has the last word on UDP
		return gate.Proceed()
	}
	if at := netip.AddrPortFrom(sockets.Reached(to.Addr()), to.Port()); at.Addr().IsLoopback() && to.Port() != namePort {
		// Twice, since a server of the sandbox's own may have closed while we looked for its owner.
		for range 2 {
			if b.owners.holdAll(int(call.Process), tcpListeners(b.table, at)) {
				return gate.Proceed()
			}
		}
	}
	return b.Outward(call, to)
}

// namePort is where resolvers connect, which gsh answers itself.
const namePort = 53

func (b *Broker) connectUnix(pid int, name []byte) gate.Reply {
	if name[0] == 0 {
		abstract := strings.ReplaceAll(string(name), "\x00", "@")
		// The call's own socket is the supervisor's to hold.
		if b.ABI >= abiScopes || b.owners.holdAll(pid, b.owners.notHeldBy(os.Getpid(), b.table.Unix(abstract))) {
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
		dir, _ := os.Readlink(fsys.ProcPath(pid, "cwd"))
		path = filepath.Join(dir, path)
	}
	path, err := filepath.EvalSymlinks(path)
	// A server learns from the kernel's own error that it may replace a stale socket.
	if err != nil || fsys.WithinAny(path, b.Sockets) || !sockets.IsBound(path) {
		return gate.Proceed()
	}
	// A socket that is not listed belongs to another network namespace, as Docker's does in a container.
	if bound := b.table.Unix(given, path); len(bound) > 0 && b.owners.holdAll(pid, bound) {
		return gate.Proceed()
	}
	return gate.Fail(unix.EACCES)
}

// IsClosed reports whether Landlock itself refuses a connection to a socket file
// that Answer has let go ahead. given is the caller's name for the real path.
func (b *Broker) IsClosed(pid int, given, path string) bool {
	info, err := os.Lstat(path)
	if b.ABI < abiSocketPath || err != nil || info.Mode()&os.ModeSocket == 0 || fsys.WithinAny(path, b.Opened()) || !sockets.IsBound(path) {
		return false
	}
	bound := b.table.Unix(given, path)
	return len(bound) == 0 || !b.owners.holdAllIn(markOf(pid), pid, bound)
}
