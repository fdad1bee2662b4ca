package shell

import (
	"golang.org/x/sys/unix"

	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/kill"
	"gsh/internal/kernel/landlock"
	"gsh/internal/kernel/seccomp"
)

// installGate puts this process and its descendants behind checkpoint 3.
func installGate(connections bool) (listener int, err error) {
	rules := append(landlock.GateRules(), kill.GateRules()...)
	if connections {
		rules = append(rules, seccomp.Rule{Syscall: unix.SYS_CONNECT, Action: seccomp.Notify},
			// A datagram with an address needs no connection.
			seccomp.Rule{Syscall: unix.SYS_SENDTO, When: []seccomp.Test{seccomp.Not(seccomp.Is(5, 0))}, Action: seccomp.Notify})
	}
	return gate.Install(rules...)
}
