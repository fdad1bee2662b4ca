package proxy

import (
	"cmp"
	"errors"
	"net"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// splice has the kernel pass on what arrives, and counts it first. It returns no
// error at what only an ordinary read can deal with: the end, or urgent data.
//
// io.Copy splices too, but counts only afterwards. It also tells the scheduler of
// each system call, although none blocks, and that keeps waking other threads.
func splice(to, from net.Conn, count *atomic.Int64) error {
	in, out := rawTCP(from), rawTCP(to)
	if in == nil || out == nil {
		return nil
	}
	var through *pipe
	var failure error
	fill := func(socket uintptr) (done bool) {
		if through, failure = takePipe(), nil; through == nil {
			return true
		}
		if through.holds, failure = move(through.in, socket, pipeSize); through.holds == 0 {
			through.release()
			through = nil
		}
		if errors.Is(failure, unix.EAGAIN) {
			failure = peek(socket) // splice gives that answer at urgent data too, whatever follows it
		}
		return !errors.Is(failure, unix.EAGAIN)
	}
	drain := func(socket uintptr) (done bool) {
		for failure = nil; through.holds > 0 && failure == nil; {
			var moved int
			moved, failure = move(socket, through.out, through.holds)
			through.holds -= moved
		}
		return !errors.Is(failure, unix.EAGAIN)
	}
	for {
		if err := in.Read(fill); err != nil || through == nil {
			return cmp.Or(err, failure)
		}
		count.Add(int64(through.holds))
		err := out.Write(drain)
		if through.release(); err != nil || failure != nil {
			return cmp.Or(err, failure)
		}
	}
}

// pipe is held only while bytes are in it, since a user's pipes share a limit on their sizes.
type pipe struct {
	in, out uintptr
	holds   int
}

const pipeSize = 1 << 20

var sparePipe atomic.Pointer[pipe]

// takePipe returns nil when there are no descriptors left.
func takePipe() *pipe {
	if spare := sparePipe.Swap(nil); spare != nil {
		return spare
	}
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_CLOEXEC) != nil {
		return nil
	}
	_, _ = unix.FcntlInt(uintptr(ends[0]), unix.F_SETPIPE_SZ, pipeSize) // a small one is only slower
	return &pipe{in: uintptr(ends[1]), out: uintptr(ends[0])}
}

func (p *pipe) release() {
	if p.holds == 0 && sparePipe.CompareAndSwap(nil, p) {
		return
	}
	unix.Close(int(p.in))
	unix.Close(int(p.out))
}

func move(to, from uintptr, most int) (moved int, err error) {
	for {
		n, _, errno := unix.RawSyscall6(unix.SYS_SPLICE, from, 0, to, 0, uintptr(most), unix.SPLICE_F_NONBLOCK)
		if errno == 0 {
			return int(n), nil
		} else if errno != unix.EINTR {
			return 0, errno
		}
	}
}

// peek fails with EAGAIN when a read would have to wait.
func peek(socket uintptr) error {
	// With MSG_TRUNC, TCP needs no buffer.
	if _, _, errno := unix.RawSyscall6(unix.SYS_RECVFROM, socket, 0, 1, unix.MSG_PEEK|unix.MSG_TRUNC, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// rawTCP returns nil for another kind of connection.
func rawTCP(conn net.Conn) (raw syscall.RawConn) {
	if tcp, ok := conn.(*net.TCPConn); ok {
		raw, _ = tcp.SyscallConn() // it fails only for the zero value
	}
	return raw
}
