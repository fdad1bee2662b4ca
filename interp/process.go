//go:build unix

package interp

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/signals"
	"gsh/interp/internal/files"
)

// process is what all the shells in this process share.
type process struct {
	config      Config
	root        *shell
	started     time.Time
	interactive bool
	// pid and parent are $$ and $PPID, which a job inherits.
	pid, parent int
	// foreign holds environment entries whose names are not the shell's.
	foreign []string
	// stderr is the process's own standard error, in a job.
	stderr *files.File
	// terminal is the descriptor used for job control, or -1.
	terminal int
	// ownGroup is the shell's process group, and firstGroup the one that had
	// the terminal before.
	ownGroup, firstGroup int
	commandCount         int
	// hushed is set while the shell has the terminal's echo switched off.
	hushed bool

	ignoredAtStart signalSet
	incoming       chan os.Signal
	listening      sync.Once
	interrupts     sync.Once
	// alert is set once a signal may have to cut a wait short.
	alert atomic.Bool
	// running counts the goroutines that run subshells.
	running atomic.Int32

	// mu guards what follows, and every task and job. changed tells of any change.
	mu      sync.Mutex
	changed sync.Cond
	halt    *halt
	// ignored holds the signals that the process ignores, for the root shell.
	ignored signalSet
	// delivered counts the signals that have come.
	delivered int
	// subshells holds those that are running. The last ended at lastSubshell, if
	// there was a witness.
	subshells    map[*shell]bool
	lastSubshell time.Time
	witness      *witness
	// owed holds the signals that killed a witness, and have yet to reach the root shell.
	owed signalSet
	// events counts the ends of tasks and the starts and stops of jobs, to order them.
	events int
	// cleansUp is set once any shell has had an EXIT trap.
	cleansUp bool
	// waited holds the programs that shells are waiting for.
	waited map[int]bool
	// standIn is the program that gets this process's signals, after an exec
	// that could not replace it.
	standIn int
	// named holds the subshells that have an id, the last of which is lastID.
	named  map[int]*shell
	lastID int
}

// firstID is above any system's process ids, so that no program can mistake a
// subshell's id for a process.
const firstID = 1 << 22

func newProcess(config Config, root *shell) *process {
	p := &process{
		config: config, root: root, started: time.Now(), pid: root.id, parent: max(1, os.Getppid()),
		terminal: -1, halt: &halt{}, lastID: firstID, waited: map[int]bool{}, subshells: map[*shell]bool{},
	}
	p.changed.L = &p.mu
	p.initSignals()
	return p
}

// update changes shared state, and wakes those who wait on it.
func (p *process) update(change func()) {
	p.mu.Lock()
	change()
	p.mu.Unlock()
	p.changed.Broadcast()
}

// identity returns $BASHPID.
func (sh *shell) identity() int {
	if p := sh.proc; sh.id == 0 {
		p.update(func() {
			if p.named == nil {
				p.named = map[int]*shell{}
			}
			p.lastID++
			sh.id, p.named[p.lastID] = p.lastID, sh
		})
	}
	return sh.id
}

// halt tells the shells that share it to stop. Its reason is a signal or one of
// the constants below.
type halt struct{ reason atomic.Int32 }

const (
	haltRefused = -1 - iota
	haltLimit
)

// stop reports whether this is the first reason to halt.
func (p *process) stop(h *halt, reason int32) (first bool) {
	p.update(func() {
		if first = h.reason.CompareAndSwap(0, reason); first && reason < 0 {
			for pid := range p.waited {
				_ = unix.Kill(pid, unix.SIGTERM) // it may have just ended
			}
		}
	})
	return first
}

// stopping reports whether checkHalt would end the running commands.
func (sh *shell) stopping() bool { return sh.halt.reason.Load() != 0 || sh.doom.Load() != 0 }

func (sh *shell) checkHalt() {
	switch reason := cmp.Or(sh.halt.reason.Load(), sh.doom.Load()); reason {
	case 0:
	case haltRefused:
		panic(jump{kind: haltAll, status: statusRefused})
	case haltLimit:
		panic(jump{kind: haltAll, status: 1})
	default:
		sh.die(syscall.Signal(reason))
	}
}

