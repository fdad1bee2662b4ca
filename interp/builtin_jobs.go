//go:build unix

package interp

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func builtinJobs(sh *shell, f flagSet, specs []string) (status int) {
	chosen := slices.Clone(sh.jobs)
	if len(specs) > 0 {
		chosen, status = sh.findJobs(specs)
	}
	var out strings.Builder
	var over []*job
	for _, j := range chosen {
		var done, stopped, reported bool
		var leader int
		sh.proc.update(func() { done, stopped, reported, leader = allDone(j.tasks), j.stopped != 0, j.reported, j.leader() })
		switch {
		case f.has('r') && (done || stopped), f.has('s') && !stopped, f.has('n') && reported && !done:
		case f.has('p'):
			out.WriteString(strconv.Itoa(leader) + "\n")
		default:
			if out.WriteString(sh.describeJob(j, f.has('l'))); done {
				over = append(over, j)
			}
		}
	}
	for _, j := range over {
		sh.removeJob(j)
	}
	return max(status, sh.print(out.String()))
}

// findJobs takes job specifications and pids.
func (sh *shell) findJobs(specs []string) (found []*job, status int) {
	for _, spec := range specs {
		pid, _ := parseInteger(spec)
		j, _ := sh.jobOf(int(pid))
		if j == nil {
			j = sh.findJob(spec)
		}
		if j == nil {
			status = 1
		} else {
			found = append(found, j)
		}
	}
	return found, status
}

// jobOf finds one of this shell's processes. It may be in no job.
func (sh *shell) jobOf(pid int) (*job, *task) {
	sh.proc.mu.Lock()
	defer sh.proc.mu.Unlock()
	for _, j := range slices.Backward(sh.jobs) {
		for _, t := range j.tasks {
			if t.pid == pid && pid != 0 && j.owner == sh {
				return j, t
			}
		}
	}
	return nil, sh.reaped.m[pid]
}

func builtinDisown(sh *shell, f flagSet, specs []string) (status int) {
	chosen := slices.Clone(sh.jobs)
	if len(specs) == 0 && !f.has('a') && !f.has('r') {
		specs = []string{""}
	}
	if len(specs) > 0 {
		chosen, status = sh.findJobs(specs)
	}
	for _, j := range chosen {
		switch {
		case len(specs) == 0 && f.has('r') && !sh.isRunning(j):
		case f.has('h'):
			sh.proc.update(func() { j.keepOnExit = true })
		default:
			sh.jobs = slices.DeleteFunc(sh.jobs, func(other *job) bool { return other == j })
		}
	}
	return status
}

func builtinFg(sh *shell, _ flagSet, args []string) int {
	j := sh.jobToResume(args)
	if j == nil {
		return 1
	}
	sh.print(j.command.String() + "\n")
	p := sh.proc
	if !sh.controlsJobs() {
		_ = p.signalJob(j, unix.SIGCONT) // it may have just ended
		return sh.waitFor(j, j.last())
	}
	own := j.settings
	if j.settings = p.modes(); own != nil {
		setModes(p.terminal, own)
	}
	p.update(func() {
		j.hasTerminal = true
		p.giveTerminal(j.pgid)
	})
	_ = p.signalJob(j, unix.SIGCONT) // it may have just ended
	return sh.foreground(j)
}

func builtinBg(sh *shell, _ flagSet, args []string) (status int) {
	for i := range max(1, len(args)) {
		j := sh.jobToResume(args[i:])
		if j == nil {
			status = 1
			continue
		}
		if sh.isRunning(j) {
			sh.fail("job %d already in background", j.number)
			continue
		}
		_ = sh.proc.signalJob(j, unix.SIGCONT) // it may have just ended
		sh.print(fmt.Sprintf("[%d]%c %s &\n", j.number, sh.marker(j), j.command))
	}
	return status
}

func (sh *shell) jobToResume(args []string) *job {
	if !sh.options[optMonitor] || sh.subshells != sh.monitorLevel {
		sh.fail("no job control")
		return nil
	}
	j := sh.findJob(append(args, "")[0])
	if j != nil && !j.grouped {
		sh.fail("job %d started without job control", j.number)
		return nil
	}
	return j
}

func builtinSuspend(sh *shell, f flagSet, _ []string) int {
	switch {
	case !sh.controlsJobs():
		return sh.fail("cannot suspend: no job control")
	case sh.options[optLoginShell] && !f.has('f'):
		return sh.fail("cannot suspend a login shell")
	}
	return statusOf(unix.Kill(0, unix.SIGSTOP) == nil)
}

