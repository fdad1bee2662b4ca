package sandbox

import (
	"golang.org/x/sys/unix"

	"gsh/internal/kernel/seccomp"
	"gsh/sandbox/internal/spawn"
)

// harden adds what every Linux backend needs besides its own confinement.
func harden(l *launch, extra ...seccomp.Rule) {
	forbidNewPrivileges(&l.steps)
	// SPEC_ALLOW: older kernels slow a filtered process down with mitigations.
	installFilter(&l.steps, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, append(seccomp.Baseline(), extra...))
}

func forbidNewPrivileges(plan *spawn.Plan) {
	plan.Call("set no_new_privs", unix.SYS_PRCTL, spawn.Int(unix.PR_SET_NO_NEW_PRIVS), spawn.Int(1))
}

func installFilter(plan *spawn.Plan, flags int, rules []seccomp.Rule) {
	filter := seccomp.Compile(rules...)
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	plan.Call("install the system call filter", unix.SYS_SECCOMP, spawn.Int(unix.SECCOMP_SET_MODE_FILTER), spawn.Int(flags), spawn.Pointer(program))
}
