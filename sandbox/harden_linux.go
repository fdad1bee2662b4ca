package sandbox

import (
	"golang.org/x/sys/unix"

	"gsh/internal/seccomp"
	"gsh/internal/spawn"
)

// harden adds what every Linux backend needs besides its own confinement.
func harden(l *launch) error {
	l.steps.Call("set no_new_privs", unix.SYS_PRCTL, spawn.Int(unix.PR_SET_NO_NEW_PRIVS), spawn.Int(1))
	filter := seccomp.Compile(seccomp.Baseline()...)
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	l.steps.Call("install the system call filter", unix.SYS_SECCOMP, spawn.Int(unix.SECCOMP_SET_MODE_FILTER), spawn.Int(0), spawn.Pointer(program))
	return nil
}
