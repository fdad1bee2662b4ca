package seccomp

import "golang.org/x/sys/unix"

// Baseline returns the denials of every Linux sandbox: the ways out that
// neither mounts, namespaces nor Landlock close.
func Baseline() []Rule {
	refused, absent := Errno(unix.EPERM), Errno(unix.ENOSYS)
	return []Rule{
		// Keystrokes pushed into a terminal are run by the shell outside.
		{Syscall: unix.SYS_IOCTL, When: []Test{Is(1, unix.TIOCSTI)}, Action: refused},
		{Syscall: unix.SYS_IOCTL, When: []Test{Is(1, unix.TIOCLINUX)}, Action: refused},
		// A vsock reaches the hypervisor from any network namespace.
		{Syscall: unix.SYS_SOCKET, When: []Test{Is(0, unix.AF_VSOCK)}, Action: Errno(unix.EAFNOSUPPORT)},
		// A ring opens files and sockets unseen by filters. ENOSYS makes
		// libraries fall back to ordinary calls.
		{Syscall: unix.SYS_IO_URING_SETUP, Action: absent},
		{Syscall: unix.SYS_IO_URING_ENTER, Action: absent},
		{Syscall: unix.SYS_IO_URING_REGISTER, Action: absent},
		// The session keyring holds the user's credentials.
		{Syscall: unix.SYS_KEYCTL, Action: absent},
		{Syscall: unix.SYS_ADD_KEY, Action: absent},
		{Syscall: unix.SYS_REQUEST_KEY, Action: absent},
		{Syscall: unix.SYS_BPF, Action: refused},
		{Syscall: unix.SYS_INIT_MODULE, Action: refused},
		{Syscall: unix.SYS_FINIT_MODULE, Action: refused},
		{Syscall: unix.SYS_DELETE_MODULE, Action: refused},
		{Syscall: unix.SYS_KEXEC_LOAD, Action: refused},
		// A handle opens a file without its path, and so behind a mask.
		{Syscall: unix.SYS_OPEN_BY_HANDLE_AT, Action: refused},
	}
}
