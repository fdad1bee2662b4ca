package kill

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/landlock"
	"gsh/internal/kernel/seccomp"
	"gsh/internal/sys/fsys"
)

// GateRules returns what the gate must trap. In a pid namespace nothing outside
// has a number, so only the group 0 leads there.
func GateRules() []seccomp.Rule {
	if landlock.KinOf(0, 0) == landlock.Stranger {
		return []seccomp.Rule{{Syscall: unix.SYS_KILL, When: []seccomp.Test{seccomp.Is(0, 0)}, Action: seccomp.Notify}}
	}
	return []seccomp.Rule{{Syscall: unix.SYS_KILL, Action: seccomp.Notify}, {Syscall: unix.SYS_PIDFD_SEND_SIGNAL, Action: seccomp.Notify}}
}

// Traps reports whether a call is one for a Courier.
func Traps(call gate.Syscall) bool {
	return call.Number == unix.SYS_KILL || call.Number == unix.SYS_PIDFD_SEND_SIGNAL
}

// Courier answers the calls that GateRules trap, from outside the sandbox.
type Courier struct {
	// Landlock is set under that backend, whose processes carry a mark.
	Landlock bool
	// Refused hears of a signal to a process outside.
	Refused func(target int)

	last     gate.Syscall
	lastTime time.Time
}

// Answer decides on one call.
func (c *Courier) Answer(call gate.Syscall) gate.Reply {
	sender, target, signal := int(call.Process), int(int32(call.Args[0])), unix.Signal(int32(call.Args[1]))
	if call.Number == unix.SYS_PIDFD_SEND_SIGNAL {
		if target = pidOf(call.Process, target); target <= 0 || call.Args[3] != 0 {
			return gate.Proceed()
		}
	} else if target != 0 && namespace(sender, "pid") != namespace(os.Getpid(), "pid") {
		return gate.Proceed() // a sandbox of its own, whose numbers are not ours
	}
	if target > 0 {
		return c.toProcess(sender, target, signal)
	}
	own := statOf(sender)
	group := -target
	if target == 0 {
		group = own.group
	}
	// An editor suspends its job this way, which is no more than Ctrl-Z does.
	if signal == unix.SIGTSTP && group == own.group && group == own.foreground && !c.isRestart(call) {
		return reply(unix.Kill(-group, signal))
	}
	return c.toGroup(call, group, signal)
}

// toProcess lets calls signal each other's jobs, which Landlock itself cannot tell from the host's processes.
func (c *Courier) toProcess(sender, target int, signal unix.Signal) gate.Reply {
	switch kin := landlock.KinOf(sender, target); {
	case kin == landlock.SameCall:
		return gate.Proceed()
	case kin == landlock.SameSandbox, signal == 0:
		return reply(unix.Kill(target, signal))
	}
	if err := unix.Kill(target, 0); err != nil {
		return reply(err)
	}
	c.Refused(target)
	return gate.Refuse()
}

func (c *Courier) toGroup(call gate.Syscall, group int, signal unix.Signal) gate.Reply {
	sender := int(call.Process)
	inside := c.companyOf(sender)
	var members []int
	strangers := 0
	names, _ := fsys.List("/proc", -1)
	for _, name := range names {
		pid, _ := strconv.Atoi(name)
		if in, err := unix.Getpgid(pid); pid == 0 || err != nil || in != group {
			continue
		} else if inside(pid) {
			members = append(members, pid)
		} else {
			strangers++
		}
	}
	// A group that was made inside is left to the kernel, which also reaches what is being forked.
	ownCall := !c.Landlock || len(members) > 0 && landlock.KinOf(sender, members[0]) == landlock.SameCall
	switch {
	case strangers == 0 && (len(members) == 0 || ownCall):
		return gate.Proceed()
	case len(members) == 0:
		c.Refused(group)
		return gate.Refuse()
	case c.isRestart(call):
		return gate.Done()
	}
	for _, pid := range members {
		if err := unix.Kill(pid, signal); err == unix.EINVAL { //nolint:errorlint // a bare errno
			return reply(err)
		}
	}
	return gate.Done()
}

// companyOf returns a test for the processes in the sender's sandbox.
func (c *Courier) companyOf(sender int) func(pid int) bool {
	if c.Landlock {
		return func(pid int) bool { return landlock.KinOf(sender, pid) != landlock.Stranger }
	}
	users := namespace(sender, "user")
	return func(pid int) bool {
		// A browser's processes have namespaces of their own.
		for ; pid > 1 && users != ""; pid = statOf(pid).parent {
			if namespace(pid, "user") == users {
				return true
			}
		}
		return false
	}
}

// isRestart recognises a call that its own signal has interrupted, as happens
// before Linux 5.19. Serving it again would never end.
func (c *Courier) isRestart(call gate.Syscall) bool {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // it cannot fail
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	repeats := call.Process == c.last.Process && call.Args[0] == c.last.Args[0] && call.Args[1] == c.last.Args[1] && time.Since(c.lastTime) < time.Second
	if repeats && (major < 5 || major == 5 && minor < 19) {
		return true
	}
	c.last, c.lastTime = call, time.Now()
	return false
}

func reply(err error) gate.Reply {
	if errno, failed := err.(unix.Errno); failed { //nolint:errorlint // a bare errno
		return gate.Fail(errno)
	}
	return gate.Done()
}

func namespace(pid int, kind string) string {
	name, _ := os.Readlink(fsys.ProcPath(pid, "ns/"+kind))
	return name
}

type stat struct{ parent, group, foreground int }

func statOf(pid int) (s stat) {
	text, _ := fsys.Read(fsys.ProcPath(pid, "stat"), fsys.SmallFile)
	var state string
	var session, terminal int
	_, _ = fmt.Sscan(string(text[bytes.LastIndexByte(text, ')')+1:]), &state, &s.parent, &s.group, &session, &terminal, &s.foreground) // zero once it has gone
	return s
}

// pidOf returns the process that a descriptor stands for: a pidfd, or a folder in /proc.
func pidOf(holder gate.Process, fd int) int {
	text, isFolder := strings.CutPrefix(holder.Stream(fd), "/proc/")
	if !isFolder {
		info, _ := fsys.Read(fsys.ProcPath(int(holder), "fdinfo/"+strconv.Itoa(fd)), fsys.SmallFile)
		_, text, _ = strings.Cut(string(info), "\nPid:\t")
		text, _, _ = strings.Cut(text, "\n")
	}
	pid, _ := strconv.Atoi(text)
	return pid
}
