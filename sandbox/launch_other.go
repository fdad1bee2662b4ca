//go:build unix && !linux

package sandbox

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/fsys"
	"gsh/sandbox/internal/proctree"
)

var strongestFirst = [...]Backend{Seatbelt}

type platformLaunch struct{}

func (l *launch) run() (pid, mounts int, err error) {
	pid, err = forkExec(l.Path, l.Args, l.descriptors(), &syscall.ProcAttr{Dir: l.Dir, Env: l.Env, Sys: &syscall.SysProcAttr{Setpgid: l.OwnGroup}})
	return pid, noFD, err
}

func startDetached(path string, args, env []string, fds []int) error {
	_, err := forkExec(path, args, fds, &syscall.ProcAttr{Dir: "/", Env: env, Sys: &syscall.SysProcAttr{Setsid: true}})
	return err
}

func forkExec(path string, args []string, fds []int, attributes *syscall.ProcAttr) (int, error) {
	// Descriptors that this process inherited would be passed on otherwise.
	open, _ := fsys.List("/dev/fd", -1)
	for _, name := range open {
		if fd, _ := strconv.Atoi(name); fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	for _, fd := range fds {
		attributes.Files = append(attributes.Files, uintptr(fd))
	}
	pid, err := syscall.ForkExec(path, args, attributes)
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", path, err)
	}
	return pid, nil
}

func noteIgnoredSignals() {}

// fromSameUser cannot tell here, so every client of the proxy needs its password.
func fromSameUser(net.Conn) bool { return false }

func canListen() bool { return false }

func sandboxEnded(error) bool { return false }

func callTree(_ int, mark string) proctree.Tree {
	return proctree.Tree{Marked: proctree.Carrying(mark)}
}

func surroundings() string { return strconv.Itoa(os.Geteuid()) }

func newSocket(family, kind, protocol int) (int, error) {
	fd, err := unix.Socket(family, kind, protocol)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	return fd, err
}

// shortName returns another name for dir, valid until done is called.
func shortName(dir string) (name string, done func(), err error) {
	private, err := os.MkdirTemp("/tmp", "gsh")
	if err != nil {
		return "", nil, err
	}
	done = func() { os.RemoveAll(private) }
	if err := os.Symlink(dir, private+"/d"); err != nil {
		done()
		return "", nil, err
	}
	return private + "/d", done, nil
}

// These systems have no namespaces, so keeper.spaces is always nil.
type (
	namespaces struct {
		init  *initProcess
		flags uintptr
	}
	initProcess struct{ pid, pidfd int }
)

func (*namespaces) socket(int, int, int) (int, error) { return noFD, unix.ENOSYS }
func (*namespaces) startApart() (*initProcess, error) { return nil, unix.ENOSYS }
func (*namespaces) endApart(*initProcess)             {}
func (*namespaces) removeScratch()                    {}
func (*namespaces) alive() bool                       { return false }
func (*namespaces) everything() proctree.Tree         { return proctree.Tree{} }

// leavesGroup is false, since Seatbelt keeps signals within a call.
func (*launch) leavesGroup() bool { return false }

// heirProcess is never started here.
type heirProcess struct {
	pid, link int
	alone     bool
}

func (*heirProcess) wait() (unix.WaitStatus, error) { return 0, unix.ECHILD }

func (*heirProcess) dismiss() {}
