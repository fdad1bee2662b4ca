package landlock

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"sync"

	"gsh/internal/kernel/sockets"
)

// owners finds out which sockets belong to a sandbox, and remembers those that do.
type owners struct{ known sync.Map }

// holdAll reports whether processes in the same sandbox as pid hold every socket.
func (o *owners) holdAll(pid int, wanted []sockets.Inode) bool {
	return o.holdAllIn(Mark{sandbox: markOf(pid).sandbox}, pid, wanted)
}

// holdAllIn is holdAll for the processes with a mark.
func (o *owners) holdAllIn(circle Mark, pid int, wanted []sockets.Inode) bool {
	wanted = slices.DeleteFunc(wanted, func(socket sockets.Inode) bool {
		_, known := o.known.Load(socket)
		return known
	})
	if wanted = o.notHeldBy(pid, wanted); len(wanted) == 0 {
		return true
	}
	for _, name := range entries("/proc") {
		if other, err := strconv.Atoi(name); err == nil && circle.On(other) {
			wanted = o.notHeldBy(other, wanted)
		}
	}
	return len(wanted) == 0
}

func (o *owners) notHeldBy(pid int, wanted []sockets.Inode) []sockets.Inode {
	if len(wanted) == 0 {
		return nil
	}
	for _, held := range sockets.HeldBy(pid) {
		if i := slices.Index(wanted, held); i >= 0 {
			o.known.Store(held, true)
			wanted = slices.Delete(wanted, i, i+1)
		}
	}
	return wanted
}

// tcpListeners returns the sockets that could accept a connection to an address.
func tcpListeners(table *sockets.Table, to netip.AddrPort) (found []sockets.Inode) {
	for _, s := range table.Listeners(to.Port()) {
		if s.Accepts(to) {
			found = append(found, s.Inode)
		}
	}
	return found
}

// FromSameUser reports whether the other end of a loopback connection belongs to this user.
func FromSameUser(conn net.Conn) bool {
	local, _ := netip.ParseAddrPort(conn.LocalAddr().String())
	remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	return slices.ContainsFunc(sockets.Host().All(), func(s sockets.TCP) bool {
		// A closed socket has no inode, and shows as root's.
		return s.Local == remote && s.Remote == local && s.UID == os.Geteuid() && s.Inode != 0
	})
}
