//go:build unix

package supervisor

import (
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/wire"
)

// server takes the connections of a call's nested shells and jobs.
type server struct {
	// name is what the call's socket is named after.
	name string
	// attached is closed once the launched process has sent its listeners, or died.
	attached chan struct{}
	// listener is the call's socket, or 0 before it arrives.
	listener int
	// open counts the connections being served.
	open atomic.Int32

	mu      sync.Mutex
	stopped bool
	// adopted are the subcommands running on the host, which end with the call.
	adopted []*os.Process
}

// attach takes the listeners from the launched process, and then answers it.
func (g *guard) attach(conn *wire.Conn, role shellRole) {
	g.takeListeners(conn)
	g.answer(conn, role)
}

// takeListeners reports whether the process got as far as sending them.
func (g *guard) takeListeners(conn *wire.Conn) bool {
	var first wire.Request
	fds, err := conn.Receive(&first)
	if err == nil && first.Kind == wire.Attach && len(fds) > 0 {
		g.watch(fds[1:])
		g.listen(fds[0])
	}
	close(g.server.attached)
	return g.server.listener != 0
}

func (g *guard) listen(listener int) {
	v := &g.server
	v.listener = listener
	_ = unix.SetNonblock(listener, true) // so that stop never waits for an accept
	go Guarded(func() {
		for {
			if _, err := unix.Poll([]unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}, -1); errors.Is(err, unix.EINTR) {
				continue
			}
			conn, stopped := v.accept()
			switch {
			case stopped:
				return
			case conn == nil:
				time.Sleep(time.Millisecond) // out of descriptors, or a stranger
			default:
				go Guarded(func() { g.answer(conn, nil) })
			}
		}
	})
}

func (v *server) accept() (conn *wire.Conn, stopped bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.stopped {
		conn, _ = wire.Accept(v.listener)
	}
	return conn, v.stopped
}

// stop leaves new connections queued for a warden. The open ones break when
// this process exits, and their clients connect again.
func (v *server) stop() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.stopped = true
	for _, process := range v.adopted {
		_ = process.Kill() // it may just have ended
	}
}

func (v *server) adopt(process *os.Process) (forget func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.adopted = append(v.adopted, process)
	return func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.adopted = slices.DeleteFunc(v.adopted, func(p *os.Process) bool { return p == process })
	}
}

// whileServing runs start unless the server has stopped, and keeps it from
// stopping meanwhile, so that a program is started by one process only.
func (v *server) whileServing(start func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.stopped {
		start()
	}
}
