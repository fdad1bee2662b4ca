package landlock

import (
	"runtime"

	"golang.org/x/sys/unix"

	"gsh/internal/kernel/seccomp"
)

// socketType selects the type in socket(2)'s second argument, without its flags.
const socketType = 0xf

// Filter returns the system call rules that close what this ABI leaves open.
// They follow seccomp.Baseline.
func (abi ABI) Filter(network Network) []seccomp.Rule {
	refused := seccomp.Errno(unix.EPERM)
	rules := []seccomp.Rule{
		// The Mark must outlast whatever the call does.
		{Syscall: unix.SYS_SETRLIMIT, When: tests(seccomp.Is(0, markResource)), Action: refused},
		{Syscall: unix.SYS_PRLIMIT64, When: tests(seccomp.Is(1, markResource), seccomp.Not(seccomp.Is(2, 0))), Action: refused},
		{Syscall: unix.SYS_PRLIMIT64, When: tests(seccomp.Is(1, markResource), seccomp.Not(seccomp.Upper(seccomp.Is(2, 0)))), Action: refused},
		// Without a pid namespace, `kill -1` means every process of the user.
		{Syscall: unix.SYS_KILL, When: tests(seccomp.Is(0, ^uint32(0))), Action: refused},
	}
	if abi < abiTruncate {
		rules = append(rules, truncationRules()...)
	}
	if network != Open {
		rules = append(rules, abi.networkRules(network)...)
	}
	return rules
}

func tests(all ...seccomp.Test) []seccomp.Test { return all }

// truncationRules refuse the ways to empty a file without opening it for writing.
func truncationRules() []seccomp.Rule {
	denied := seccomp.Errno(unix.EACCES)
	opening := func(call uint32, flags int) seccomp.Rule {
		return seccomp.Rule{Syscall: call, Action: denied, When: tests(seccomp.HasAny(flags, unix.O_TRUNC),
			seccomp.Not(seccomp.Masked(flags, unix.O_ACCMODE, unix.O_WRONLY)), seccomp.Not(seccomp.Masked(flags, unix.O_ACCMODE, unix.O_RDWR)))}
	}
	rules := []seccomp.Rule{
		{Syscall: unix.SYS_TRUNCATE, Action: denied},
		opening(unix.SYS_OPENAT, 2),
		// Its flags are in memory, where a filter cannot look.
		{Syscall: unix.SYS_OPENAT2, Action: seccomp.Errno(unix.ENOSYS)},
	}
	if runtime.GOARCH == "amd64" {
		const open = 2 // arm64 has no such call, and so no name for it
		rules = append(rules, opening(open, 1))
	}
	return rules
}

func (abi ABI) networkRules(network Network) []seccomp.Rule {
	socket := func(action seccomp.Action, when ...seccomp.Test) seccomp.Rule {
		return seccomp.Rule{Syscall: unix.SYS_SOCKET, When: when, Action: action}
	}
	// A filter without a listener fails these with ENOSYS, until the gate's takes over.
	tcp := seccomp.Notify
	if network == Ports {
		if tcp = seccomp.Allow; abi < abiPorts {
			tcp = seccomp.Errno(unix.EACCES)
		}
	}
	stream, datagram := seccomp.Masked(1, socketType, unix.SOCK_STREAM), seccomp.Masked(1, socketType, unix.SOCK_DGRAM)
	rules := []seccomp.Rule{
		socket(seccomp.Allow, seccomp.Is(0, unix.AF_UNIX)),
		socket(seccomp.Allow, seccomp.Is(0, unix.AF_NETLINK)),
		socket(seccomp.Errno(unix.EAFNOSUPPORT), seccomp.Not(seccomp.Is(0, unix.AF_INET)), seccomp.Not(seccomp.Is(0, unix.AF_INET6))),
		socket(tcp, stream, seccomp.Is(2, 0)),
		socket(tcp, stream, seccomp.Is(2, unix.IPPROTO_TCP)),
	}
	if abi >= abiUDP {
		// Landlock stops what they send. Programs also open them to list interfaces.
		rules = append(rules, socket(seccomp.Allow, datagram, seccomp.Is(2, 0)), socket(seccomp.Allow, datagram, seccomp.Is(2, unix.IPPROTO_UDP)))
	} else if network == Brokered {
		rules = append(rules, socket(seccomp.Notify, datagram, nonBlocking())) // the Broker refuses it
	}
	// Multipath TCP and the like pass Landlock's port rules, and so does Fast
	// Open, which connects without connect(2). Programs expect these errors.
	fastOpen := func(call uint32, flags int) seccomp.Rule {
		return seccomp.Rule{Syscall: call, When: tests(seccomp.HasAny(flags, unix.MSG_FASTOPEN)), Action: seccomp.Errno(unix.EOPNOTSUPP)}
	}
	return append(rules, socket(seccomp.Errno(unix.EPROTONOSUPPORT)),
		fastOpen(unix.SYS_SENDTO, 3), fastOpen(unix.SYS_SENDMSG, 2), fastOpen(unix.SYS_SENDMMSG, 3))
}

// nonBlocking tells a resolver's UDP socket from one that only serves to list interfaces.
func nonBlocking() seccomp.Test { return seccomp.HasAny(1, unix.SOCK_NONBLOCK) }

// GateRules returns what the gate must trap for a Broker when this process is
// confined by this backend, and otherwise nothing.
func GateRules() []seccomp.Rule {
	if markOf(0) == (Mark{}) {
		return nil
	}
	stream, datagram := seccomp.Masked(1, socketType, unix.SOCK_STREAM), seccomp.Masked(1, socketType, unix.SOCK_DGRAM)
	return []seccomp.Rule{
		{Syscall: unix.SYS_SOCKET, When: tests(datagram, nonBlocking(), seccomp.Is(0, unix.AF_INET)), Action: seccomp.Notify},
		{Syscall: unix.SYS_SOCKET, When: tests(datagram, nonBlocking(), seccomp.Is(0, unix.AF_INET6)), Action: seccomp.Notify},
		{Syscall: unix.SYS_SOCKET, When: tests(stream, seccomp.Is(0, unix.AF_INET)), Action: seccomp.Notify},
		{Syscall: unix.SYS_SOCKET, When: tests(stream, seccomp.Is(0, unix.AF_INET6)), Action: seccomp.Notify},
		{Syscall: unix.SYS_CONNECT, Action: seccomp.Notify},
		// Once the gate is closed, a listener of the process's own could answer in its place.
		{Syscall: unix.SYS_SECCOMP, When: tests(seccomp.HasAny(1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)), Action: seccomp.Errno(unix.EBUSY)},
	}
}
