//go:build unix

package interp

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
	"mvdan.cc/sh/v3/syntax"

	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// live runs work as a subshell's whole life.
func (sh *shell) live(work func()) ending {
	end, p := sh.complete(work), sh.proc
	sh.files.Close()
	p.update(func() {
		if delete(p.subshells, sh); p.witness != nil {
			p.lastSubshell = time.Now()
		}
		if sh.handed == nil {
			delete(p.named, sh.id)
		}
	})
	return end
}

// inForeground runs a subshell on this goroutine. join comes next.
func (sh *shell) inForeground(sub *shell, work func()) ending {
	sh.proc.enrol(sub)
	sh.startWaiting()
	return sub.live(work)
}

// join returns how a subshell ended, after waiting for the program that it may
// have left to finish for it. s is the command to name if a signal killed it.
func (sh *shell) join(sub *shell, end ending, s *tree.Stmt) ending {
	if sub.handed != nil {
		defer sub.dropName()
		return sh.wait(sub.handed, s)
	}
	end.status &= 0xff
	if sh.foregroundEnded(); sub.cleansUp || end.signal != 0 {
		sh.catchUp()
	}
	sh.afterChild(end)
	if end.signal != 0 {
		sh.reportDeath(&task{pid: sub.id, ending: end}, s)
	}
	return end
}

func (sh *shell) dropName() {
	if sh.id != 0 {
		sh.proc.update(func() { delete(sh.proc.named, sh.id) })
	}
}

// start runs a subshell on a goroutine of its own.
func (sh *shell) start(sub *shell, work func()) *task {
	p, t := sh.proc, &task{parent: sh.watcher()}
	if p.running.Load() >= maxRunning {
		sub.files.Close()
		sh.overLimit("more than %d subshells at once", maxRunning)
	}
	p.running.Add(1)
	p.enrol(sub)
	go func() {
		end, pid := sub.live(work), sub.id
		if sub.handed != nil {
			p.reap(sub.handed, sub.group)
			end, pid = sub.handed.ending, sub.handed.pid
			sub.dropName()
		}
		end.status &= 0xff
		p.running.Add(-1)
		p.update(func() {
			t.pid = cmp.Or(t.pid, pid)
			p.conclude(t, end)
		})
	}()
	return t
}

func (sh *shell) parenthesized(s *tree.Stmt, c *tree.Subshell, last bool) int {
	body := func(sub *shell) {
		mark := len(sub.displaced)
		ok := sub.redirect(s.Redirects)
		if sub.settle(mark); !ok {
			sub.exit(1)
		}
		if len(c.Body) == 1 {
			sub.solitary = c.Body[0].IsSimple()
		}
		sub.list(c.Body, true)
	}
	if !sh.inTrap {
		sh.current = s
	}
	switch {
	case last && sh.subshells > 0 && (sh.staged == s || sh.disposable()):
		// This keeps a background job's subshell in the process that $! names.
		if sh.loops, sh.jobs = 0, nil; sh.staged != s {
			sh.nesting++
		}
		body(sh)
		return sh.status
	case sh.controlsJobs():
		j, sub := sh.newForeground(s), sh.subshell(independent)
		sub.group, sub.loops, sub.jobs = j, 0, nil
		j.tasks = []*task{sh.start(sub, func() { body(sub) })}
		return sh.foreground(j)
	}
	sub := sh.subshell(inTurn)
	sub.loops, sub.jobs = 0, nil
	return sh.join(sub, sh.inForeground(sub, func() { body(sub) }), s).status
}

// connect returns the pipe to the next stage, or nothing after the last.
func (sh *shell) connect(needed bool) (reader, writer *files.File) {
	if !needed {
		return nil, nil
	}
	reader, writer, err := files.NewPipe()
	if err != nil {
		sh.overLimit("pipe error: %s", describe(err))
	}
	return reader, writer
}

// attach gives a pipeline's stage its ends, either of which may be nil.
func (sh *shell) attach(reader, writer *files.File) {
	if reader != nil {
		sh.files.Set(0, reader)
	}
	if writer != nil {
		sh.files.Set(1, writer)
	}
}

func (sh *shell) pipeline(s *tree.Stmt, c *tree.Pipeline) {
	stages, overlap, j := c.Stages, whileWaited, sh.group
	inShell := sh.options[optLastpipe] && !sh.options[optMonitor]
	if inShell {
		stages, overlap = stages[:len(stages)-1], independent
	} else if sh.controlsJobs() {
		overlap, j = independent, sh.newForeground(s)
	}
	// Traps may change variables, so they all run before any stage does.
	for _, stage := range stages {
		if stage.IsSimple() {
			sh.line = stage.Line
			sh.announce(stage)
		}
	}
	var tasks []*task
	var input *files.File
	defer func() { input.Release() }()
	for i, stage := range stages {
		sub := sh.subshell(overlap)
		reader, writer := sh.connect(i < len(c.Stages)-1)
		sub.attach(input, writer)
		input, sub.group, sub.staged = reader, j, stage
		if stage.IsSimple() {
			sub.nesting--
		}
		tasks = append(tasks, sh.start(sub, func() { sub.stmt(stage, true) }))
	}
	if inShell {
		func() {
			defer sh.restore(len(sh.displaced))
			sh.replace(0, input)
			input = nil
			sh.stmt(c.Stages[len(stages)], false)
		}()
		tasks = append(tasks, &task{done: true, ending: ending{status: sh.status}})
	}
	if j != sh.group {
		j.tasks = tasks
		if status := sh.foreground(j); slices.Contains(sh.jobs, j) {
			sh.setStatus(status)
			return
		}
	} else {
		sh.startWaiting()
		sh.await(func() bool { return allDone(tasks) })
		sh.catchUp()
		sh.afterChild(decisive(tasks))
		sh.reportDeath(tasks[len(tasks)-1], s)
	}
	sh.status, sh.pipeStatus = sh.pipelineStatus(tasks), make([]int, len(tasks))
	for i, t := range tasks {
		sh.pipeStatus[i] = t.status
	}
}

