//go:build unix && !linux

package interp

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/signals"
)

// reportsContinued is off, because Go takes a stop by SIGSTOP for a continuation here.
const reportsContinued = 0

func overrideSignal(syscall.Signal, bool) bool { return false }

func restoreSignal(syscall.Signal) {}

// heldByRuntime cannot tell Go's descriptors from others here.
func heldByRuntime(fd int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil
}

func systemResources() []resource { return nil }

// dieOf has a signal end the process, as soon as Go's runtime passes it on.
func dieOf(s syscall.Signal) {
	incoming := make(chan os.Signal, 1)
	signal.Notify(incoming, s)
	go func() {
		<-incoming
		os.Exit(signals.Die(s))
	}()
}
