//go:build unix

package sandbox

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/netkeeper"
	"gsh/sandbox/internal/proctree"
)

// keeperName is the keeper's argv[0], by which Enter knows it.
const keeperName = "gsh: keeper"

// The keeper's descriptors: a link to the caller that started it, and its socket.
const (
	founderFD = 3 + iota
	listenerFD
)

const (
	// idleTime is how long a keeper waits for the next call.
	idleTime = time.Minute
	// stopGrace is the time between TERM and KILL when the keeper ends processes.
	stopGrace = time.Second
)

// keeper holds one sandbox, from outside it.
type keeper struct {
	keeperSettings
	// notes says what does not work here as well as it could.
	notes []string
	// spaces is nil with other backends, whose processes carry mark instead.
	spaces  *namespaces
	mark    string
	network *netkeeper.Network
	// layered lists the caches that have a layer.
	layered []string
	veils   veilKeeper

	mutex sync.Mutex
	// calls are running, or have left jobs behind.
	calls    map[*keptCall]bool
	lastUsed time.Time
	// founded is set once the caller that started the keeper has hung up.
	founded bool
	// changed wakes the loop that decides when to leave.
	changed chan struct{}
}

// runKeeper never returns.
func runKeeper() {
	founder := polledLink(founderFD)
	first, err := founder.receive()
	if err != nil || first.verb != configure {
		os.Exit(1)
	}
	k := &keeper{keeperSettings: first.settings, mark: rand.Text(), calls: map[*keptCall]bool{}, lastUsed: time.Now(), changed: make(chan struct{}, 1)}
	if err := k.setUp(); err != nil {
		_ = founder.send(message{verb: failed, why: err.Error()})
		k.leave()
	}
	if k.address != "" {
		go k.accept()
	}
	go func() {
		k.serve(founder)
		k.mutex.Lock()
		defer k.mutex.Unlock()
		k.founded = true
		k.wake()
	}()
	k.watch()
}

func (k *keeper) setUp() error {
	if err := k.chooseBackend(); err != nil {
		return err
	}
	if k.backend == Off || k.openNetwork {
		return nil
	}
	return k.startNetwork()
}

func (k *keeper) accept() {
	unix.CloseOnExec(listenerFD)
	_ = unix.SetNonblock(listenerFD, true) // a blocking listener works too
	listener, err := os.NewFile(listenerFD, "listener").SyscallConn()
	for err == nil {
		err = listener.Read(func(uintptr) (done bool) {
			fd, _, err := unix.Accept(listenerFD)
			if err == nil {
				go k.serve(polledLink(fd))
			} else if errors.Is(err, unix.EMFILE) || errors.Is(err, unix.ENFILE) {
				time.Sleep(10 * time.Millisecond)
			}
			return !errors.Is(err, unix.EAGAIN)
		})
	}
}

func (k *keeper) serve(caller *link) {
	defer caller.Close()
	request, err := caller.receive()
	if err != nil || subtle.ConstantTimeCompare([]byte(request.token), []byte(k.token)) != 1 {
		return
	}
	switch request.verb {
	case join:
		k.serveCall(caller, request)
	case list:
		k.mutex.Lock()
		others, _ := k.everythingBut(request.caller)
		k.mutex.Unlock()
		_ = caller.send(pidList(others.Members()))
	case listServers:
		if k.network != nil {
			_ = caller.send(message{verb: servers, servers: k.network.Servers()})
		}
	case stop:
		k.mutex.Lock() // no call joins meanwhile
		defer k.mutex.Unlock()
		others, spared := k.everythingBut(request.caller)
		members := others.Members()
		k.markStopped(request.caller)
		others.End(stopGrace)
		if spared {
			_ = caller.send(pidList(members))
			return
		}
		k.withdraw()
		_ = caller.send(pidList(members))
		os.Exit(0)
	}
}

// everythingBut leaves out the running calls of a caller, and says if there are any.
func (k *keeper) everythingBut(caller string) (tree proctree.Tree, spared bool) {
	tree = k.everything()
	for call := range k.calls {
		if call.caller == caller && !call.lingering {
			spared = true
			for _, member := range call.members() {
				tree.Spared = append(tree.Spared, member.Pid)
			}
		}
	}
	return tree, spared
}

func pidList(processes []proctree.Process) message {
	answer := message{verb: pids}
	for _, p := range processes {
		answer.pids = append(answer.pids, strconv.Itoa(p.Pid))
	}
	return answer
}

// everything selects the processes of all calls, past and present.
func (k *keeper) everything() proctree.Tree {
	if k.spaces != nil {
		return k.spaces.everything()
	}
	return callTree(noFD, k.mark)
}

func (k *keeper) wake() {
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

// watch leaves when the keeper is of no more use. It looks often at first,
// since many workspaces last only a moment.
func (k *keeper) watch() {
	const soonest, latest = 20 * time.Millisecond, 2 * time.Second
	for pause := soonest; ; pause = min(2*pause, latest) {
		select {
		case <-k.changed:
		case <-time.After(pause):
		}
		k.mutex.Lock()
		if k.finished() {
			k.leave()
		}
		k.mutex.Unlock()
	}
}

func (k *keeper) finished() bool {
	if k.spaces != nil && !k.spaces.alive() {
		return true
	}
	running := k.sweep()
	if running > 0 || !k.founded {
		return false
	}
	if _, err := os.Stat(k.workspace); k.workspace != "" && errors.Is(err, os.ErrNotExist) {
		return true
	}
	if len(k.calls) > 0 || k.reachable() && time.Since(k.lastUsed) < idleTime {
		return false
	}
	// A job that made a mount namespace of its own belongs to no call any more.
	k.lastUsed = time.Now()
	return len(k.everything().Members()) == 0
}

// reachable reports whether new calls would come to this keeper.
func (k *keeper) reachable() bool {
	if k.address == "" {
		return false
	}
	token, _ := fsys.Read(k.address+tokenSuffix, fsys.SmallFile)
	return string(token) == k.token
}

// withdraw removes the keeper's files, unless they are a successor's by now.
func (k *keeper) withdraw() {
	k.spaces.removeScratch()
	if k.network != nil {
		k.network.RemoveFiles()
	}
	if k.address == "" {
		return
	}
	defer lockHome(filepath.Dir(k.address))()
	if k.reachable() {
		removeAddress(k.address)
	}
}

// leave ends the keeper, and so init and whatever is left in its namespace.
func (k *keeper) leave() {
	k.withdraw()
	os.Exit(0)
}
