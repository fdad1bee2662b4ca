package sandbox

import (
	"fmt"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/sandbox/internal/limits"
	"gsh/sandbox/internal/spawn"
)

// capsInterval is how often a call with caps is measured.
const capsInterval = 20 * time.Millisecond

// caps holds a call to Profile.MaxProcesses and MaxMemory. A nil one does nothing.
type caps struct {
	enforcer *limits.Enforcer

	mutex sync.Mutex
	over  bool // a cap has fired, or the call is released
}

// applyCaps adds the steps that put the new process under its caps.
func applyCaps(l *launch) (*caps, error) {
	wanted := limits.Caps{Processes: l.profile.MaxProcesses, Memory: l.profile.MaxMemory}
	if !wanted.Any() {
		return nil, nil
	}
	c := &caps{enforcer: limits.New(wanted)}
	for _, path := range c.enforcer.JoinFiles() {
		// Opened here, because the sandbox cannot write it.
		fd, err := unix.Open(path, unix.O_WRONLY|unix.O_CLOEXEC, 0)
		if err != nil {
			return c, fmt.Errorf("cannot open %s: %w", path, err)
		}
		l.cleanUp = append(l.cleanUp, func() { unix.Close(fd) })
		l.steps.Call("join the cgroup "+path, unix.SYS_WRITE, spawn.Int(fd), spawn.Text("0"), spawn.Int(1))
	}
	if limit := c.enforcer.TaskLimit(); limit != nil {
		l.steps.Call("cap the number of processes", unix.SYS_PRLIMIT64, spawn.Int(0), spawn.Int(unix.RLIMIT_NPROC), spawn.Pointer(limit))
	}
	return c, nil
}

func (c *caps) watch(p *Process) {
	if c == nil {
		return
	}
	go func() {
		for c.check(p) {
			time.Sleep(capsInterval)
		}
	}()
}

// check ends a call that is over a cap, and reports whether to look again.
func (c *caps) check(p *Process) bool {
	if c == nil {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.over {
		return false
	}
	reason := c.enforcer.Exceeded(p.pid, p.Members())
	if c.over = reason != ""; c.over {
		p.End(0)
		if p.onBlocked != nil {
			p.onBlocked(Blocked{Reason: reason, Instead: "do the work in smaller pieces, or ask the user to raise the cap"})
		}
	}
	return !c.over
}

// release gets nil when the process did not start.
func (c *caps) release(p *Process) {
	if c == nil {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.over = true
	var jobs []int
	if p != nil {
		jobs = p.Members()
	}
	c.enforcer.Close(jobs)
}

func (c *caps) gaps() []string {
	if c == nil {
		return nil
	}
	return c.enforcer.Gaps()
}
