//go:build unix && !linux

package term

import (
	"os"
	"os/signal"
	"syscall"
)

// holdSIGTTOU ignores the signal, and keeps any child from starting and
// inheriting that.
func holdSIGTTOU() (release func()) {
	if signal.Ignored(syscall.SIGTTOU) {
		return func() {}
	}
	syscall.ForkLock.RLock()
	signal.Ignore(syscall.SIGTTOU)
	return func() {
		// Reset would leave it ignored.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGTTOU)
		syscall.ForkLock.RUnlock()
	}
}
