//go:build linux && (amd64 || arm64)

package gate

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id           uint64
	thread, _    uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// stopPatience is how long Stop waits for decisions that are under way.
const stopPatience = 2 * time.Second

// Listener serves gates. The zero value is ready for use.
type Listener struct {
	// OwnView looks every file up through the caller's mounts. It is slower,
	// and needed only when those show other content than the host's.
	OwnView bool
	// Other answers the calls of Install's extra rules, which are refused without it.
	Other func(Syscall) Reply
	// Premade, if set, recognises a folder that was made for its maker, whose mkdir then succeeds.
	Premade func(path string) bool

	handling sync.Mutex // one handler call at a time, across gates

	mu       sync.Mutex
	stopping atomic.Bool
	wakers   map[int]struct{} // an eventfd for each running Serve
	serving  sync.WaitGroup
}

// Serve answers the calls trapped by the gate fd until its last process has
// gone, or Stop is called. It leaves fd open, with no call half answered.
func (l *Listener) Serve(fd int, handler Handler) error {
	waker, err := l.register()
	if waker < 0 {
		return err
	}
	defer l.unregister(waker)
	// Switching straight between caller and listener halves the cost of a
	// call. Kernels before 6.6 refuse the flag, and work without it.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)

	waiting, inbox := deferred{fd: fd}, &inbox{fd: fd}
	defer waiting.settle()
	decoder := decoder{ownView: l.OwnView, other: l.Other, premade: l.Premade, listener: fd}
	defer decoder.links.close()
	watched := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}, {Fd: int32(waker), Events: unix.POLLIN}}
	for inBurst := false; ; {
		if !inBurst || !isReadySoon(watched) {
			decoder.host.forget()
			if _, err := unix.Poll(watched, -1); errors.Is(err, unix.EINTR) {
				continue
			} else if err != nil {
				return fmt.Errorf("waiting at the gate: %w", err)
			}
		}
		if watched[1].Revents != 0 || watched[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return nil
		}
		if watched[0].Revents&unix.POLLIN == 0 {
			continue // POLLERR: a signal interrupted the kernel's own lock
		}
		var call notification
		switch errno := ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&call)); errno {
		case 0:
		case unix.EINTR, unix.ENOENT: // ENOENT: the caller was interrupted or killed
			continue
		default:
			return fmt.Errorf("receiving from the gate: %w", errno)
		}
		inBurst = call.number != unix.SYS_EXECVE // a program's start comes alone, and needs the processor
		inbox.open()
		for more := true; more; more = inbox.next(&call) {
			l.handling.Lock()
			reply := decoder.dispatch(&call, handler)
			l.handling.Unlock()
			if reply.later != nil {
				waiting.start(call.id, reply.later)
			} else {
				send(fd, call.id, reply)
			}
			if l.stopping.Load() {
				inbox.shut()
			}
		}
	}
}

// Stop ends every Serve, now and later, and waits for them. New calls queue in
// the kernel until another process serves the same gate.
func (l *Listener) Stop() {
	l.mu.Lock()
	l.stopping.Store(true)
	for waker := range l.wakers {
		_, _ = unix.Write(waker, []byte{1, 0, 0, 0, 0, 0, 0, 0})
	}
	l.mu.Unlock()
	l.serving.Wait()
}

func (l *Listener) register() (waker int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stopping.Load() {
		return -1, nil
	}
	if waker, err = unix.Eventfd(0, unix.EFD_CLOEXEC); err != nil {
		return -1, fmt.Errorf("serving the gate: %w", err)
	}
	if l.wakers == nil {
		l.wakers = map[int]struct{}{}
	}
	l.wakers[waker] = struct{}{}
	l.serving.Add(1)
	return waker, nil
}

func (l *Listener) unregister(waker int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.wakers, waker)
	unix.Close(waker)
	l.serving.Done()
}

// deferred tracks the calls whose answer is being worked out. A call that was
// received is never offered again, so each must be answered before leaving.
type deferred struct {
	fd      int
	running sync.WaitGroup
	mu      sync.Mutex
	open    map[uint64]struct{}
}

func (d *deferred) start(id uint64, decide func() Reply) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.open == nil {
		d.open = map[uint64]struct{}{}
	}
	d.open[id] = struct{}{}
	d.running.Go(func() {
		reply := Refuse()
		defer func() {
			_ = recover() // a decision that panics is a refusal
			d.mu.Lock()
			defer d.mu.Unlock()
			if _, open := d.open[id]; open {
				delete(d.open, id)
				send(d.fd, id, reply)
			}
		}()
		reply = decide()
	})
}

// settle waits a little for the open calls, then refuses the rest.
func (d *deferred) settle() {
	d.mu.Lock()
	idle := len(d.open) == 0
	d.mu.Unlock()
	if idle {
		return
	}
	finished := make(chan struct{})
	go func() { d.running.Wait(); close(finished) }()
	select {
	case <-finished:
	case <-time.After(stopPatience):
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for id := range d.open {
		send(d.fd, id, Refuse())
	}
	clear(d.open)
}

func send(fd int, id uint64, reply Reply) {
	answer := response{id: id, value: reply.value, errno: -int32(reply.errno)}
	if reply.errno == 0 && !reply.done {
		answer.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	// Any other failure means that the caller has gone.
	for errno := unix.EINTR; errno == unix.EINTR; {
		// It never blocks, but the caller runs on this processor before it returns,
		// which Go's scheduler would take for blocking.
		_, _, errno = unix.RawSyscall(unix.SYS_IOCTL, uintptr(fd), unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&answer)))
	}
}

// burstGap is the longest pause between two calls of a process that changes many files.
const burstGap = 500 * time.Microsecond

// isReadySoon is a short poll that is hidden from Go's scheduler, which would
// otherwise hand the processor to another thread, and take it back, for each call.
func isReadySoon(watched []unix.PollFd) bool {
	gap := unix.NsecToTimespec(int64(burstGap))
	ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&watched[0])), uintptr(len(watched)), uintptr(unsafe.Pointer(&gap)), 0, 0, 0)
	return errno == 0 && ready > 0
}

func ioctl(fd int, request uintptr, arg unsafe.Pointer) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(arg))
	return errno
}
