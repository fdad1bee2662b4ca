package sockets

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
)

// Table lists the TCP sockets of one network namespace. It is safe for concurrent use.
type Table struct {
	// folder is the namespace's /proc/net, and diagnosis its sock_diag socket.
	folder    string
	diagnosis func() (int, error)
	asking    sync.Mutex
}

// Host returns the table of this process's network. It keeps a descriptor from its first use on.
func Host() *Table { return Of(os.Getpid(), unix.Socket) }

// Of returns the table of a process's network, in which socket makes sockets.
func Of(pid int, socket func(family, kind, protocol int) (int, error)) *Table {
	return &Table{folder: fsys.ProcPath(pid, "net/"), diagnosis: sync.OnceValues(func() (int, error) {
		return socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	})}
}

// Listeners returns the sockets that listen on a port, or on any when it is 0.
func (t *Table) Listeners(port uint16) []TCP {
	found, err := t.askListeners(port)
	if err != nil { // the kernel's tcp_diag module is optional
		found = t.All()
	}
	return slices.DeleteFunc(found, func(s TCP) bool { return !s.Listening || port != 0 && s.Local.Port() != port })
}

// askListeners uses sock_diag, since reading /proc walks every connection's bucket.
func (t *Table) askListeners(port uint16) (sockets []TCP, err error) {
	fd, err := t.diagnosis()
	if err != nil {
		return nil, err
	}
	t.asking.Lock()
	defer t.asking.Unlock()
	// struct inet_diag_req, which unlike its successor covers both families.
	const getTCP, requestSize, portAt, statesAt = 18, 60, 4, 52
	request := make([]byte, requestSize)
	binary.BigEndian.PutUint16(request[portAt:], port)
	binary.NativeEndian.PutUint32(request[statesAt:], 1<<unix.BPF_TCP_LISTEN)
	const addrAt, uidAt, inodeAt, size = 8, 64, 68, 72 // in struct inet_diag_msg
	err = diagnose(fd, getTCP, request, size, func(data []byte) {
		addr := netip.AddrFrom16([16]byte(data[addrAt:])).Unmap()
		if data[0] == unix.AF_INET {
			addr = netip.AddrFrom4([4]byte(data[addrAt:]))
		}
		sockets = append(sockets, TCP{
			Local: netip.AddrPortFrom(addr, binary.BigEndian.Uint16(data[4:])), Listening: true,
			UID: int(binary.NativeEndian.Uint32(data[uidAt:])), Inode: Inode(binary.NativeEndian.Uint32(data[inodeAt:])),
		})
	})
	return sockets, err
}

// All returns every socket, which is slow on a busy machine.
func (t *Table) All() (sockets []TCP) {
	const local, remote, state, uid, inode, listening = 1, 2, 3, 7, 9, "0A"
	for _, name := range [...]string{"tcp", "tcp6"} {
		eachRow(t.folder+name, func(row string) {
			if fields := strings.Fields(row); len(fields) > inode {
				owner, _ := strconv.Atoi(fields[uid])
				sockets = append(sockets, TCP{tableAddress(fields[local]), tableAddress(fields[remote]), fields[state] == listening, owner, parseInode(fields[inode])})
			}
		})
	}
	return sockets
}

// Unix returns the unconnected unix sockets that are bound to one of the names.
func (t *Table) Unix(names ...string) (found []Inode) {
	const state, inode, connected = 5, 6, "03"
	eachRow(t.folder+"unix", func(row string) {
		fields := strings.Fields(row)
		if len(fields) > inode+1 && fields[state] != connected &&
			slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(row, " "+fields[inode]+" "+name) }) {
			found = append(found, parseInode(fields[inode]))
		}
	})
	return found
}

// RandomPorts returns the range from which a new network namespace picks a port.
func RandomPorts() (first, last uint16) { return 32768, 60999 }

func parseInode(digits string) Inode {
	number, _ := strconv.ParseUint(digits, 10, 32)
	return Inode(number)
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