// resume lets this shell run again after a halt, apart from any subshells that
// are still winding down and may be reading its variables.
func (sh *shell) resume() {
	if sh.halt = (&halt{}); sh.proc.running.Load() > 0 {
		sh.vars = sh.vars.Clone()
	}
	sh.proc.update(func() {
		sh.doom.Store(0)
		if sh.waiting, sh.interrupted = false, false; sh.root {
			sh.proc.halt = sh.halt
		}
	})
}

var errRefused = errors.New("refused")

// refused acts on the guard's refusal. It returns only if the shell goes on.
func (sh *shell) refused(refusal error) error {
	if !sh.startup && !errors.Is(refusal, ErrSkipped) {
		sh.proc.stop(sh.halt, haltRefused)
		sh.checkHalt()
	}
	return errRefused
}

// attend acts on a halt or on signals, between commands.
func (sh *shell) attend() {
	if sh.stopping() || sh.pending.Load() != 0 {
		sh.checkHalt()
		sh.runPendingTraps()
	}
}

// await waits until done, which runs under the process's lock, returns true.
func (sh *shell) await(done func() bool) {
	p := sh.proc
	p.mu.Lock()
	for !done() && !sh.stopping() {
		p.changed.Wait()
	}
	p.mu.Unlock()
	sh.checkHalt()
}

// signallable reports whether a signal may have to cut this shell's waits short.
func (sh *shell) signallable() bool { return sh.proc.alert.Load() || sh.id > firstID }

// block runs work, which blocks, in such a way that a halt is still noticed.
func (sh *shell) block(work func()) {
	if sh.signallable() {
		sh.aside(work)
	} else {
		work()
	}
}

// aside runs work on another goroutine, and waits for it or for a halt.
func (sh *shell) aside(work func()) {
	done := false
	go func() {
		work()
		sh.proc.update(func() { done = true })
	}()
	sh.await(func() bool { return done })
}

// ending is how a program or a subshell ended.
type ending struct {
	status int
	signal syscall.Signal
	core   bool
}

// finish returns the process's exit status, unless it dies by a signal first.
func (p *process) finish(end ending) int {
	p.awaitCleanUps()
	p.dismissWitness()
	if end.signal != 0 {
		return signals.Die(end.signal)
	}
	return end.status & 0xff
}

// task is a program or a subshell that has been started.
type task struct {
	pid  int
	done bool
	ending
	// order is highest for the task that ended last.
	order int
	// parent, if set, is the shell whose CHLD trap the end raises.
	parent *shell
}

// conclude notes a task's end. It needs the lock.
func (p *process) conclude(t *task, end ending) {
	p.events++
	if t.ending, t.done, t.order = end, true, p.events; t.parent != nil {
		t.parent.countChild()
	}
}

// reap waits for a program to end. j is the job that it is part of, or nil.
func (p *process) reap(t *task, j *job) {
	flags := 0
	if j != nil && j.grouped || p.terminal >= 0 {
		flags = unix.WUNTRACED | reportsContinued
	}
	for {
		var status unix.WaitStatus
		_, err := unix.Wait4(t.pid, &status, flags, nil)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err == nil && status.Stopped() && j == nil:
			_ = unix.Kill(t.pid, unix.SIGCONT) // no fg could ever resume it
			continue
		case err == nil && status.Stopped():
			p.update(func() {
				j.stopped, j.reported = status.StopSignal(), false
				p.makeCurrent(j)
			})
			continue
		case err == nil && status.Continued():
			if j != nil {
				p.update(func() { j.stopped = 0 })
			}
			continue
		}
		end := ending{status: status.ExitStatus()}
		if status.Signaled() {
			end = ending{128 + int(status.Signal()), status.Signal(), status.CoreDump()}
		}
		p.update(func() {
			p.conclude(t, end)
			if delete(p.waited, t.pid); j == nil {
				return
			}
			if p.leave(j); j.hasTerminal && end.signal == unix.SIGINT {
				p.interruptJob(j)
			}
		})
		return
	}
}
