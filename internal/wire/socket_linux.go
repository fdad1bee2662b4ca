package wire

import (
	"os"

	"golang.org/x/sys/unix"
)

const receiveFlags = unix.MSG_CMSG_CLOEXEC

func addressesFor(call string) []string {
	byCall := "@gsh-" + call
	// Inside its own pid namespace a call also has its own mount namespace.
	if guessable := GuessAddress(); guessable != "" && os.Getppid() == 0 {
		return []string{guessable, byCall}
	}
	return []string{byCall}
}

// GuessAddress returns where the enclosing call listens if it has a mount
// namespace of its own. It serves a gsh that was started with `env -i`.
func GuessAddress() string {
	namespace, err := os.Readlink("/proc/self/ns/mnt")
	if err != nil {
		return ""
	}
	return "@gsh-" + namespace
}

// SocketFile returns "": on Linux a call's socket is abstract.
func SocketFile(string) string { return "" }

// Unlink removes a call's socket file. Linux's abstract sockets have none.
func Unlink(string) {}

func peer(fd int) (uid, pid int, err error) {
	credentials, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(credentials.Uid), int(credentials.Pid), nil
}
