//go:build unix

package interp

import (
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
	// trapped and ignored are the root shell's signals with a trap and without effect.
	trapped, ignored signalSet
	// cleansUp is set once any shell has had an EXIT trap.
	cleansUp bool
	// waited holds the programs that shells are waiting for.
	waited map[int]bool
	// interrupted is a SIGINT that waits to see what the program makes of it.
	interrupted bool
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
		terminal: -1, halt: &halt{}, lastID: firstID, waited: map[int]bool{},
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

func (sh *shell) checkHalt() {
	switch reason := int(sh.halt.reason.Load()); reason {
	case 0:
	case haltRefused:
		panic(jump{kind: haltAll, status: statusRefused})
	case haltLimit:
		panic(jump{kind: haltAll, status: 1})
	default:
		panic(jump{kind: haltAll, status: 128 + reason, signal: syscall.Signal(reason)})
	}
}

// resume lets this shell run again after a halt, apart from any subshells that
// are still winding down and may be reading its variables.
func (sh *shell) resume() {
	if sh.halt = (&halt{}); sh.proc.running.Load() > 0 {
		sh.vars = sh.vars.Clone()
	}
	if sh.root {
		sh.proc.update(func() { sh.proc.halt = sh.halt })
	}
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
	if sh.halt.reason.Load() != 0 || sh.pending.Load() != 0 {
		sh.checkHalt()
		sh.runPendingTraps()
	}
}

// await waits until done, which runs under the process's lock, returns true. It
// returns false if it is interruptible and a trap is due.
func (sh *shell) await(interruptible bool, done func() bool) (finished bool) {
	p := sh.proc
	p.mu.Lock()
	for finished = done(); !finished && sh.halt.reason.Load() == 0 && (!interruptible || sh.pending.Load() == 0); finished = done() {
		p.changed.Wait()
	}
	p.mu.Unlock()
	sh.checkHalt()
	return finished
}

// block runs work, which blocks, in such a way that a halt is still noticed.
func (sh *shell) block(work func()) {
	if !sh.proc.alert.Load() {
		work()
		return
	}
	done := false
	go func() {
		work()
		sh.proc.update(func() { done = true })
	}()
	sh.await(false, func() bool { return done })
}

// ending is how a program or a subshell ended.
type ending struct {
	status int
	signal syscall.Signal
	core   bool
}

// finish returns the process's exit status, unless it dies by a signal first.
func (p *process) finish(end ending) int {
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
}

// reap waits for a program to end. j is the job that it is part of, or nil.
func (p *process) reap(t *task, j *job) {
	flags := 0
	if j != nil && j.grouped || p.terminal >= 0 {
		flags = unix.WUNTRACED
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
			p.update(func() { j.stopped, j.reported = status.StopSignal(), false })
			continue
		}
		end := ending{status: status.ExitStatus()}
		if status.Signaled() {
			end = ending{128 + int(status.Signal()), status.Signal(), status.CoreDump()}
		}
		p.update(func() {
			t.ending, t.done = end, true
			if delete(p.waited, t.pid); j != nil {
				p.leave(j)
			}
		})
		p.childEnded()
		return
	}
}
