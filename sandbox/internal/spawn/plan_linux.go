package spawn

import (
	"fmt"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Plan is a list of system calls. The first failure ends it. The zero value
// is an empty plan.
type Plan struct {
	// ShareFiles runs the plan on the caller's own descriptor table.
	ShareFiles bool

	steps []*Step
	// child runs in a process forked with childFlags after the last step.
	child      *Plan
	childFlags uintptr
	// rest follows the fork, and survivor is the process that carried it out.
	rest     *Plan
	survivor int
	// report is where a child with its own memory writes its outcome; 0 for none.
	report  uintptr
	outcome outcome
	invalid error
}

// Step is one system call of a plan.
type Step struct {
	what    string
	trap    uintptr
	args    []Arg
	unless  *Step
	ignored unix.Errno

	result uintptr
	done   bool
}

// outcome names the step that failed. Its errno is 0 when none did.
type outcome struct{ step, errno uint32 }

// Arg is an argument of a system call.
type Arg struct {
	value   uintptr
	pointer unsafe.Pointer
	from    *Step
}

// Int passes a number.
func Int[N ~int | ~uint32 | ~uintptr](n N) Arg { return Arg{value: uintptr(n)} }

// Pointer passes an address, and keeps what it points at alive.
func Pointer[T any](p *T) Arg { return Arg{pointer: unsafe.Pointer(p)} }

// Text passes a C string.
func Text(text string) Arg { return Pointer(unsafe.StringData(text + "\x00")) }

// Call adds a system call. What completes "cannot ..." in its error.
func (p *Plan) Call(what string, trap uintptr, args ...Arg) *Step {
	step := &Step{what: what, trap: trap, args: args}
	p.steps = append(p.steps, step)
	return step
}

// Result passes what the step returned. A step is skipped when one whose
// result it needs has failed or was skipped.
func (s *Step) Result() Arg { return Arg{from: s} }

// Value returns the step's result after Run, if it succeeded.
func (s *Step) Value() (result int, ok bool) { return int(s.result), s.done }

const anyErrno = ^unix.Errno(0)

// Ignore lets the plan go on when the step fails with errno.
func (s *Step) Ignore(errno unix.Errno) *Step { s.ignored = errno; return s }

// Optional lets the plan go on however the step fails.
func (s *Step) Optional() *Step { return s.Ignore(anyErrno) }

// Unless skips the step when an earlier one succeeded.
func (s *Step) Unless(earlier *Step) *Step { s.unless = earlier; return s }

// Fork ends the plan by cloning, with flags, a process that carries out child.
// Without [Borrow] in flags that has its own memory, so it must use ReportTo to
// be heard.
func (p *Plan) Fork(flags uintptr, child *Plan) { p.child, p.childFlags = child, flags }

// Then makes the plan's own process go on, once the child of a Fork with [Borrow]
// has executed its program. rest must end in Exec.
func (p *Plan) Then(rest *Plan) { p.rest = rest }

// Survivor returns, after Run, the pid of the process that Then kept going.
func (p *Plan) Survivor() int { return p.survivor }

// Borrow clones without copying memory; the parent sleeps until the child
// executes a program or exits.
const Borrow = unix.CLONE_VM | unix.CLONE_VFORK

// Exec ends the plan by executing a program, with the signal mask restored.
func (p *Plan) Exec(path string, args, env []string) {
	p.Call("run "+path, unix.SYS_EXECVE, Text(path), p.texts(args), p.texts(env))
}

// texts lays out a list of C strings in two allocations.
func (p *Plan) texts(list []string) Arg {
	joined := strings.Join(list, "\x00") + "\x00"
	pointers, offset := make([]*byte, len(list)+1), 0
	for i, text := range list {
		if strings.IndexByte(text, 0) >= 0 {
			p.invalid = &Error{"pass an argument or variable that holds a NUL byte", unix.EINVAL}
		}
		pointers[i] = unsafe.StringData(joined[offset:])
		offset += len(text) + 1
	}
	return Pointer(&pointers[0])
}

// ReportTo makes a failure go to the descriptor fd, where Await reads it.
func (p *Plan) ReportTo(fd int) { p.report = uintptr(fd) }

// Ready adds a step that ends Await with success.
func (p *Plan) Ready() {
	p.Call("report", unix.SYS_WRITE, Int(p.report), Pointer(&p.outcome), Int(unsafe.Sizeof(p.outcome)))
}

// Await reads the outcome from the other end of ReportTo's descriptor.
func (p *Plan) Await(fd int) error {
	buffer := unsafe.Slice((*byte)(unsafe.Pointer(&p.outcome)), unsafe.Sizeof(p.outcome))
	for {
		switch n, err := unix.Read(fd, buffer); {
		case err == unix.EINTR: //nolint:errorlint // a bare errno
		case n != len(buffer):
			return errKilled
		default:
			return p.failure()
		}
	}
}

var errKilled error = &Error{"start a process, which was killed", unix.ESRCH}

func (p *Plan) failure() error {
	switch {
	case p == nil || p.outcome.errno == 0:
		return nil
	case int(p.outcome.step) == len(p.steps):
		return &Error{"start a process", unix.Errno(p.outcome.errno)}
	}
	return &Error{p.steps[p.outcome.step].what, unix.Errno(p.outcome.errno)}
}

// Error is the failure of a step.
type Error struct {
	What  string
	Errno unix.Errno
}

func (e *Error) Error() string { return fmt.Sprintf("cannot %s: %v", e.What, e.Errno) }

func (e *Error) Unwrap() error { return e.Errno }
