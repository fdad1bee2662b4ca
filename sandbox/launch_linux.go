package sandbox

import (
	"errors"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/proctree"
	"gsh/sandbox/internal/spawn"
)

var strongestFirst = [...]Backend{Namespaces, Landlock}

func mechanismOf(backend Backend) mechanism {
	switch backend {
	case Namespaces:
		return namespacesBackend{}
	case Landlock:
		return landlockBackend{}
	}
	return nil
}

type platformLaunch struct {
	// steps are made by the new process, on its only thread, before it gets its
	// directory and descriptors and executes the program.
	steps spawn.Plan
	// first, when set, is run instead, and forks the process that makes the steps.
	first *spawn.Plan
	// openMounts is the step that opens the call's mount namespace.
	openMounts *spawn.Step
	lent       []lentFile
	needsHeir  bool
}

// run starts the process, and returns its mount namespace if it has its own.
func (l *launch) run() (pid, mounts int, err error) {
	plan := &l.steps
	if l.Dir != "" {
		plan.Call("enter "+l.Dir, unix.SYS_CHDIR, spawn.Text(l.Dir))
	}
	if l.OwnGroup {
		plan.Call("start a process group", unix.SYS_SETPGID)
	}
	for i, signal := range keptSignals {
		plan.SetIgnored(signal, ignoredAtStart[i])
	}
	spawn.RestoreFileLimit()
	plan.SetFiles(l.descriptors())
	plan.Exec(l.Path, l.Args, l.Env)
	if l.needsHeir {
		pid, err = l.runBelowHeir()
		return pid, noFD, err
	}
	if l.first == nil {
		pid, err = plan.Run()
		return pid, noFD, err
	}
	pid, err = l.first.Run()
	mounts, opened := l.openMounts.Value()
	if err != nil && opened {
		unix.Close(mounts)
	} else if err == nil {
		l.settle = followOffsets(pid, l.lent)
	}
	return pid, mounts, err
}

// leavesGroup reports whether a process must leave its caller's group, because
// no gate will keep `kill 0` from that. With a terminal it cannot, or it would lose that.
func (l *launch) leavesGroup() bool {
	if l.gated = hasGate(l.profile); l.gated || l.profile.SharePids {
		return false
	}
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err == nil {
		unix.Close(terminal)
	}
	return err != nil
}

// keptSignals are those whose inherited action Go's runtime leaves alone. A
// command gets that action, whatever its caller has done with them since.
var (
	keptSignals    = [...]unix.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU}
	ignoredAtStart [len(keptSignals)]bool
)

func noteIgnoredSignals() {
	for i, signal := range keptSignals {
		ignoredAtStart[i] = spawn.IsIgnored(signal)
	}
}

// sandboxEnded recognises the errors of joining, and of forking into, the
// namespaces of an init that has died.
func sandboxEnded(err error) bool { return errors.Is(err, unix.ESRCH) || errors.Is(err, unix.ENOMEM) }

// startDetached forks twice: agents end a timed-out command's descendants, and
// the keeper must not be one.
func startDetached(path string, args, env []string, fds []int) error {
	var first, second spawn.Plan
	first.Fork(spawn.Borrow, &second)
	second.Call("start a session", unix.SYS_SETSID)
	second.Call("enter /", unix.SYS_CHDIR, spawn.Text("/"))
	second.SetFiles(fds)
	second.Exec(path, args, env)
	_, err := first.Run()
	return err
}

func callTree(mounts int, mark string) proctree.Tree {
	if mounts != noFD {
		return proctree.Tree{Marked: proctree.InNamespace("mnt", mounts)}
	}
	return proctree.Tree{Marked: carrying(mark)}
}

// surroundings describes what confines this process. A keeper started from
// other surroundings would hold other mounts and another network.
func surroundings() string {
	noNewPrivs, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	description := []byte(strconv.Itoa(os.Geteuid()) + " " + strconv.Itoa(os.Getegid()) + " " + strconv.Itoa(noNewPrivs))
	for _, path := range [...]string{"/proc/self/ns/user", "/proc/self/ns/mnt", "/proc/self/ns/net", "/proc/self/ns/pid"} {
		var name [32]byte
		if n, err := unix.Readlink(path, name[:]); err == nil {
			description = append(description, name[:n]...)
		}
	}
	return string(description)
}

func newSocket(family, kind, protocol int) (int, error) {
	return unix.Socket(family, kind|unix.SOCK_CLOEXEC, protocol)
}

// shortName returns another name for dir, valid until done is called.
func shortName(dir string) (name string, done func(), err error) {
	fd, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0)
	return fsys.OpenPath(fd), func() { unix.Close(fd) }, err
}