// decisive returns the ending by which a pipeline counts as killed or not: that
// of the stage that ended last, unless it only ran out of readers.
func decisive(stages []*task) ending {
	last := slices.MaxFunc(stages, func(a, b *task) int { return a.order - b.order })
	at := slices.IndexFunc(stages, func(t *task) bool { return t.signal != 0 && t.signal != unix.SIGPIPE })
	if at >= 0 && last.signal == unix.SIGPIPE {
		return stages[at].ending
	}
	return last.ending
}

func allDone(tasks []*task) bool {
	return !slices.ContainsFunc(tasks, func(t *task) bool { return !t.done })
}

func (sh *shell) pipelineStatus(tasks []*task) (status int) {
	for _, t := range tasks {
		if t.status != 0 || !sh.options[optPipefail] {
			status = t.status
		}
	}
	return status
}

// commandsOf parses a substitution, or reports why it cannot.
func (sh *shell) commandsOf(s *tree.Substitution) (tree.List, bool) {
	list, err := s.Body(func(source string) (tree.List, error) { return parseAll(source, sh.line, sh.aliasLookup()) })
	if err != nil {
		origin := sh.origin
		sh.origin = "command substitution"
		sh.syntaxError(err)
		sh.origin = origin
	}
	return list, err == nil
}

// substitute returns the output of $(...).
func (sh *shell) substitute(s *tree.Substitution) string {
	list, ok := sh.commandsOf(s)
	if !ok || len(list) == 0 {
		sh.substituted = sh.substituted || !ok
		return ""
	}
	capture, file := files.NewCapture(maxText)
	sub := sh.subshell(inTurn)
	sub.files.Set(1, file)
	sub.output, sub.options[optVerbose] = capture, false
	sub.options[optErrexit] = sh.options[optErrexit] && sh.options[optInheritErrexit]
	sub.traceLevel++
	sub.inText = sub.here()
	end := sh.inForeground(sub, func() {
		if !sub.copyFile(list) {
			sub.list(list, true)
		}
	})
	sh.checkHalt()
	var data []byte
	var err error
	if capture.Blocks() {
		sh.block(func() { data, err = capture.Finish() })
	} else {
		data, err = capture.Finish()
	}
	// Unlike any other child, a substitution cannot take a SIGINT for its parent.
	interrupted := sh.stopWaiting()
	if end = sh.join(sub, end, nil); interrupted || end.signal == unix.SIGINT {
		sh.signalSelf(unix.SIGINT)
		sh.checkHalt()
	}
	sh.status, sh.substituted = end.status, true
	if errors.Is(err, files.ErrTooLarge) {
		sh.overLimit("command substitution: more than 128 MB of output")
	}
	if bytes.IndexByte(data, 0) >= 0 {
		sh.warn("warning: command substitution: ignored null byte in input")
		data = bytes.ReplaceAll(data, []byte{0}, nil)
	}
	return string(bytes.TrimRight(data, "\n"))
}

// copyFile runs list if it is that of $(<file).
func (sh *shell) copyFile(list tree.List) bool {
	s := list[0]
	c, ok := s.Command.(*tree.Simple)
	if !ok || len(list) > 1 || len(c.Words)+len(c.Assigns) > 0 || len(s.Redirects) != 1 || s.Redirects[0].Operator != syntax.RdrIn || s.Redirects[0].FD != 0 {
		return false
	}
	defer sh.commit(len(sh.displaced))
	if sh.status = statusOf(sh.redirect(s.Redirects)); sh.status == 0 {
		data, err := sh.files.Get(0).ReadAll(maxText)
		if errors.Is(err, files.ErrTooLarge) {
			sh.overLimit("command substitution: more than 128 MB of output")
		}
		sh.write(data)
	}
	return true
}

// processSubstitution starts <(...) or >(...), and returns the path to it.
func (sh *shell) processSubstitution(s *tree.Substitution, writes bool) string {
	list, _ := sh.commandsOf(s)
	own, other := sh.connect(true)
	sub := sh.subshell(independent)
	sub.traceLevel++
	for _, number := range sh.expiring {
		sub.files.Set(number, nil)
	}
	var t *task
	if writes {
		// It may outlive the shell, as with exec > >(tee log), so it is a process.
		own, other = other, own
		sub.attach(other, nil)
		sub.async, sub.group = true, nil
		body := &tree.Stmt{Line: sh.line, Command: &tree.Subshell{Body: list}}
		if len(list) == 1 && !list[0].Background {
			body = list[0]
		} else if len(list) == 0 {
			body.Command = &tree.Simple{Words: []*tree.Word{tree.NewWord(":")}}
		}
		t = sh.detach(sub, body)
	} else {
		sub.attach(nil, other)
		id := sub.identity()
		t = sh.start(sub, func() { sub.list(list, true) })
		sh.proc.update(func() { t.pid = id })
	}
	sh.lastJob = t.pid
	sh.keep(t)
	number := sh.files.Free(63, -1)
	sh.files.Set(number, own)
	sh.expiring = append(sh.expiring, number)
	return "/dev/fd/" + strconv.Itoa(number)
}
