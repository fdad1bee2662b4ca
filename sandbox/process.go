//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/network/proxy"
	"gsh/internal/network/uplink"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/proctree"
)

// markVariable identifies a call's processes where no namespace does.
const markVariable = "GSH_MARK"

// Process is a started command, and with its descendants one call.
type Process struct {
	pid    int
	began  time.Time
	reaped atomic.Bool
	admission
	profile *Profile
	env     []string
	caps    *caps
	veils   veilSender
	// heir is the process's parent, or nil when the caller is.
	heir *heirProcess
	// settle, if set, is called when the process has ended.
	settle func()
	// leftGroup is set when signals for the caller's group no longer reach the process's.
	leftGroup bool
	traces    []trace

	// mounts is the call's mount namespace, or noFD. Surveys hold treeLock for
	// reading, since the namespace identifies the call only while it is open.
	treeLock sync.RWMutex
	mounts   int

	// keeper is nil once released.
	keeper *link
	uplink *uplink.Link
	// ownsUplink is set unless the Command brought one.
	ownsUplink bool
	onBlocked  func(Blocked)
}

// trace is a mask that shows whether it has been read, and the path that it stands for.
type trace struct{ mask, path string }

// Enter must be the first thing that main does. In a keeper, which is this
// program started again, it does not return.
func Enter() error {
	if len(os.Args) == 1 && os.Args[0] == keeperName {
		runKeeper()
	}
	runProxyCommand()
	noteIgnoredSignals()
	return nil
}

// Start launches the command, confined to the profile. Its errors name the
// cause and the fix.
func Start(profile Profile, command Command) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find gsh's own binary: %w", err)
	}
	if command.Path == "" {
		command.Path = self
	}
	if command.Lookahead == nil {
		command.Lookahead = LookAhead()
	}
	profile.Network.HostPorts = profile.portsToBorrow()
	process, err := start(&profile, command, self)
	// The sandbox can end between joining it and launching.
	for try := 0; try < 3 && sandboxEnded(err); try++ {
		process, err = start(&profile, command, self)
	}
	return process, err
}

func start(profile *Profile, command Command, self string) (*Process, error) {
	keeper, answer, err := joinKeeper(profile, self, addressOf(profile, command.Lookahead.identity()), command.Patience)
	if err != nil {
		return nil, err
	}
	if answer.fd != noFD {
		defer unix.Close(answer.fd)
	}
	p := &Process{admission: answer.admission, began: time.Now(), profile: profile, keeper: keeper, onBlocked: command.OnBlocked}
	l := &launch{Command: command, admission: answer.admission, profile: profile, self: self, pidfd: answer.fd}
	if p.mark != "" {
		// An outer call's mark stays, so that this call remains part of it.
		env := environ.List(l.Env)
		l.Env = env.With(markVariable, env.Get(markVariable)+p.mark)
	}
	if p.caps, err = applyCaps(l); err == nil {
		err = l.prepare(p.backend)
	}
	if err == nil {
		p.pid, p.mounts, err = l.run()
	}
	for _, cleanUp := range l.cleanUp {
		cleanUp()
	}
	if err != nil {
		p.caps.release(nil)
		if p.networkAddress != "" {
			unix.Close(answer.uplink)
		}
		_ = keeper.send(message{verb: release})
		keeper.Close()
		return nil, err
	}
	p.env, p.heir, p.settle, p.leftGroup = l.Env, l.heir, l.settle, l.OwnGroup && !command.OwnGroup
	p.traces = l.traces
	_ = keeper.send(message{verb: started, pid: p.pid}, p.mounts) // a dead keeper takes its sandbox along
	if p.uplink, p.ownsUplink = command.Uplink, command.Uplink == nil; p.ownsUplink {
		p.uplink = uplink.New(blockReporter{p.onBlocked, map[string]bool{}})
	}
	if p.networkAddress != "" {
		p.uplink.Attach(answer.uplink)
	}
	p.caps.watch(p)
	p.veils.start(keeper, l.veils)
	return p, nil
}

func (l *launch) prepare(backend Backend) error {
	if len(l.profile.Layers) > 0 && backend != Namespaces {
		return fmt.Errorf("a throwaway layer needs the namespaces backend, but %q is in use (see `gsh sandbox`)", backend)
	}
	if backend == Off {
		return nil
	}
	if !l.profile.Network.Open {
		pointAtProxy(l)
	}
	l.pointAtSpareCaches()
	l.OwnGroup = l.leavesGroup() || l.OwnGroup
	if backend != Namespaces {
		l.pointAtCopies()
	}
	return mechanismOf(backend).confine(l)
}

func (l *launch) pointAtSpareCaches() {
	network := l.profile.Network
	online := network.Open || len(network.Allow)+len(network.Granted)+len(network.HostPorts) > 0
	var spares environ.List
	for _, cache := range l.profile.Caches {
		if cache.Variable == "" || fsys.WithinAny(cache.Path, l.layered) || l.profile.Access(cache.Path) == Writable {
			continue
		}
		if !cache.Downloads || online || unix.Access(cache.Path, unix.F_OK) != nil {
			spares = append(spares, cache.Variable+"="+cache.Spare)
		}
	}
	l.Env = append(environ.List(l.Env).Without(func(name string) bool {
		_, replaced := spares.Lookup(name)
		return replaced
	}), spares...)
}

