//go:build unix

package interp

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// What a helper is asked to do, as its first argument.
const (
	helpJob    = "job"    // FD: run the snapshot that FD holds
	helpExec   = "exec"   // FD TRAITS PATH ARGV...: become a program
	helpScript = "script" // PATH ARG...: run a script that has no #! line
)

// snapshotVersion changes with the layout of a snapshot.
const snapshotVersion = "gsh job 1"

// RunHelper is what the program that Config.Helper names must call, with the
// arguments that Helper was given. Like Run, it takes over the process.
func RunHelper(args []string, config Config) int {
	switch {
	case len(args) >= 5 && args[0] == helpExec:
		return execHelper(args[1:], config.Env)
	case len(args) >= 2 && args[0] == helpScript:
		config.Invocation = Invocation{Name: "bash", Script: args[1], Zero: args[1], Args: args[2:]}
		config.Files = inheritedDescriptors()
		return Run(config)
	case len(args) == 2 && args[0] == helpJob:
		if fd, err := strconv.Atoi(args[1]); err == nil {
			return runJob(fd, config)
		}
	}
	fmt.Fprintln(os.Stderr, "gsh: a helper was started with the wrong arguments")
	return 125
}

func inheritedDescriptors() (fds []int) {
	entries, _ := os.ReadDir("/dev/fd") // without it there are only the standard three
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

func runJob(fd int, config Config) int {
	file := files.New(fd, files.Opened)
	data, err := file.ReadAll(math.MaxInt32)
	file.Release()
	d := &decoder{text: string(data)}
	if err != nil || d.string() != snapshotVersion {
		fmt.Fprintln(os.Stderr, "gsh: a background job could not read its state: was gsh replaced while it ran?")
		return 125
	}
	sh := newShell(config, nil)
	source, line := sh.load(d)
	sh.proc.stderr = sh.files.Get(2)
	return sh.proc.finish(sh.complete(func() {
		list, err := parseAll(source, line, nil)
		if err != nil || len(list) == 0 {
			sh.syntaxError(err)
			return
		}
		sh.staged = list[0]
		sh.list(list, true)
	}))
}

// snapshot writes down what a helper needs to run s as this shell would.
func (sh *shell) snapshot(s *tree.Stmt, layout []uintptr) string {
	var e encoder
	p := sh.proc
	e.strings(snapshotVersion)
	sh.traits().encode(&e)
	e.numbers(len(layout))
	for number, fd := range layout {
		if fd == files.Closed {
			e.numbers(-1)
		} else {
			e.numbers(int(sh.files.Get(number).Kind))
		}
	}
	e.flag(p.config.Invocation.HasCommand)
	e.flag(sh.startup)
	e.numbers(p.pid, p.parent, int(p.ignoredAtStart), sh.status, sh.lastJob, sh.tolerant, sh.subshells, sh.nesting, sh.traceLevel, sh.calls, int(sh.epoch.UnixNano()))
	e.strings(p.config.Invocation.Name, sh.zero, sh.lastArg, sh.dir)
	e.list(p.foreign)
	e.numbers(len(sh.frames))
	for _, f := range sh.frames {
		e.strings(f.name, f.source)
		e.numbers(f.line)
		e.flag(f.function)
	}
	sh.encodeDefinitions(&e)
	e.strings(s.String())
	e.numbers(s.Line)
	return e.String()
}

// load takes the state from a snapshot, and returns the command to run.
func (sh *shell) load(d *decoder) (source string, line int) {
	p := sh.proc
	t := decodeTraits(d)
	if sh.limits.m = t.limits; t.umask >= 0 {
		unix.Umask(t.umask)
	}
	p.ignoredAtStart = 0
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		if t.ignored.has(s) {
			sh.setTrap(int(s), "")
		} else if sh.ignored.has(s) {
			sh.setTrap(int(s), "-")
		}
	}
	sh.traps.clear()
	for number := range d.count() {
		if kind := d.number(); kind >= 0 {
			if number > 2 {
				unix.CloseOnExec(number)
			}
			sh.files.Set(number, files.New(number, files.Kind(kind)))
		}
	}
	p.config.Invocation.HasCommand, sh.startup, sh.async = d.flag(), d.flag(), true
	p.pid, p.parent, p.ignoredAtStart = d.number(), d.number(), signalSet(d.number())
	sh.status, sh.lastJob, sh.tolerant, sh.subshells = d.number(), d.number(), d.number(), d.number()
	sh.nesting, sh.traceLevel, sh.calls, sh.epoch = d.number(), d.number(), d.number(), time.Unix(0, int64(d.number()))
	p.config.Invocation.Name, sh.zero, sh.lastArg, sh.dir = d.string(), d.string(), d.string(), d.string()
	p.foreign = d.list()
	for range d.count() {
		sh.frames = append(sh.frames, frame{name: d.string(), source: d.string(), line: d.number(), function: d.flag()})
	}
	sh.decodeDefinitions(d)
	return d.string(), d.number()
}
