//go:build linux && (amd64 || arm64)

package gate

import (
	"errors"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/seccomp"
)

const writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// restartBeforeReceipt is SECCOMP_FILTER_FLAG_RESTART_BEFORE_RECV, which x/sys lacks.
const restartBeforeReceipt = 1 << 6

// signalShields keep a signal from failing a trapped call with EINTR, best first.
// Linux 5.19 shields a call once it is received, and kernels after 7.3 before that too.
var signalShields = [...]uintptr{
	unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | restartBeforeReceipt, unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, 0,
}

// Install puts every thread of this process, and all its descendants, behind
// the gate. They block in their next exec or file change until the returned
// descriptor is served, and fail with ENOSYS once its last copy is closed.
// It sets no_new_privs.
//
// A process can have only one listener, so other calls that need one are given
// as extra rules, and reach [Listener.Other].
func Install(extra ...seccomp.Rule) (listener int, err error) {
	rules := append(make([]seccomp.Rule, 0, 32), extra...)
	for _, table := range tables() {
		for _, call := range table {
			rule := seccomp.Rule{Syscall: call.number, Action: seccomp.Notify}
			if call.action == opens {
				rule.When = []seccomp.Test{seccomp.HasAny(int(call.flags)-1, writeFlags)}
			}
			rules = append(rules, rule)
		}
	}
	program := seccomp.Compile(rules...)
	// SPEC_ALLOW: older kernels slow a filtered process down with mitigations.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW |
		unix.SECCOMP_FILTER_FLAG_TSYNC | unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	for _, shield := range signalShields {
		if listener, err = program.Install(flags | shield); !errors.Is(err, unix.EINVAL) {
			break
		}
	}
	switch {
	case errors.Is(err, unix.EBUSY):
		return -1, ErrTaken
	case errors.Is(err, unix.EINVAL), errors.Is(err, unix.ENOSYS):
		return -1, ErrUnsupported
	}
	return listener, err
}
