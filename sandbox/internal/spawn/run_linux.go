package spawn

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are the hooks that package syscall puts around its own fork. They
// block signals and forbid the stack to grow, so whatever runs between them
// must be nosplit, and must neither allocate nor write a pointer.

//go:linkname beforeFork syscall.runtime_BeforeFork
func beforeFork()

//go:linkname afterFork syscall.runtime_AfterFork
func afterFork()

//go:linkname afterForkInChild syscall.runtime_AfterForkInChild
func afterForkInChild()

// Run carries out the plan in a new process, and returns once that has
// executed a program or exited. It returns the pid of the process that Fork
// asked for, or else of the one that ran Exec, or else 0.
func (p *Plan) Run() (pid int, err error) {
	for plan := p; plan != nil; plan = plan.child {
		if plan.invalid != nil {
			return 0, plan.invalid
		}
	}
	flags := uintptr(Borrow | unix.SIGCHLD)
	if p.ShareFiles {
		flags |= unix.CLONE_FILES
	}
	var forked uintptr
	first, errno := p.start(flags, &forked)
	if errno != 0 {
		return 0, &Error{"start a process", unix.Errno(errno)}
	}
	if err = p.failure(); err == nil && p.child == nil && p.steps[len(p.steps)-1].trap == unix.SYS_EXECVE {
		return int(first), nil
	}
	if p.rest != nil && err == nil && forked != 0 && p.child.failure() == nil {
		if err = p.rest.failure(); err == nil {
			p.survivor = int(first)
			return int(forked), nil
		}
		_ = unix.Kill(int(forked), unix.SIGKILL)
	}
	status := Reap(int(first))
	switch {
	case err != nil:
		return 0, err
	case status.Signaled() && forked == 0:
		return 0, errKilled
	}
	if err = p.child.failure(); err != nil {
		if p.childFlags&unix.CLONE_PARENT != 0 {
			Reap(int(forked))
		}
		return 0, err
	}
	return int(forked), nil
}

// Reap waits for a child to exit.
func Reap(pid int) (status unix.WaitStatus) {
	for {
		if _, err := unix.Wait4(pid, &status, 0, nil); err != unix.EINTR { //nolint:errorlint // a bare errno
			return status
		}
	}
}

// start borrows this thread's stack for the child. The child only calls
// deeper and never returns, so this frame is intact when the parent resumes.
//
//go:nosplit
//go:norace
//go:noinline
func (p *Plan) start(flags uintptr, forked *uintptr) (pid, errno uintptr) {
	beforeFork()
	if pid, errno = clone(flags); pid == 0 && errno == 0 {
		p.runFirst(forked)
	}
	afterFork()
	return pid, errno
}

//go:nosplit
//go:norace
//go:noinline
func (p *Plan) runFirst(forked *uintptr) {
	p.runSteps()
	if p.child != nil {
		pid, errno := clone(p.childFlags | uintptr(unix.SIGCHLD))
		switch {
		case errno != 0:
			p.fail(len(p.steps), syscall.Errno(errno))
		case pid == 0:
			p.child.runSteps()
		default:
			*forked = pid
			if p.rest != nil && p.child.outcome.errno == 0 {
				p.rest.runSteps()
			}
		}
	}
	exit(0)
}

//go:nosplit
//go:norace
//go:nocheckptr
//go:noinline
func (p *Plan) runSteps() {
steps:
	for index, step := range p.steps {
		if step.unless != nil && step.unless.done {
			continue
		}
		var a [6]uintptr
		for i := 0; i < len(step.args) && i < len(a); i++ {
			arg := &step.args[i]
			a[i] = arg.value + uintptr(arg.pointer)
			if arg.from != nil {
				if !arg.from.done {
					continue steps
				}
				a[i] = arg.from.result
			}
		}
		if step.trap == unix.SYS_EXECVE {
			afterForkInChild()
		}
		result, _, errno := syscall.RawSyscall6(step.trap, a[0], a[1], a[2], a[3], a[4], a[5])
		if errno != 0 && errno != step.ignored && step.ignored != anyErrno {
			p.fail(index, errno)
		}
		step.result, step.done = result, errno == 0
	}
}

//go:nosplit
//go:norace
//go:nocheckptr
func (p *Plan) fail(step int, errno syscall.Errno) {
	p.outcome = outcome{uint32(step), uint32(errno)}
	if p.report != 0 {
		_, _, _ = syscall.RawSyscall6(unix.SYS_WRITE, p.report, uintptr(unsafe.Pointer(&p.outcome)), unsafe.Sizeof(p.outcome), 0, 0, 0)
	}
	exit(1)
}

//go:nosplit
//go:norace
func exit(status uintptr) {
	for {
		_, _, _ = syscall.RawSyscall6(unix.SYS_EXIT, status, 0, 0, 0, 0, 0)
	}
}
