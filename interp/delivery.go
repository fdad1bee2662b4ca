//go:build unix

package interp

import (
	"math/bits"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/signals"
)

// reception is how one shell takes signals. In bash every subshell is a process
// with traps of its own, so here each has its own reception. The process's lock
// guards it.
type reception struct {
	trapped signalSet
	// waiting is set while a program, a subshell or a pipeline runs in the
	// foreground. interrupted is a SIGINT that waits to see what that makes of it.
	waiting, interrupted bool
	// cleansUp is set once the shell has had a trap on EXIT or on a signal.
	cleansUp bool
	// signalled is set once a deadly signal has come. weathered holds those that
	// the shell trapped or ignored, until the root shell has had them too.
	signalled bool
	weathered signalSet
	// shielded is set for a job without job control, which Ctrl-C must not end.
	// As in bash, the programs and subshells inside it have no such shield, and
	// nor has a job that is a function.
	shielded bool
	// endedChildren counts the runs of the CHLD trap that are due.
	endedChildren int
}

// enrol lets a subshell get signals, until its life ends.
func (p *process) enrol(sub *shell) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.subshells[sub] = true; p.root.trapped&witnessed() != 0 {
		p.callWitness()
	}
}

// straggle is how long after one process of a group another may get its signal.
const straggle = 50 * time.Millisecond

// deliver hands out a signal that was sent to this process, and perhaps to its
// whole group.
func (p *process) deliver(s syscall.Signal) {
	watched := p.consultWitness()
	if watched && p.cutsTrapShort(s) {
		time.Sleep(straggle)
		p.consultWitness()
	}
	p.update(func() {
		// Without a witness no shell has a trap that tells the two cases apart.
		if p.standIn == 0 && (!watched || !witnessed().has(s)) {
			for sub := range p.subshells {
				sub.receive(s)
			}
		}
		p.root.receive(s)
		p.owed &^= signalBit(s)
		p.delivered++
	})
}

// cutsTrapShort reports whether s is about to end the process while a subshell
// that traps it has not had it.
func (p *process) cutsTrapShort(s syscall.Signal) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for sub := range p.subshells {
		if sub.trapped.has(s) && !sub.weathered.has(s) {
			return !p.root.trapped.has(s)
		}
	}
	return false
}

// receive acts on a signal as this shell's own process would. It needs the lock.
func (sh *shell) receive(s syscall.Signal) {
	switch {
	case s == unix.SIGCHLD:
		sh.countChild()
	case sh.root:
		sh.receiveAsRoot(s)
	default:
		sh.receiveAsSubshell(s)
	}
}

func (sh *shell) receiveAsSubshell(s syscall.Signal) {
	sh.signalled = sh.signalled || endsShell(s)
	switch {
	case sh.trapped.has(s):
		sh.pending.Or(uint64(signalBit(s)))
		sh.weathered |= signalBit(s)
	case sh.ignored.has(s):
		sh.weathered |= signalBit(s)
	case s == unix.SIGINT && sh.waiting:
		sh.interrupted = true
	case endsShell(s):
		sh.doom.CompareAndSwap(0, int32(s))
	}
}

func (sh *shell) receiveAsRoot(s syscall.Signal) {
	p, weathered := sh.proc, false
	for sub := range p.subshells {
		weathered = weathered || sub.weathered.has(s)
		sub.weathered &^= signalBit(s)
	}
	childDecides := len(p.waited) > 0 || weathered || p.witness != nil && !p.interactive
	switch {
	case p.standIn != 0:
		_ = unix.Kill(p.standIn, s) // it may have just ended
	case sh.trapped.has(s):
		sh.pending.Or(uint64(signalBit(s)))
	case p.ignored.has(s), !endsShell(s), s == unix.SIGPIPE, p.interactive && s == unix.SIGTERM, s == unix.SIGINT && sh.ignoresInterrupts():
	case s == unix.SIGINT && sh.waiting && childDecides:
		sh.interrupted = true
	case weathered && !p.interactive:
		// The subshell that deals with the signal needs the process a while longer.
		sh.doom.CompareAndSwap(0, int32(s))
	case p.cleansUp:
		p.halt.reason.CompareAndSwap(0, int32(s))
		for sub := range p.subshells {
			sub.signalled = true
		}
	default:
		os.Exit(signals.Die(s))
	}
}

func (sh *shell) ignoresInterrupts() bool {
	return sh.ignored.has(unix.SIGINT) || sh.shielded && !sh.stagesSimple()
}

