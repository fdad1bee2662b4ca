package landlock

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// inode identifies a socket, in decimal as /proc prints it.
type inode string

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// owners finds out which sockets belong to a sandbox, and remembers those that do.
type owners struct{ known sync.Map }

// holdAll reports whether processes in the same sandbox as pid hold every socket.
func (o *owners) holdAll(pid int, sockets []inode) bool {
	sockets = slices.DeleteFunc(sockets, func(socket inode) bool {
		_, known := o.known.Load(socket)
		return known
	})
	if sockets = o.notHeldBy(pid, sockets); len(sockets) == 0 {
		return true
	}
	sandbox := Mark{sandbox: markOf(pid).sandbox}
	for _, name := range entries("/proc") {
		if other, err := strconv.Atoi(name); err == nil && sandbox.On(other) {
			sockets = o.notHeldBy(other, sockets)
		}
	}
	return len(sockets) == 0
}

func (o *owners) notHeldBy(pid int, sockets []inode) []inode {
	if len(sockets) == 0 {
		return nil
	}
	for _, fd := range entries(procPath(pid, "fd")) {
		link, _ := os.Readlink(procPath(pid, "fd/"+fd))
		if i := slices.IndexFunc(sockets, func(socket inode) bool { return link == "socket:["+string(socket)+"]" }); i >= 0 {
			o.known.Store(sockets[i], true)
			sockets = slices.Delete(sockets, i, i+1)
		}
	}
	return sockets
}

// tcpSocket is a row of the kernel's table of TCP sockets.
type tcpSocket struct {
	local, remote netip.AddrPort
	listening     bool
	uid           int
	inode         inode
}

// tcpListeners returns the sockets that could accept a connection to an address.
func tcpListeners(to netip.AddrPort) []inode {
	sockets, err := askListeners(to.Port())
	if err != nil {
		sockets = readTCPTables()
	}
	var found []inode
	for _, s := range sockets {
		if addr := s.local.Addr(); s.listening && s.local.Port() == to.Port() && (addr == to.Addr() || addr.IsUnspecified() || to.Addr().IsUnspecified()) {
			found = append(found, s.inode)
		}
	}
	return found
}

// askListeners uses sock_diag, since reading /proc walks every connection's bucket.
func askListeners(port uint16) (sockets []tcpSocket, err error) {
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	// struct nlmsghdr, then struct inet_diag_req, which unlike its successor covers both families.
	const getTCP, requestSize, portAt, statesAt = 18, unix.SizeofNlMsghdr + 60, unix.SizeofNlMsghdr + 4, unix.SizeofNlMsghdr + 52
	request := make([]byte, requestSize)
	binary.NativeEndian.PutUint32(request, requestSize)
	binary.NativeEndian.PutUint16(request[4:], getTCP)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST|unix.NLM_F_DUMP)
	binary.BigEndian.PutUint16(request[portAt:], port)
	binary.NativeEndian.PutUint32(request[statesAt:], 1<<unix.BPF_TCP_LISTEN)
	if _, err := unix.Write(fd, request); err != nil {
		return nil, err
	}
	for buffer := make([]byte, 8192); ; {
		n, err := unix.Read(fd, buffer)
		if err != nil {
			return nil, err
		}
		messages, err := syscall.ParseNetlinkMessage(buffer[:n])
		if err != nil {
			return nil, err
		}
		for _, message := range messages {
			const addrAt, inodeAt, size = 8, 68, 72 // in struct inet_diag_msg
			data := message.Data
			if message.Header.Type == unix.NLMSG_DONE && len(data) >= 4 && binary.NativeEndian.Uint32(data) == 0 {
				return sockets, nil
			}
			if message.Header.Type != getTCP || len(data) < size {
				return nil, unix.EPROTO
			}
			addr := netip.AddrFrom16([16]byte(data[addrAt:])).Unmap()
			if data[0] == unix.AF_INET {
				addr = netip.AddrFrom4([4]byte(data[addrAt:]))
			}
			number := strconv.FormatUint(uint64(binary.NativeEndian.Uint32(data[inodeAt:])), 10)
			sockets = append(sockets, tcpSocket{local: netip.AddrPortFrom(addr, binary.BigEndian.Uint16(data[4:])), listening: true, inode: inode(number)})
		}
	}
}

func readTCPTables() (sockets []tcpSocket) {
	const local, remote, state, uid, number, listening = 1, 2, 3, 7, 9, "0A"
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		eachRow(table, func(row string) {
			if fields := strings.Fields(row); len(fields) > number {
				owner, _ := strconv.Atoi(fields[uid])
				sockets = append(sockets, tcpSocket{tableAddress(fields[local]), tableAddress(fields[remote]), fields[state] == listening, owner, inode(fields[number])})
			}
		})
	}
	return sockets
}

// tableAddress reads an address printed as native 32-bit words, and a port.
func tableAddress(text string) netip.AddrPort {
	words, digits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(words)
	for i := 0; i+4 <= len(raw); i += 4 {
		binary.NativeEndian.PutUint32(raw[i:], binary.BigEndian.Uint32(raw[i:]))
	}
	addr, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(digits, 16, 16)
	return netip.AddrPortFrom(addr.Unmap(), uint16(port))
}

// FromSameUser reports whether the other end of a loopback connection belongs to this user.
func FromSameUser(conn net.Conn) bool {
	local, _ := netip.ParseAddrPort(conn.LocalAddr().String())
	remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	return slices.ContainsFunc(readTCPTables(), func(s tcpSocket) bool {
		// A closed socket has no inode, and shows as root's.
		return s.local == remote && s.remote == local && s.uid == os.Geteuid() && s.inode != "0"
	})
}

// unixSockets returns the unconnected sockets that are bound to one of the names.
func unixSockets(names ...string) (found []inode) {
	const state, number, connected = 5, 6, "03"
	eachRow("/proc/net/unix", func(row string) {
		fields := strings.Fields(row)
		if len(fields) > number+1 && fields[state] != connected &&
			slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(row, " "+fields[number]+" "+name) }) {
			found = append(found, inode(fields[number]))
		}
	})
	return found
}

// eachRow skips the table's heading.
func eachRow(table string, visit func(row string)) {
	file, err := os.Open(table)
	if err != nil {
		return
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	for rows.Scan(); rows.Scan(); {
		visit(rows.Text())
	}
}
