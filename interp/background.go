//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// background starts s as a job. Each stage is a process, so that it has a real
// pid and can outlive the shell.
func (sh *shell) background(s *tree.Stmt) {
	whole := *s
	whole.Background = false
	stages := tree.List{&whole}
	if pipeline, ok := s.Command.(*tree.Pipeline); ok && !s.Negated {
		stages = pipeline.Stages
	}
	var input *files.File
	if !sh.options[optMonitor] && streamOf(sh.files.Get(0)) == Caller {
		input, _ = sh.open(os.DevNull, unix.O_RDONLY) // without it the job shares the shell's
	}
	sh.startJob(&whole, stages, input, nil)
	sh.status = 0
}

// startJob takes over the references to the job's input and output, which may be nil.
func (sh *shell) startJob(s *tree.Stmt, stages tree.List, input, output *files.File) {
	j := &job{command: s, owner: sh, grouped: sh.options[optMonitor] && sh.subshells == sh.monitorLevel}
	for i, stage := range stages {
		if stage.IsSimple() {
			sh.announce(stage)
		}
		sub := sh.subshell(inTurn)
		reader, writer := sh.connect(i < len(stages)-1)
		sub.attach(input, cmp.Or(writer, output))
		input, sub.group, sub.async, sub.loops, sub.shielded = reader, j, true, 0, !j.grouped
		j.tasks = append(j.tasks, sh.detach(sub, stage))
	}
	sh.lastJob = j.last().pid
	if sh.addJob(j); sh.interactive {
		sh.printError(fmt.Sprintf("[%d] %d\n", j.number, sh.lastJob))
	}
}

// detach has a process of its own run s, as sub would.
func (sh *shell) detach(sub *shell, s *tree.Stmt) *task {
	sub.detached, sub.staged, sub.current = true, s, nil
	end := sub.live(func() {
		if sub.startsAtOnce(s) {
			sub.current = s
			sub.stmt(s, true)
		} else {
			sub.handOver(s)
		}
	})
	t := sub.handed
	if t != nil {
		t.parent = sh.watcher()
		go sh.proc.reap(t, sub.group)
	} else {
		// The program could not start, but the script still needs an id to wait for.
		t = &task{pid: (&shell{state: state{proc: sh.proc}}).identity(), done: true, ending: end}
		sh.proc.update(func() { delete(sh.proc.named, t.pid) })
	}
	sh.checkHalt()
	return t
}

// startsAtOnce reports whether s is a program that can be started without
// waiting for anything: not for a substitution, nor for the other end of a FIFO.
func (sh *shell) startsAtOnce(s *tree.Stmt) bool {
	c, ok := s.Command.(*tree.Simple)
	if !ok || s.Negated || len(c.Words) == 0 || !sh.disposable() || !allInert(c.Words) || !allInert(c.Assigns) {
		return false
	}
	probe := sh.subshell(inTurn)
	probe.files.Set(2, nil)
	ok = false
	probe.live(func() {
		for _, r := range s.Redirects {
			if !allInert([]*tree.Word{r.Target, cmp.Or(r.Document, r.Target)}) {
				return
			}
			name := probe.text(r.Target)
			if status, err := probe.stat(name); err == nil && status.Mode&unix.S_IFMT == unix.S_IFIFO || strings.HasPrefix(name, "/dev/tcp/") || strings.ContainsAny(name, "*?[") {
				return
			}
		}
		args := probe.fields(c.Words[0])
		ok = len(args) > 0 && sh.functions.m[args[0]] == nil && !sh.hasBuiltin(args[0]) && sh.isExecutable(probe.findProgram(args[0]))
	})
	return ok
}

// allInert reports whether expanding the words runs no command.
func allInert(words []*tree.Word) bool {
	return !slices.ContainsFunc(words, func(word *tree.Word) bool {
		return !word.Constant && (strings.ContainsAny(word.Text, "(`") || strings.Contains(word.Text, "BASHPID"))
	})
}

// handOver starts a helper that runs s with this shell's state.
func (sh *shell) handOver(s *tree.Stmt) {
	helper := sh.proc.config.Helper
	if helper == nil {
		sh.abort("this shell cannot start background jobs")
	}
	// The helper must not hold a coprocess's pipes open.
	inherited := sh.files.Clone(false)
	sh.files.Close()
	sh.files = inherited
	layout, err := sh.files.Layout()
	if err != nil {
		sh.abort("fork: %s", describe(err))
	}
	snapshot := files.NewDocument(sh.snapshot(s, layout))
	defer snapshot.Release()
	fd, err := snapshot.FD()
	if err == nil {
		sh.handed, err = sh.fork(helper(helpJob, strconv.Itoa(len(layout))), sh.proc.config.Env, append(layout, uintptr(fd)), sh.group)
	}
	if err != nil {
		sh.abort("fork: %s", describe(err))
	}
}
