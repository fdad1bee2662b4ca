//go:build unix

package interp

import (
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalSet has bit n-1 set for signal n.
type signalSet uint64

func signalBit(s syscall.Signal) signalSet { return 1 << (s - 1) }

func (set signalSet) has(s syscall.Signal) bool { return s > 0 && set&signalBit(s) != 0 }

// deadly lists the signals that end a shell and that Go lets it catch.
var deadly = [...]syscall.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM, unix.SIGVTALRM,
	unix.SIGXCPU, unix.SIGXFSZ, unix.SIGABRT, unix.SIGSYS, unix.SIGTRAP, unix.SIGILL,
}

func (p *process) initSignals() {
	for _, s := range [...]syscall.Signal{unix.SIGHUP, unix.SIGINT} {
		if signal.Ignored(s) {
			p.ignoredAtStart |= signalBit(s)
		}
	}
	p.ignored = p.ignoredAtStart
	// Go would dump its stacks on some of these, and swallow others.
	for _, s := range deadly[3:] {
		if !overrideSignal(s, false) {
			p.catch(s)
		}
	}
	if !overrideSignal(unix.SIGQUIT, true) {
		p.catch(unix.SIGQUIT)
	}
}

// catch has deliver decide what a signal does.
func (p *process) catch(s syscall.Signal) {
	p.listening.Do(func() {
		p.incoming = make(chan os.Signal, 64)
		go func() {
			for s := range p.incoming {
				if done, ok := s.(barrier); ok {
					close(done)
				} else {
					p.deliver(s.(syscall.Signal))
				}
			}
		}()
	})
	restoreSignal(s)
	signal.Notify(p.incoming, s)
}

// catchDeadly lets the shell act before a signal ends it.
func (p *process) catchDeadly() {
	var first bool
	var ignored signalSet
	p.update(func() { first, p.cleansUp, ignored = !p.cleansUp, true, p.ignored })
	for _, s := range deadly {
		if first && !ignored.has(s) {
			p.catch(s)
		}
	}
	p.alert.Store(true)
}

// barrier passes through the queue of signals, to show that it is empty.
type barrier chan struct{}

func (barrier) Signal()        {}
func (barrier) String() string { return "barrier" }

// settle waits until the signals that have arrived are delivered, so that one
// sent by a program is seen as soon as that program has ended.
func (p *process) settle(caught syscall.Signal) {
	// Stop returns only when the runtime has passed on all that it holds.
	probe := make(chan os.Signal, 1)
	signal.Notify(probe, caught)
	signal.Stop(probe)
	done := make(barrier)
	p.incoming <- done
	<-done
}

func endsShell(s syscall.Signal) bool {
	switch s {
	case 0, unix.SIGQUIT, unix.SIGCHLD, unix.SIGCONT, unix.SIGURG, unix.SIGWINCH, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU, unix.SIGSTOP:
		return false
	}
	return true
}

// raise acts on a signal that the shell has brought on itself.
func (sh *shell) raise(s syscall.Signal) {
	if !sh.root {
		sh.proc.consultWitness()
		sh.checkHalt()
	}
	switch action, trapped := sh.traps.m[int(s)]; {
	case action != "":
		sh.pending.Or(uint64(signalBit(s)))
	case !trapped && !sh.ignored.has(s) && endsShell(s) && !sh.interactive:
		sh.die(s)
	}
}

// die abandons the commands because of a signal. Unless the shell will prompt
// again, its EXIT trap runs here, among the locals and redirections of the moment.
func (sh *shell) die(s syscall.Signal) {
	if !sh.interactive {
		if sh.resume(); s == unix.SIGKILL {
			sh.traps.clear()
		}
		sh.runExitTrap(sh.status)
	}
	panic(jump{kind: haltAll, status: 128 + int(s), signal: s})
}

// signalName returns a signal's name without SIG, or "".
func signalName(number int) string {
	const first, last = 34, 64
	switch {
	case runtime.GOOS != "linux" || number < first || number > last:
		return strings.TrimPrefix(unix.SignalName(syscall.Signal(number)), "SIG")
	case number < (first+last)/2+1:
		return strings.TrimSuffix("RTMIN+"+strconv.Itoa(number-first), "+0")
	}
	return strings.TrimSuffix("RTMAX-"+strconv.Itoa(last-number), "-0")
}

// parseSignal reads a signal's number or name, or that of another trap.
func parseSignal(text string) (number int, ok bool) {
	if n, ok := parseInteger(text); ok {
		return int(n), n >= 0 && n <= lastSignal
	}
	text = strings.ToUpper(text)
	for number := range trapCount {
		if name := trapName(number); name == text || name == "SIG"+text {
			return number, true
		}
	}
	return 0, false
}

func (sh *shell) listSignals() int {
	var out []byte
	count := 0
	for number := 1; number <= lastSignal; number++ {
		if name := signalName(number); name != "" {
			count++
			out = append(fmt.Appendf(out, "%2d) SIG%s", number, name), "\n\t\t\t\t"[count%5])
		}
	}
	if count%5 != 0 {
		out = append(out, '\n')
	}
	return sh.write(out)
}