func builtinWait(sh *shell, f flagSet, ids []string) (status int) {
	variable, reports := f.value('p')
	if reports && !isReference(variable) {
		return sh.fail("`%s': not a valid identifier", variable)
	}
	sh.unsetVariable(variable)
	var last *task
	switch {
	case f.has('n'):
		last, status = sh.waitForAny(ids)
	case len(ids) == 0:
		return sh.waitForAll()
	}
	for i := 0; i < len(ids) && !f.has('n') && sh.interruptions() == 0; i++ {
		var j *job
		if j, last, status = sh.waitable(ids[i]); last == nil {
			continue
		}
		if f.has('f') && !sh.awaitJobs(func() bool { return last.done }) {
			return sh.interruptedStatus()
		}
		status = sh.waitFor(j, last)
	}
	if reports && last != nil && sh.interruptions() == 0 {
		sh.setReference(variable, strconv.Itoa(last.pid))
	}
	return status
}

// waitable returns what an argument of wait names, or the status of the error.
func (sh *shell) waitable(id string) (j *job, t *task, status int) {
	if strings.HasPrefix(id, "%") {
		if j = sh.findJob(id); j == nil || j.owner != sh {
			return nil, nil, 127
		}
		return j, j.last(), 0
	}
	pid, ok := parseInteger(id)
	if !ok || pid < 0 {
		return nil, nil, sh.fail("`%s': not a pid or valid job spec", id)
	}
	if j, t = sh.jobOf(int(pid)); t == nil {
		sh.fail("pid %d is not a child of this shell", pid)
		return nil, nil, 127
	}
	return j, t, 0
}

// interruptions returns the signals whose traps are due and cut a wait short.
// The CHLD trap runs while the wait goes on.
func (sh *shell) interruptions() uint64 {
	pending := sh.pending.Load()
	for number := 1; sh.inTrap && number <= lastSignal; number++ {
		if sh.trapping[number] {
			pending &^= uint64(signalBit(syscall.Signal(number)))
		}
	}
	if sh.options[optPosix] {
		return pending
	}
	return pending &^ uint64(signalBit(unix.SIGCHLD))
}

// interruptedStatus is that of a wait that a trapped signal has cut short.
func (sh *shell) interruptedStatus() int { return 129 + bits.TrailingZeros64(sh.interruptions()) }

// awaitJobs is await for the wait builtin. It returns false if a trap cuts it short.
func (sh *shell) awaitJobs(done func() bool) (finished bool) {
	childTrapDue := func() bool {
		return signalSet(sh.pending.Load()).has(unix.SIGCHLD) && !sh.trapping[unix.SIGCHLD]
	}
	for {
		sh.await(func() bool {
			finished = done()
			return finished || sh.interruptions() != 0 || childTrapDue()
		})
		if finished || sh.interruptions() != 0 {
			return finished
		}
		sh.runChildTraps()
		sh.builtin = "wait"
	}
}

// waitFor waits for a process, and for the rest of its job if it has one.
func (sh *shell) waitFor(j *job, t *task) int {
	var stopped syscall.Signal
	finished := sh.awaitJobs(func() bool {
		if j == nil {
			return t.done
		}
		stopped = j.stopped
		return stopped != 0 || allDone(j.tasks)
	})
	if finished && stopped == 0 && t.signal != 0 {
		// What killed the job may be on its way to this shell too.
		sh.catchUp()
		sh.checkHalt()
	}
	switch {
	case !finished:
		return sh.interruptedStatus()
	case stopped != 0:
		return 128 + int(stopped)
	case j == nil:
		return t.status
	}
	if sh.interactive {
		sh.printError(sh.describeJob(j, false))
	} else if t.signal != unix.SIGTERM {
		sh.reportDeath(t, j.command)
	}
	if sh.removeJob(j); t == j.last() {
		return sh.pipelineStatus(j.tasks)
	}
	return t.status
}

func (sh *shell) ownJobs() []*job {
	return slices.DeleteFunc(slices.Clone(sh.jobs), func(j *job) bool { return j.owner != sh })
}

func (sh *shell) waitForAll() int {
	for _, j := range sh.ownJobs() {
		if sh.waitFor(j, j.last()); sh.interruptions() != 0 {
			return sh.interruptedStatus()
		}
	}
	if _, t := sh.jobOf(sh.lastJob); t != nil {
		if sh.waitFor(nil, t); sh.interruptions() != 0 {
			return sh.interruptedStatus()
		}
	}
	return 0
}

func (sh *shell) waitForAny(ids []string) (*task, int) {
	candidates := sh.ownJobs()
	if len(ids) > 0 {
		candidates = nil
	}
	for _, id := range ids {
		if j, _, _ := sh.waitable(id); j != nil {
			candidates = append(candidates, j)
		}
	}
	if len(candidates) == 0 {
		return nil, 127
	}
	at := -1
	if !sh.awaitJobs(func() bool {
		at = slices.IndexFunc(candidates, func(j *job) bool { return allDone(j.tasks) })
		return at >= 0
	}) {
		return nil, sh.interruptedStatus()
	}
	j := candidates[at]
	return j.last(), sh.waitFor(j, j.last())
}
