//go:build linux && (amd64 || arm64)

package gate

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Install puts every thread of this process, and all its descendants, behind
// the gate. They block in their next exec or file change until the returned
// descriptor is served, and fail with ENOSYS once its last copy is closed.
//
// Without CAP_SYS_ADMIN it sets no_new_privs, which disables setuid programs.
func Install() (listener int, err error) {
	code := filter()
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	// SPEC_ALLOW: older kernels slow a filtered process down with mitigations.
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW |
		unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	for restricted := false; ; {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		switch {
		case errno == 0:
			return int(fd), nil
		case errno == unix.EINVAL && flags&unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV != 0: // before Linux 5.19
			flags &^= unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
		case errno == unix.EACCES && !restricted:
			restricted = true
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
				return -1, fmt.Errorf("setting no_new_privs: %w", err)
			}
		case errno == unix.EBUSY:
			return -1, ErrTaken
		case errno == unix.EINVAL, errno == unix.ENOSYS:
			return -1, ErrUnsupported
		default:
			return -1, fmt.Errorf("installing the seccomp filter: %w", errno)
		}
	}
}

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// filter traps the calls in the tables, and opens only when they can write.
func filter() []unix.SockFilter {
	const (
		load  = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		anyOf = unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K
		// Offsets in struct seccomp_data.
		number, arch, args = 0, 4, 16
		// Jump targets, until the program's length is known.
		toTrap, toAllow = 0xff, 0xfe
	)
	code := append(make([]unix.SockFilter, 0, 48),
		unix.SockFilter{Code: load, K: arch},
		unix.SockFilter{Code: equal, K: auditArch, Jf: toAllow},
		unix.SockFilter{Code: load, K: number})
	for _, table := range tables() {
		for _, call := range table {
			if call.action != opens {
				code = append(code, unix.SockFilter{Code: equal, K: call.number, Jt: toTrap})
				continue
			}
			code = append(code,
				unix.SockFilter{Code: equal, K: call.number, Jf: 2},
				unix.SockFilter{Code: load, K: args + 8*uint32(call.flags-1)},
				unix.SockFilter{Code: anyOf, K: writeFlags, Jt: toTrap, Jf: toAllow})
		}
	}
	allow := len(code)
	for i := range code {
		for _, jump := range [...]*uint8{&code[i].Jt, &code[i].Jf} {
			switch *jump {
			case toAllow:
				*jump = uint8(allow - i - 1)
			case toTrap:
				*jump = uint8(allow - i)
			}
		}
	}
	return append(code,
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF})
}
