//go:build unix

package sandbox

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/netkeeper"
	"gsh/sandbox/internal/proctree"
)

// orphanGrace is the time between TERM and KILL for a call whose caller died.
const orphanGrace = 200 * time.Millisecond

// keptCall is the keeper's view of a call.
type keptCall struct {
	// caller is its pid. mutex guards what follow sets when the process has started.
	caller  string
	mutex   sync.Mutex
	tree    proctree.Tree
	mounts  int
	network *netkeeper.Call
	// apart is the init of the call's own pid namespace, if it has one.
	apart *initProcess
	// lingering is set when the caller has gone, and witness is a job seen since.
	lingering bool
	witness   proctree.Process
	stopped   atomic.Bool
}

func (k *keeper) serveCall(caller *link, request message) {
	call := &keptCall{caller: request.caller, mounts: noFD}
	k.mutex.Lock()
	k.calls[call] = true
	k.mutex.Unlock()

	lingering := false
	if mark, err := k.admit(call, caller, request.apart, request.network); err != nil {
		_ = caller.send(message{verb: failed, why: err.Error()})
	} else {
		lingering = call.follow(k, caller, mark)
	}

	k.mutex.Lock()
	defer k.mutex.Unlock()
	if call.lingering = lingering; !lingering {
		k.forget(call)
	}
}

// admit tells the caller what it needs to launch its process.
func (k *keeper) admit(call *keptCall, caller *link, apart bool, network Network) (mark string, err error) {
	pidfd, flags, address, bundle := noFD, uintptr(0), "", ""
	switch {
	case k.spaces == nil:
		mark = k.mark + rand.Text()
	case apart:
		if call.apart, err = k.spaces.startApart(); err != nil {
			return "", err
		}
		pidfd, flags = call.apart.pidfd, k.spaces.flags
	case !k.spaces.alive():
		k.mutex.Lock()
		k.leave() // the caller starts another keeper
	default:
		pidfd, flags = k.spaces.init.pidfd, k.spaces.flags
	}
	uplink := noFD
	if k.network != nil {
		if uplink, err = k.joinNetwork(call, network); err != nil {
			return "", err
		}
		defer unix.Close(uplink)
		address, bundle = call.network.Address(), call.network.Bundle()
	}
	answer := admission{backend: k.backend, mark: mark, networkAddress: address, bundle: bundle, sharedNamespaces: int(flags), layered: k.layered, notes: k.notes}
	return mark, caller.send(message{verb: joined, admission: answer}, pidfd, uplink)
}

// follow listens to the caller until it releases the call, and reports whether
// jobs remain. When the caller dies instead, its processes end too.
func (c *keptCall) follow(k *keeper, caller *link, mark string) (lingering bool) {
	c.begin(message{fd: noFD}, mark)
	for {
		m, err := caller.receive()
		switch {
		case err != nil:
			c.tree.End(orphanGrace)
			return false
		case m.verb == started && c.mounts == noFD:
			c.begin(m, mark)
		case m.verb == intact:
			_ = caller.send(k.condition(c))
		case m.verb == veil:
			k.veils.keep(k, c, m.veils)
		case m.verb == release:
			return m.lingering
		}
	}
}

func (c *keptCall) begin(m message, mark string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.mounts, c.tree = m.fd, callTree(m.fd, mark)
	// A mark is lost when the process executes a program with another environment.
	if m.pid > 0 && c.mounts == noFD {
		if root, ok := proctree.Find(m.pid); ok {
			c.tree.Roots = []proctree.Process{root}
		}
	}
}

func (c *keptCall) members() []proctree.Process {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.tree.Members()
}

// sweep forgets the calls whose jobs have all ended, and counts those that
// still have a caller.
func (k *keeper) sweep() (running int) {
	for call := range k.calls {
		if !call.lingering {
			running++
		} else if !call.witness.Alive() {
			if jobs := call.tree.Members(); len(jobs) > 0 {
				call.witness = jobs[0]
			} else {
				k.forget(call)
			}
		}
	}
	return running
}

func (k *keeper) forget(call *keptCall) {
	delete(k.calls, call)
	k.veils.forget(call)
	k.lastUsed = time.Now()
	if call.network != nil {
		call.network.Close()
	}
	if call.apart != nil {
		go k.spaces.endApart(call.apart)
	}
	if call.mounts != noFD {
		// Dropping the last reference waits for the kernel to take the mounts down.
		go unix.Close(call.mounts)
	}
}
