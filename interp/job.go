//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"maps"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/sys/term"
	"gsh/interp/internal/tree"
)

// job is a pipeline in the background, or any command under job control.
type job struct {
	number  int
	command *tree.Stmt
	owner   *shell
	tasks   []*task
	// grouped is set if the job has a process group, pgid, of its own.
	grouped    bool
	keepOnExit bool

	// The process's lock guards the rest.
	// order is highest for the job that was last started or stopped.
	order       int
	pgid        int
	live        int
	hasTerminal bool
	stopped     syscall.Signal
	reported    bool
	settings    *term.Modes
}

func (sh *shell) controlsJobs() bool {
	return sh.root && sh.proc.terminal >= 0 && sh.options[optMonitor]
}

func (sh *shell) newForeground(s *tree.Stmt) *job {
	sh.unhush()
	return &job{command: s, owner: sh, grouped: true, hasTerminal: true, settings: sh.proc.modes()}
}

// modes returns the terminal's settings, or nil if there is no terminal.
func (p *process) modes() *term.Modes {
	if modes, err := term.GetModes(p.terminal); err == nil {
		return modes
	}
	return nil
}

func setModes(fd int, modes *term.Modes) {
	_ = term.SetModes(fd, modes) // fails only after a hang-up
}

// leave notes, under the lock, that one of a job's programs has ended. The
// terminal comes back in between programs, for the builtins of a subshell.
func (p *process) leave(j *job) {
	if j.live--; j.live == 0 && j.grouped {
		if j.pgid, j.stopped = 0, 0; j.hasTerminal {
			p.giveTerminal(p.ownGroup)
		}
	}
}

// giveTerminal needs the lock, which keeps a job from starting with SIGTTOU ignored.
func (p *process) giveTerminal(group int) {
	if p.terminal < 0 || group == 0 {
		return
	}
	signal.Ignore(unix.SIGTTOU)
	_ = unix.IoctlSetPointerInt(p.terminal, unix.TIOCSPGRP, group) // the group may be gone
	p.catch(unix.SIGTTOU)
}

func (p *process) takeTerminal() { p.update(func() { p.giveTerminal(p.ownGroup) }) }

// returnTerminal leaves the terminal to whoever had it before the shell.
func (p *process) returnTerminal() {
	if p.terminal >= 0 && p.firstGroup != p.ownGroup && p.firstGroup != 0 {
		p.update(func() { p.giveTerminal(p.firstGroup) })
		_ = unix.Setpgid(0, p.firstGroup) // the group may be gone
	}
}

// foreground waits for a job that has the terminal to end or to stop.
func (sh *shell) foreground(j *job) int {
	p, settings := sh.proc, j.settings
	var stopped syscall.Signal
	sh.startWaiting()
	func() {
		defer p.update(func() {
			j.hasTerminal = false
			p.giveTerminal(p.ownGroup)
		})
		sh.await(func() bool {
			stopped = j.stopped
			return stopped != 0 || allDone(j.tasks)
		})
	}()
	last := j.last()
	if stopped != 0 {
		j.settings = p.modes()
	}
	if settings != nil && (stopped != 0 || last.signal != 0) {
		setModes(p.terminal, settings)
	}
	if stopped != 0 {
		sh.stopWaiting()
		sh.addJob(j)
		sh.printError("\n")
		return 128 + int(stopped)
	}
	if sh.removeJob(j); sh.startup && p.commandCount == 0 {
		sh.hush()
	}
	sh.catchUp()
	interrupted := slices.IndexFunc(j.tasks, func(t *task) bool { return t.signal == unix.SIGINT })
	if interrupted >= 0 {
		sh.afterChild(j.tasks[interrupted].ending)
	} else {
		sh.afterChild(ending{})
	}
	sh.reportDeath(last, j.command)
	return sh.pipelineStatus(j.tasks)
}

// maxFinished is how many finished jobs a script's shell lists.
const maxFinished = 1024

// addJob lists a job, and makes it the current one.
func (sh *shell) addJob(j *job) {
	sh.jobs = slices.DeleteFunc(sh.jobs, func(other *job) bool { return other.owner != sh })
	if len(sh.jobs) >= 2*maxFinished {
		for _, old := range slices.Clone(sh.jobs[:maxFinished]) {
			if sh.finished(old) {
				sh.removeJob(old)
			}
		}
	}
	number := 1
	if len(sh.jobs) > 0 {
		number = sh.jobs[len(sh.jobs)-1].number + 1
	}
	sh.proc.update(func() { sh.proc.makeCurrent(j) })
	if !slices.Contains(sh.jobs, j) {
		j.number, sh.jobs = number, append(sh.jobs, j)
	}
}