// interruptJob gives the subshells of a job the Ctrl-C that only its programs
// got from the terminal. It needs the lock.
func (p *process) interruptJob(j *job) {
	for sub := range p.subshells {
		if sub.group == j {
			sub.receive(unix.SIGINT)
		}
	}
}

// startWaiting comes before a child runs in the foreground, and afterChild after.
func (sh *shell) startWaiting() {
	sh.proc.mu.Lock()
	sh.waiting = true
	sh.proc.mu.Unlock()
}

// stopWaiting reports whether a SIGINT came meanwhile.
func (sh *shell) stopWaiting() (interrupted bool) {
	sh.proc.mu.Lock()
	defer sh.proc.mu.Unlock()
	interrupted, sh.waiting, sh.interrupted = sh.interrupted, false, false
	return interrupted
}

// catchUp waits until this shell has had the signals that were sent while a
// program ran, so that no further command runs before they take effect.
func (sh *shell) catchUp() {
	p := sh.proc
	p.mu.Lock()
	trapped := p.root.trapped &^ signalBit(unix.SIGCHLD)
	p.mu.Unlock()
	if !sh.root {
		p.consultWitness()
	}
	if trapped != 0 {
		p.settle(syscall.Signal(bits.TrailingZeros64(uint64(trapped)) + 1))
	}
}

// afterChild acts on the signals that came while a child ran. As in bash, SIGINT
// ends the shell only if it ended the child too.
func (sh *shell) afterChild(end ending) {
	s := end.signal
	// Under job control only the job gets the terminal's SIGINT.
	alone := sh.controlsJobs() && s == unix.SIGINT
	if !alone {
		sh.awaitShare(s)
	}
	if sh.root {
		sh.proc.awaitOwed()
	}
	if interrupted := sh.stopWaiting(); interrupted && s == unix.SIGINT || alone && !sh.trapped.has(s) {
		sh.signalSelf(s)
	}
	sh.checkHalt()
}

// awaitShare gives a signal that killed a child a moment to reach this shell too.
func (sh *shell) awaitShare(s syscall.Signal) {
	if s == 0 || s == unix.SIGPIPE {
		return
	}
	p := sh.proc
	p.mu.Lock()
	caught := sh.trapped.has(s) || p.cleansUp && witnessed().has(s) && !sh.ignored.has(s)
	p.mu.Unlock()
	if caught || s == unix.SIGINT && !sh.ignoresInterrupts() {
		p.awaitWithin(straggle, func() bool { return sh.interrupted || sh.stopping() || signalSet(sh.pending.Load()).has(s) })
	}
}

// awaitOwed keeps the root shell from running on after a subshell that has dealt
// with a signal to the group. The wait is bounded, in case only the witness got it.
func (p *process) awaitOwed() {
	p.awaitWithin(10*straggle, func() bool { return p.owed == 0 })
	p.mu.Lock()
	defer p.mu.Unlock()
	p.owed = 0
}

func (sh *shell) signalSelf(s syscall.Signal) { sh.proc.update(func() { sh.receive(s) }) }

// awaitWithin waits until done, which runs under the lock, returns true, or the
// time is up.
func (p *process) awaitWithin(limit time.Duration, done func() bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if done() {
		return
	}
	late := false
	defer time.AfterFunc(limit, func() { p.update(func() { late = true }) }).Stop()
	for !late && !done() {
		p.changed.Wait()
	}
}

// cleanUpPatience bounds the wait for the traps of subshells that, in bash,
// would outlive the shell.
const cleanUpPatience = 10 * time.Second

// awaitCleanUps lets the subshells that a signal has reached finish their traps.
func (p *process) awaitCleanUps() {
	p.awaitWithin(cleanUpPatience, func() bool {
		for sub := range p.subshells {
			if sub.signalled && sub.cleansUp {
				return false
			}
		}
		return true
	})
}

// foregroundEnded counts a child that this shell has waited for.
func (sh *shell) foregroundEnded() {
	if sh.trapped.has(unix.SIGCHLD) && sh.watcher() != nil {
		sh.proc.update(sh.countChild)
	}
}

// countChild raises the CHLD trap once more, where the kernel's signals would
// merge. It needs the lock.
func (sh *shell) countChild() {
	if sh.trapped.has(unix.SIGCHLD) {
		sh.endedChildren++
		sh.pending.Or(uint64(signalBit(unix.SIGCHLD)))
	}
}

// watcher returns the shell that counts the end of a child which starts now.
// The children of the CHLD trap itself do not count.
func (sh *shell) watcher() *shell {
	if sh.trapping[unix.SIGCHLD] {
		return nil
	}
	return sh
}
