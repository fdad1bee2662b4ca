//go:build linux && (amd64 || arm64)

package gate

import (
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// collectEvery bounds how long a call stays unreceived behind a slow one.
const collectEvery = time.Millisecond

// inbox receives calls while Serve is busy with another, such as one whose file
// is being copied. Until a call is received, a signal can fail it with EINTR.
type inbox struct {
	fd int

	mu sync.Mutex
	// busy is set while Serve does not receive, and armed while collect is due.
	busy, armed bool
	// closed is set when Serve is about to leave.
	closed bool
	early  []notification
}

// open has calls collected until next is called.
func (b *inbox) open() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.busy = true; !b.armed {
		b.armed = true
		time.AfterFunc(collectEvery, b.collect)
	}
}

// next returns the oldest call collected. When there is none, receiving is Serve's job again.
func (b *inbox) next(call *notification) (found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.busy = len(b.early) > 0; b.busy {
		*call, b.early = b.early[0], b.early[1:]
	}
	return b.busy
}

// shut leaves further calls in the kernel, so that busy jobs cannot keep Serve from stopping.
func (b *inbox) shut() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
}

func (b *inbox) collect() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.armed = b.busy && !b.closed; !b.armed {
		return
	}
	for polled := []unix.PollFd{{Fd: int32(b.fd), Events: unix.POLLIN}}; ; {
		var call notification
		if ready, _ := unix.Poll(polled, 0); ready <= 0 || polled[0].Revents != unix.POLLIN ||
			ioctl(b.fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)) != 0 {
			break
		}
		b.early = append(b.early, call)
	}
	time.AfterFunc(collectEvery, b.collect)
}
