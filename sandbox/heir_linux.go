package sandbox

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/heir"
	"gsh/sandbox/internal/spawn"
)

// heirProcess is the parent of a call's first process: see package heir.
type heirProcess struct {
	pid int
	// link leads to the heir's role, and reports to its reaper.
	link, reports int
	alone         bool
}

// runBelowHeir is like running the launch's steps, but in a child of the heir.
func (l *launch) runBelowHeir() (pid int, err error) {
	link, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(link[1])
	reports, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		unix.Close(link[0])
		return 0, os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(reports[1])

	const what = "start the call's warden"
	var first, rest spawn.Plan
	first.Call(what, unix.SYS_PRCTL, spawn.Int(unix.PR_SET_CHILD_SUBREAPER), spawn.Int(1))
	first.Fork(spawn.Borrow, &l.steps)
	first.Then(&rest)
	// In a group of its own, no signal for the caller's job reaches it.
	rest.Call(what, unix.SYS_SETPGID)
	// Go opens the null device for the closed ones.
	rest.SetFiles([]int{noFD, noFD, noFD, link[1], heir.ReportsFD: reports[1]})
	rest.Exec(l.self, []string{l.Heir.Name, heir.Argument}, l.Heir.Env)
	if pid, err = first.Run(); err == nil {
		err = heir.Name(reports[0], pid)
	}
	if err != nil {
		return 0, errors.Join(err, unix.Close(link[0]), unix.Close(reports[0]))
	}
	l.heir = &heirProcess{pid: first.Survivor(), link: link[0], reports: reports[0]}
	return pid, nil
}

func (h *heirProcess) wait() (unix.WaitStatus, error) {
	report, err := heir.Await(h.reports)
	if err != nil {
		return 0, fmt.Errorf("its parent, `gsh: warden`, was killed: %w", err)
	}
	h.alone = report.Alone
	return report.Status, nil
}

// dismiss ends and reaps an heir that has no jobs to stay for.
func (h *heirProcess) dismiss() {
	_ = unix.Kill(h.pid, unix.SIGKILL) // it may have exited, but is not reaped
	unix.Close(h.link)
	unix.Close(h.reports)
	spawn.Reap(h.pid)
}

// yamaGaps says what Yama keeps from the gate, given the first scope at which that starts.
func yamaGaps(blindFrom string) []string {
	if scope := heir.Scope(); scope >= blindFrom && (os.Geteuid() != 0 || scope == "3") {
		return []string{"the gate cannot read any process's calls: the sysctl kernel.yama.ptrace_scope is " + scope}
	}
	return nil
}
