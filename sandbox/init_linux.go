package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/proctree"
	"gsh/sandbox/internal/spawn"
)

// namespaces are the ones that a keeper's calls share.
type namespaces struct {
	init *initProcess
	// flags are the kinds that are the sandbox's own, as clone flags.
	flags   uintptr
	devices []string
	user    int
	caches  cacheLayers

	mutex sync.Mutex
	inits []int
}

// initProcess is PID 1 of a sandbox. It is a fork of the keeper that never
// returns to Go: it sets the namespaces up and then sleeps, with every signal
// blocked, while the kernel reaps orphans for it. It exits when its lifeline
// closes, which ends every process in its pid namespace. It keeps its
// capabilities, so that no command can trace it or read it through /proc.
type initProcess struct{ pid, pidfd, lifeline int }

const (
	initName = "gsh: init"
	// processFlags are the namespaces that Profile.SharePids leaves out.
	processFlags = unix.CLONE_NEWPID | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS
)

func (namespacesBackend) probe(k *keeper) error {
	n := &namespaces{flags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS, devices: k.devices, caches: prepareCaches(k.caches, k.cacheLayers)}
	if !k.sharePids {
		n.flags |= processFlags
	}
	if !k.openNetwork {
		n.flags |= unix.CLONE_NEWNET
	}
	var err error
	n.init, err = n.startInit(new(spawn.Plan), n.flags)
	if failure, ok := errors.AsType[*spawn.Error](err); ok && failure.What == mountingProc {
		// The host's /proc would show other pids than those that kill takes.
		n.flags &^= unix.CLONE_NEWPID
		k.notes = append(k.notes, "the host's processes can be seen and signalled: this system refuses a new /proc")
		n.init, err = n.startInit(new(spawn.Plan), n.flags)
	}
	if err != nil {
		n.removeScratch()
		return fmt.Errorf("%w (%s)", err, namespaceAdvice())
	}
	if n.user, err = unix.Open(fsys.ProcPath(n.init.pid, "ns/user"), unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
		n.endApart(n.init)
		return fmt.Errorf("cannot open the user namespace: %w", err)
	}
	k.spaces, k.layered = n, n.caches.mounted(n.init.pid)
	return nil
}

func namespaceAdvice() string {
	for _, setting := range [...]struct{ name, off string }{
		{"kernel.apparmor_restrict_unprivileged_userns", "1"},
		{"kernel.unprivileged_userns_clone", "0"},
		{"user.max_user_namespaces", "0"},
	} {
		value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(setting.name, ".", "/"))
		if strings.TrimSpace(string(value)) == setting.off {
			return "the sysctl " + setting.name + " is " + setting.off
		}
	}
	return "it needs Linux 5.12 and user namespaces, which containers and other sandboxes often forbid"
}

// startInit forks an init into new namespaces, after the steps of first.
func (n *namespaces) startInit(first *spawn.Plan, flags uintptr) (*initProcess, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	var plan spawn.Plan
	first.Fork(flags|unix.CLONE_PARENT, &plan)
	const lifeline = 1
	plan.SetFiles([]int{noFD, lifeline: ends[1]})
	plan.ReportTo(lifeline)
	// The go-ahead is init's name, read over the keeper's in its copy of argv.
	name := []byte(initName + strings.Repeat("\x00", len(keeperName)-len(initName)))
	argv := spawn.Pointer(unsafe.StringData(os.Args[0]))
	plan.Call("wait for the keeper", unix.SYS_READ, spawn.Int(lifeline), argv, spawn.Int(len(name)))
	plan.Call("name init", unix.SYS_PRCTL, spawn.Int(unix.PR_SET_NAME), argv)
	plan.SetIgnored(unix.SIGCHLD, true)
	stageSystemFolders(&plan, flags, n.devices, n.caches, n.init != nil)
	plan.Ready()
	plan.Call("sleep", unix.SYS_READ, spawn.Int(lifeline), spawn.Pointer(new(byte)), spawn.Int(1))

	started := &initProcess{pidfd: noFD, lifeline: ends[0]}
	started.pid, err = first.Run()
	unix.Close(ends[1])
	if err != nil {
		unix.Close(ends[0])
		return nil, fmt.Errorf("cannot create namespaces: %w", errors.Unwrap(err))
	}
	n.mutex.Lock()
	n.inits = append(n.inits, started.pid)
	n.mutex.Unlock()
	if err := started.awaken(&plan, flags, name); err != nil {
		_ = unix.Kill(started.pid, unix.SIGKILL)
		n.endApart(started)
		return nil, err
	}
	return started, nil
}

