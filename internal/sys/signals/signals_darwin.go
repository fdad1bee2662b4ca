package signals

import (
	"os/signal"
	"syscall"
)

// restoreDefault succeeds only for the signals that the Go runtime dies by quietly.
func restoreDefault(s syscall.Signal) bool {
	signal.Reset(s)
	return s == syscall.SIGHUP || s == syscall.SIGINT || s == syscall.SIGTERM || s == syscall.SIGKILL
}
