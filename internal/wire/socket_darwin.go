package wire

import (
	"os"

	"golang.org/x/sys/unix"
)

const receiveFlags = 0

func addressesFor(call string) []string { return []string{SocketFile(call)} }

// SocketFile returns the path of a call's socket. TMPDIR can be too long for one.
func SocketFile(call string) string { return "/private/tmp/gsh-" + call + ".sock" }

// GuessAddress returns "": only GSH_CALL names the enclosing call here.
func GuessAddress() string { return "" }

// Unlink removes a call's socket file.
func Unlink(call string) {
	_ = os.Remove(SocketFile(call)) // the shell may never have made it
}

func peer(fd int) (uid, pid int, err error) {
	credentials, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, _ = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return int(credentials.Uid), pid, nil
}
