package wire

import (
	"os"

	"golang.org/x/sys/unix"
)

const receiveFlags = 0

// TMPDIR can be too long for a socket's address.
func addressesFor(call string) []string { return []string{"/private/tmp/gsh-" + call + ".sock"} }

// GuessAddress returns "": only GSH_CALL names the enclosing call here.
func GuessAddress() string { return "" }

// Unlink removes a call's socket file.
func Unlink(call string) {
	_ = os.Remove(addressesFor(call)[0]) // the shell may never have made it
}

func peer(fd int) (uid, pid int, err error) {
	credentials, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, _ = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return int(credentials.Uid), pid, nil
}