// descriptors returns the numbers of Files, with noFD for the closed ones.
func (l *launch) descriptors() []int {
	fds := make([]int, len(l.Files))
	for i, file := range l.Files {
		if fds[i] = noFD; file != nil {
			fds[i] = int(file.Fd())
		}
	}
	return fds
}

// Pid returns the process's id on the host.
func (p *Process) Pid() int { return p.pid }

// Backend returns the mechanism that confines the process.
func (p *Process) Backend() Backend { return p.backend }

// LayeredCaches returns the paths of the profile's caches that got a layer.
func (p *Process) LayeredCaches() []string { return p.layered }

// Gaps says what is not enforced on the process, and why no stronger backend
// is in use.
func (p *Process) Gaps() []string {
	if p.backend == Off {
		return []string{"nothing is confined: the sandbox is switched off"}
	}
	return slices.Concat(mechanismOf(p.backend).gaps(p.profile), p.profile.Shortfalls, p.notes, p.caps.gaps())
}

// Signal sends a signal to the process alone.
func (p *Process) Signal(signal os.Signal) error {
	number, ok := signal.(syscall.Signal)
	switch {
	case !ok:
		return fmt.Errorf("cannot send %v", signal)
	case p.reaped.Load():
		return os.ErrProcessDone
	case p.leftGroup && (number == unix.SIGINT || number == unix.SIGQUIT || number == unix.SIGHUP):
		return unix.Kill(-p.pid, number) // these are sent to whole jobs
	}
	return unix.Kill(p.pid, number)
}

// Wait returns when the process ends or stops. What was blocked until then has
// been reported.
func (p *Process) Wait() (State, error) {
	status, err := p.nextStatus()
	if err != nil {
		return State{}, err
	}
	if p.reaped.Store(!status.Stopped()); p.settle != nil && !status.Stopped() {
		p.settle()
	}
	p.caps.check(p)
	if p.ownsUplink {
		p.uplink.Flush()
	}
	switch {
	case status.Stopped():
		return State{Signal: status.StopSignal(), Stopped: true}, nil
	case status.Signaled():
		return State{Signal: status.Signal()}, nil
	}
	return State{Code: status.ExitStatus()}, nil
}

func (p *Process) nextStatus() (status unix.WaitStatus, err error) {
	if p.heir != nil {
		return p.heir.wait()
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		_, err = unix.Wait4(p.pid, &status, unix.WUNTRACED, nil)
	}
	return status, os.NewSyscallError("wait4", err)
}

// Heir returns, after a Release that found jobs, a socket whose other end is
// descriptor 3 of their parent. That exits when the socket is closed unused.
func (p *Process) Heir() (socket int, exists bool) {
	if p.heir == nil {
		return noFD, false
	}
	return p.heir.link, true
}

// survey gives look the call's tree.
func (p *Process) survey(look func(proctree.Tree)) {
	p.treeLock.RLock()
	defer p.treeLock.RUnlock()
	tree := callTree(p.mounts, p.mark)
	if !p.reaped.Load() {
		if root, ok := proctree.Find(p.pid); ok && (root.Parent == os.Getpid() || p.heir != nil && root.Parent == p.heir.pid) {
			tree.Roots = []proctree.Process{root}
		}
	}
	look(tree)
}

// End sends TERM, and after grace KILL, to every process of this call, also
// those in other sessions. Other calls' jobs are spared.
func (p *Process) End(grace time.Duration) {
	p.survey(func(tree proctree.Tree) { tree.End(grace) })
}

// Env returns the environment that the command got, with the sandbox's own variables.
func (p *Process) Env() []string { return p.env }

// Members returns the host pids of the call's live processes.
func (p *Process) Members() (pids []int) {
	p.survey(func(tree proctree.Tree) {
		for _, member := range tree.Members() {
			pids = append(pids, member.Pid)
		}
	})
	return pids
}

// ParentOf returns the two ids of a process's parent, and whether the process is one of the call's.
func (p *Process) ParentOf(pid int) (parent Job, isMember bool) {
	at, found := proctree.Find(pid)
	parent = Job{Pid: at.Parent, InnerPid: proctree.InnerPid(at.Parent)}
	for found && at.Pid != p.pid && at.Parent > 1 {
		at, found = proctree.Find(at.Parent)
	}
	return parent, found && at.Pid == p.pid || slices.Contains(p.Members(), pid)
}

// Release lets the call's jobs live on, and reports whether there are any. If
// the caller dies without it, they are ended. It is the last use of p.
func (p *Process) Release() (lingering bool) {
	p.caps.release(p)
	p.survey(func(tree proctree.Tree) { lingering = len(tree.Roots) > 0 || tree.AnySince(p.pid, p.began) })
	p.veils.finish(lingering)
	// Closing first leaves the slow last reference to the keeper.
	p.treeLock.Lock()
	if p.mounts != noFD {
		unix.Close(p.mounts)
		p.mounts = noFD
	}
	if p.heir != nil && (!lingering || p.heir.alone) {
		defer p.heir.dismiss()
		p.heir = nil
	}
	p.treeLock.Unlock()

	if p.keeper != nil {
		_ = p.keeper.send(message{verb: release, lingering: lingering})
		p.keeper.Close()
		p.keeper = nil
	}
	if p.ownsUplink {
		p.uplink.Close()
	}
	return lingering
}

// AllowHosts lets this call reach more hosts through the proxy.
func (p *Process) AllowHosts(patterns []string) { p.uplink.Allow(patterns, proxy.Granted) }
