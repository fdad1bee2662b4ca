package seccomp

import (
	"encoding/binary"
	"errors"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// verdict interprets p as the kernel would.
func verdict(t *testing.T, p Program, arch, number uint32, args ...uint64) Action {
	t.Helper()
	var data [64]byte
	binary.LittleEndian.PutUint32(data[numberOffset:], number)
	binary.LittleEndian.PutUint32(data[archOffset:], arch)
	for i, arg := range args {
		binary.LittleEndian.PutUint64(data[argsOffset+8*i:], arg)
	}
	var a uint32
	for pc := 0; ; pc++ {
		switch in := p[pc]; in.Code {
		case unix.BPF_LD | unix.BPF_W | unix.BPF_ABS:
			a = binary.LittleEndian.Uint32(data[in.K:])
		case unix.BPF_ALU | unix.BPF_AND:
			a &= in.K
		case unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JGE:
			if a == in.K || a > in.K && in.Code == unix.BPF_JMP|unix.BPF_JGE {
				pc += int(in.Jt)
			} else {
				pc += int(in.Jf)
			}
		case unix.BPF_RET:
			return Action(in.K)
		default:
			t.Fatalf("unknown instruction %#x", in.Code)
		}
	}
}

func TestFirstMatchingRuleDecides(t *testing.T) {
	p := Compile(
		Rule{Syscall: 1, When: []Test{Is(0, 2), HasAny(2, 0b110)}, Action: Notify},
		Rule{Syscall: 1, When: []Test{Not(Upper(Is(1, 0)))}, Action: Kill},
		Rule{Syscall: 2, Action: Errno(unix.EPERM)},
	)
	for _, c := range []struct {
		number uint32
		args   []uint64
		want   Action
	}{
		{1, []uint64{2, 1 << 32, 4}, Notify},
		{1, []uint64{2, 1 << 32, 1}, Kill},
		{1, []uint64{3, 1, 4}, Allow},
		// A failed test must not leave its argument to be read as the call's number.
		{1, []uint64{2, 0, 0}, Allow},
		{2, nil, Errno(unix.EPERM)},
		{3, nil, Allow},
	} {
		if got := verdict(t, p, nativeArch(), c.number, c.args...); got != c.want {
			t.Errorf("call %d%v: got %#x, want %#x", c.number, c.args, got, c.want)
		}
	}
}

func TestBaseline(t *testing.T) {
	p := Compile(Baseline()...)
	for _, c := range []struct {
		name         string
		arch, number uint32
		args         []uint64
		want         Action
	}{
		{"TIOCSTI with upper bits", nativeArch(), unix.SYS_IOCTL, []uint64{0, 1<<32 | unix.TIOCSTI}, Errno(unix.EPERM)},
		{"TIOCLINUX", nativeArch(), unix.SYS_IOCTL, []uint64{0, unix.TIOCLINUX}, Errno(unix.EPERM)},
		{"other ioctl", nativeArch(), unix.SYS_IOCTL, []uint64{0, unix.TCGETS}, Allow},
		{"vsock", nativeArch(), unix.SYS_SOCKET, []uint64{unix.AF_VSOCK}, Errno(unix.EAFNOSUPPORT)},
		{"unix socket", nativeArch(), unix.SYS_SOCKET, []uint64{unix.AF_UNIX}, Allow},
		{"module", nativeArch(), unix.SYS_FINIT_MODULE, nil, Errno(unix.EPERM)},
		{"i386", unix.AUDIT_ARCH_I386, 1, nil, Kill},
		{"arm", unix.AUDIT_ARCH_ARM, 1, nil, Kill},
		{"x32", nativeArch(), x32Bit | unix.SYS_SOCKET, nil, Errno(unix.ENOSYS)},
	} {
		if got := verdict(t, p, c.arch, c.number, c.args...); got != c.want {
			t.Errorf("%s: got %#x, want %#x", c.name, got, c.want)
		}
	}
}

func TestKernelAppliesBaseline(t *testing.T) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so the filtered thread ends with the goroutine
		if _, err := Compile(Baseline()...).Install(0); err != nil {
			t.Error(err)
			return
		}
		// Unfiltered, these fail with EBADF and EFAULT.
		if err := unix.IoctlSetInt(-1, unix.TIOCSTI, 0); !errors.Is(err, unix.EPERM) {
			t.Errorf("TIOCSTI: got %v, want EPERM", err)
		}
		if _, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, 0, 0); errno != unix.ENOSYS {
			t.Errorf("io_uring_setup: got %v, want ENOSYS", errno)
		}
	}()
	<-done
}