// makeCurrent needs the lock.
func (p *process) makeCurrent(j *job) {
	p.events++
	j.order = p.events
}

func (sh *shell) removeJob(j *job) {
	defer sh.closeCoprocesses()
	if at := slices.Index(sh.jobs, j); at >= 0 {
		sh.jobs = slices.Delete(sh.jobs, at, at+1)
		for _, t := range j.tasks {
			sh.keep(t)
		}
	}
}

// keep lets wait find a task that is in no job.
func (sh *shell) keep(t *task) {
	sh.proc.update(func() {
		if len(sh.reaped.m) >= 32*maxFinished {
			maps.DeleteFunc(sh.reaped.own(), func(_ int, old *task) bool { return old.done })
		}
		sh.reaped.set(t.pid, t)
	})
}

func (sh *shell) finished(j *job) (done bool) {
	sh.proc.update(func() { done = allDone(j.tasks) })
	return done
}

func (sh *shell) isRunning(j *job) (running bool) {
	sh.proc.update(func() { running = j.stopped == 0 && !allDone(j.tasks) })
	return running
}

// ranked returns the current job, then the previous one, and so on.
func (sh *shell) ranked() []*job {
	sh.proc.mu.Lock()
	defer sh.proc.mu.Unlock()
	return slices.SortedFunc(slices.Values(sh.jobs), func(a, b *job) int {
		return cmp.Or(statusOf(a.stopped != 0)-statusOf(b.stopped != 0), b.order-a.order)
	})
}

// findJob reads %1, %+, %name and the like. It reports a failure.
func (sh *shell) findJob(spec string) *job {
	text := strings.TrimPrefix(spec, "%")
	var found []*job
	number, isNumber := parseInteger(text)
	switch ranked := sh.ranked(); {
	case len(ranked) == 0:
	case text == "" || text == "%" || text == "+":
		return ranked[0]
	case text == "-":
		return ranked[min(1, len(ranked)-1)]
	default:
		found = slices.DeleteFunc(ranked, func(j *job) bool {
			if isNumber {
				return int64(j.number) != number
			}
			part, anywhere := strings.CutPrefix(text, "?")
			at := strings.Index(j.command.String(), part)
			return at < 0 || at > 0 && !anywhere
		})
	}
	switch len(found) {
	case 1:
		return found[0]
	case 0:
		sh.fail("%s: no such job", cmp.Or(spec, "current"))
	default:
		sh.fail("%s: ambiguous job spec", text)
	}
	return nil
}

func (sh *shell) marker(j *job) byte {
	if at := slices.Index(sh.ranked(), j); at == 0 || at == 1 {
		return "+-"[at]
	}
	return ' '
}

// describeJob returns a line of jobs' output, and counts the job as reported.
func (sh *shell) describeJob(j *job, long bool) string {
	state, suffix, pid := "Running", " &", " "
	sh.proc.update(func() {
		if j.reported = j.reported || j.owner == sh; allDone(j.tasks) {
			state, suffix = j.last().describe(), ""
		} else if j.stopped != 0 {
			state, suffix = "Stopped", ""
		}
		if long {
			pid = fmt.Sprintf("%5d ", j.leader())
		}
	})
	return fmt.Sprintf("[%d]%c %s%-24s%s%s\n", j.number, sh.marker(j), pid, state, j.command, suffix)
}

func (j *job) last() *task { return j.tasks[len(j.tasks)-1] }

func (j *job) leader() int { return cmp.Or(j.tasks[0].pid, j.pgid) }

// reportJobs tells an interactive user of the jobs that have ended or stopped.
func (sh *shell) reportJobs() {
	for _, j := range slices.Clone(sh.jobs) {
		var done, news bool
		sh.proc.update(func() { done, news = allDone(j.tasks), j.stopped != 0 && !j.reported })
		if done || news {
			sh.printError(sh.describeJob(j, false))
		}
		if done {
			sh.removeJob(j)
		}
	}
}

func (p *process) signalJob(j *job, s syscall.Signal) (err error) {
	p.update(func() {
		if j.pgid != 0 {
			if err = unix.Kill(-j.pgid, s); j.stopped != 0 && (s == unix.SIGTERM || s == unix.SIGHUP) {
				err = unix.Kill(-j.pgid, unix.SIGCONT)
			}
			if s == unix.SIGCONT || s == unix.SIGTERM || s == unix.SIGHUP || s == unix.SIGKILL {
				j.stopped = 0
			}
			return
		}
		for _, t := range j.tasks {
			if !t.done && t.pid > 0 {
				err = unix.Kill(t.pid, s)
			}
		}
	})
	return err
}
