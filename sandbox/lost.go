//go:build unix

package sandbox

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

// Lost reports whether the sandbox was ended under a process that has failed:
// by [Stop], or because its keeper or init was killed. Call it before Release.
func (p *Process) Lost(state State) bool {
	if p.keeper == nil || p.backend == Off && state.Signal == 0 {
		return false
	}
	if state.Signal == 0 {
		// A keeper says nothing unasked, so only its hanging up shows here. That spares each failing call a question.
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.keeper.FD()), Events: unix.POLLIN}}, 0)
		return ready > 0
	}
	answer, err := contact{link: p.keeper}.askWithin(message{verb: intact}, time.Second)
	return err == nil && answer.verb != intact || err != nil && !errors.Is(err, unix.EAGAIN)
}

// condition is the keeper's answer to intact.
func (k *keeper) condition(call *keptCall) message {
	if call.stopped.Load() || k.spaces != nil && !k.spaces.alive() {
		return message{verb: failed}
	}
	return message{verb: intact}
}

// markStopped notes the calls that a stop from this caller is about to end.
func (k *keeper) markStopped(caller string) {
	for call := range k.calls {
		if call.caller != caller {
			call.stopped.Store(true)
		}
	}
}
