//go:build unix

package interp

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/interp/internal/files"
)

// witness is a process that stands in for the subshells that are not processes.
//
// A signal to the whole process group, such as Ctrl-C, reaches bash's subshells,
// and `kill $$` does not. The shell cannot tell which of the two it got. The
// witness can: it is in the same group, does nothing, and dies of what the
// subshells would have got. It runs only while some trap makes that matter.
type witness struct {
	pid int
	// It echoes each byte of questions on answers. spare is the other end of
	// questions, which keeps a write from raising SIGPIPE.
	questions, spare, answers *files.File
	asking                    sync.Mutex
	// The process's lock guards these. gone is set once its death is dealt with.
	dismissed, gone bool
}

// witnessed returns the signals that a witness dies of.
func witnessed() signalSet {
	set := signalBit(unix.SIGQUIT)
	for _, s := range deadly {
		set |= signalBit(s)
	}
	return set
}

// runWitness is the helper that callWitness starts. It ends with the shell.
func runWitness() int {
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) // lowering a limit cannot fail
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		if witnessed().has(s) {
			dieOf(s)
		}
	}
	for question := make([]byte, 1); ; {
		if n, _ := os.Stdin.Read(question); n == 0 {
			return 0
		}
		_, _ = os.Stdout.Write(question) // the next read finds that the shell is gone
	}
}

// callWitness starts a witness unless there is one. It needs the lock. If none
// can start, every signal counts as sent to the group.
func (p *process) callWitness() {
	if p.witness != nil || p.config.Helper == nil {
		return
	}
	spare, questions, err := files.NewPipe()
	if err != nil {
		return
	}
	answers, output, err := files.NewPipe()
	w := &witness{questions: questions, spare: spare, answers: answers}
	if err == nil {
		in, _ := spare.FD() // pipes have one
		out, _ := output.FD()
		helper := p.config.Helper(helpWitness)
		layout := []uintptr{uintptr(in), uintptr(out), files.Closed}
		w.pid, err = syscall.ForkExec(helper.Path, helper.Args, &syscall.ProcAttr{Dir: "/", Env: p.config.Env, Files: layout})
		output.Release()
	}
	if err != nil {
		w.release()
		return
	}
	p.witness = w
	go p.hear(w)
}

func (w *witness) release() {
	w.questions.Release()
	w.spare.Release()
	w.answers.Release()
}

// hear waits for a witness to die, and gives the subshells the signal that killed it.
func (p *process) hear(w *witness) {
	var status unix.WaitStatus
	for {
		if _, err := unix.Wait4(w.pid, &status, 0, nil); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	p.update(func() {
		if p.witness = nil; status.Signaled() && !w.dismissed {
			if s := status.Signal(); endsShell(s) && witnessed().has(s) && !p.ignored.has(s) {
				p.owed |= signalBit(s)
			}
			for sub := range p.subshells {
				sub.receive(status.Signal())
			}
			if len(p.subshells) > 0 {
				p.callWitness()
			}
		}
		w.gone = true
	})
	w.asking.Lock()
	defer w.asking.Unlock()
	w.release()
	w.questions, w.answers = nil, nil
}

// consultWitness returns once the subshells have had any signal that the group
// was sent before the call. It reports whether there was a witness.
func (p *process) consultWitness() bool {
	p.mu.Lock()
	w := p.witness
	p.mu.Unlock()
	if w == nil {
		return false
	}
	// Once the kernel has a deadly signal for a process, that cannot answer.
	w.asking.Lock()
	answered, echo := 0, []byte{0}
	if w.questions.Write(echo) == nil {
		answered, _ = w.answers.Read(echo)
	}
	if w.asking.Unlock(); answered == 0 {
		p.awaitWithin(time.Second, func() bool { return w.gone })
	}
	return true
}

// dismissWitness ends the witness, so that it is not taken for a job that the
// script left behind.
func (p *process) dismissWitness() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.witness != nil {
		if w := p.witness; !w.dismissed {
			w.dismissed = true
			_ = unix.Kill(w.pid, unix.SIGKILL) // it may have just died
		}
		p.changed.Wait()
	}
}

// restWitness dismisses a witness that has stood in for nobody for a while, so
// that a script which counts its children does not find it.
func (p *process) restWitness(idle time.Duration) {
	p.mu.Lock()
	unneeded := p.witness != nil && len(p.subshells) == 0 && time.Since(p.lastSubshell) >= idle
	p.mu.Unlock()
	if unneeded {
		p.dismissWitness()
	}
}