func (i *initProcess) awaken(plan *spawn.Plan, flags uintptr, name []byte) (err error) {
	if i.pidfd, err = unix.PidfdOpen(i.pid, 0); err != nil {
		return fmt.Errorf("cannot open a pidfd: %w", err)
	}
	if flags&unix.CLONE_NEWUSER != 0 {
		if err := mapIdentities(fsys.ProcPath(i.pid, "")); err != nil {
			return fmt.Errorf("cannot map the user into a namespace: %w", err)
		}
	}
	if _, err := unix.Write(i.lifeline, name); err != nil {
		return err
	}
	return plan.Await(i.lifeline)
}

// mapIdentities keeps the user's ids the same inside. Root gets every id, or
// else files of other owners could be neither changed nor unpacked.
func mapIdentities(process string) error {
	for _, ids := range [...]struct {
		file string
		own  int
	}{{"uid_map", os.Geteuid()}, {"gid_map", os.Getegid()}} {
		if os.Geteuid() == 0 && writeSetting(process+ids.file, everyID(ids.file)) == nil {
			continue
		}
		_ = writeSetting(process+"setgroups", "deny") // if that mattered, the next write fails
		if err := writeSetting(process+ids.file, fmt.Sprintf("%d %[1]d 1", ids.own)); err != nil {
			return err
		}
	}
	return nil
}

func everyID(file string) (mapping string) {
	own, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(own)) {
		if fields := strings.Fields(line); len(fields) == 3 {
			mapping += fields[0] + " " + fields[0] + " " + fields[2] + "\n"
		}
	}
	return mapping
}

func writeSetting(path, value string) error {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		_, err = unix.Write(fd, []byte(value))
		unix.Close(fd)
	}
	return err
}

// enterNetwork returns a plan that begins in the shared user and network namespaces.
func (n *namespaces) enterNetwork() *spawn.Plan {
	plan := new(spawn.Plan)
	plan.Call("join the sandbox", unix.SYS_SETNS, spawn.Int(n.init.pidfd), spawn.Int(n.flags&(unix.CLONE_NEWUSER|unix.CLONE_NEWNET)))
	return plan
}

// startApart starts an init that shares only the network and the caches with the first.
func (n *namespaces) startApart() (*initProcess, error) {
	plan := n.enterNetwork()
	plan.Call("join the sandbox", unix.SYS_SETNS, spawn.Int(n.init.pidfd), spawn.Int(unix.CLONE_NEWNS))
	return n.startInit(plan, n.flags&^(unix.CLONE_NEWUSER|unix.CLONE_NEWNET))
}

// endApart ends an init and waits for it.
func (n *namespaces) endApart(i *initProcess) {
	unix.Close(i.lifeline)
	unix.Close(i.pidfd)
	spawn.Reap(i.pid)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.inits = slices.DeleteFunc(n.inits, func(pid int) bool { return pid == i.pid })
}

// socket makes a socket in the sandbox's network.
func (n *namespaces) socket(family, kind, protocol int) (int, error) {
	plan := n.enterNetwork()
	plan.ShareFiles = true
	made := plan.Call("make a socket in the sandbox", unix.SYS_SOCKET, spawn.Int(family), spawn.Int(kind|unix.SOCK_CLOEXEC), spawn.Int(protocol))
	_, err := plan.Run()
	if fd, ok := made.Value(); ok {
		return fd, nil
	}
	return noFD, err
}

// alive looks at the lifeline, which closes as soon as init starts to exit.
func (n *namespaces) alive() bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(n.init.lifeline), Events: unix.POLLIN}}, 0)
	return ready <= 0
}

func (n *namespaces) everything() proctree.Tree {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return proctree.Tree{Marked: proctree.InNamespace("user", n.user), Spared: slices.Clone(n.inits)}
}
