package seccomp

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Action is what the kernel does with a system call.
type Action uint32

// The actions other than Errno.
const (
	Allow  Action = unix.SECCOMP_RET_ALLOW
	Notify Action = unix.SECCOMP_RET_USER_NOTIF
	Kill   Action = unix.SECCOMP_RET_KILL_PROCESS
)

// Errno fails the call with err.
func Errno(err unix.Errno) Action { return unix.SECCOMP_RET_ERRNO | Action(err) }

// Rule gives an action to a system call whose arguments pass every test.
type Rule struct {
	Syscall uint32
	When    []Test
	Action  Action
}

// Test examines 32 bits of an argument. The kernel ignores the upper half of
// an int, so comparing all 64 bits would let a caller slip past a rule.
type Test struct {
	offset, mask, value uint32
	negated             bool
}

// Offsets in struct seccomp_data, on a little-endian machine.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

const (
	allBits = ^uint32(0)
	x32Bit  = 0x40000000
)

// Is passes when argument arg, counted from 0, equals value.
func Is(arg int, value uint32) Test { return Masked(arg, allBits, value) }

// Masked passes when the bits of arg that mask selects equal value.
func Masked(arg int, mask, value uint32) Test {
	return Test{offset: argsOffset + 8*uint32(arg), mask: mask, value: value}
}

// HasAny passes when arg has at least one of bits set.
func HasAny(arg int, bits uint32) Test { return Not(Masked(arg, bits, 0)) }

// Not passes when t does not.
func Not(t Test) Test { t.negated = !t.negated; return t }

// Upper applies t to the upper half of its argument.
func Upper(t Test) Test { t.offset += 4; return t }

// Program is a compiled filter.
type Program []unix.SockFilter

// Compile returns a filter in which the first matching rule decides and
// every other call is allowed. System calls of another ABI have other numbers
// and would pass every rule, so a 32-bit program is killed and an x32 call
// fails with ENOSYS.
func Compile(rules ...Rule) Program {
	p := make(Program, 0, 8+4*len(rules))
	p = append(p,
		load(archOffset), jump(unix.BPF_JEQ, nativeArch(), 1, 0), give(Kill),
		load(numberOffset), jump(unix.BPF_JGE, x32Bit, 0, 1), give(Errno(unix.ENOSYS)))
	for _, rule := range rules {
		p = p.appendRule(rule)
	}
	return append(p, give(Allow))
}

// appendRule expects the call's number in the accumulator and leaves it
// there. Other calls skip the rule without loading an argument, which lets
// the kernel cache their verdict and never run the filter for them.
func (p Program) appendRule(rule Rule) Program {
	head := len(p)
	p = append(p, jump(unix.BPF_JEQ, rule.Syscall, 0, 0))
	comparisons := make([]int, len(rule.When))
	for i, test := range rule.When {
		p = append(p, load(test.offset))
		if test.mask != allBits {
			p = append(p, unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: test.mask})
		}
		comparisons[i] = len(p)
		p = append(p, jump(unix.BPF_JEQ, test.value, 0, 0))
	}
	p = append(p, give(rule.Action))
	for i, at := range comparisons {
		if toReload := uint8(len(p) - at - 1); rule.When[i].negated {
			p[at].Jt = toReload
		} else {
			p[at].Jf = toReload
		}
	}
	if len(rule.When) > 0 {
		p = append(p, load(numberOffset))
	}
	p[head].Jf = uint8(len(p) - head - 1)
	return p
}

// Install sets no_new_privs and applies the filter for good, to the calling
// thread or, with SECCOMP_FILTER_FLAG_TSYNC, to all threads. With
// SECCOMP_FILTER_FLAG_NEW_LISTENER it returns the listener's descriptor.
func (p Program) Install(flags uintptr) (listener int, err error) {
	if nativeArch() == 0 {
		return -1, fmt.Errorf("seccomp: no filter for %s: %w", runtime.GOARCH, unix.ENOSYS)
	}
	// no_new_privs belongs to the thread, and the first lock on one starts another.
	// A sandbox has set it before there were threads.
	if isSet, _ := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0); isSet != 1 {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
			return -1, fmt.Errorf("set no_new_privs: %w", err)
		}
	}
	prog := unix.SockFprog{Len: uint16(len(p)), Filter: &p[0]}
	// It does not block, but takes long enough for Go's scheduler to start a thread in its place.
	result, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&prog)))
	switch {
	case errno != 0:
		return -1, fmt.Errorf("install a seccomp filter: %w", errno)
	case flags&unix.SECCOMP_FILTER_FLAG_NEW_LISTENER != 0:
		return int(result), nil
	case result != 0:
		return -1, fmt.Errorf("install a seccomp filter: thread %d has a different one", result)
	}
	return -1, nil
}

func nativeArch() uint32 {
	switch runtime.GOARCH {
	case "amd64":
		return unix.AUDIT_ARCH_X86_64
	case "arm64":
		return unix.AUDIT_ARCH_AARCH64
	}
	return 0
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func jump(comparison uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: ifTrue, Jf: ifFalse}
}

func give(action Action) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: uint32(action)}
}
