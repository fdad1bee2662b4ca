//go:build unix

// Package signals lets one process stand in for another: it takes the signals
// meant for it, and dies as it died.
package signals

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Catch returns the signals worth passing on. Those that were ignored at the
// start, as under nohup, stay ignored.
func Catch() <-chan os.Signal {
	incoming := make(chan os.Signal, 16)
	for _, s := range [...]os.Signal{unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGWINCH} {
		if !signal.Ignored(s) {
			signal.Notify(incoming, s)
		}
	}
	return incoming
}

// Die ends this process by a signal. Where that cannot be done, it returns the
// status that a shell would report.
func Die(s syscall.Signal) int {
	// The process that really died has left its own core file.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
	if restoreDefault(s) && unix.Kill(os.Getpid(), s) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
	return 128 + int(s)
}
