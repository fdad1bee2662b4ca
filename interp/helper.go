//go:build unix

package interp

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/wire"
	"gsh/internal/wire/codec"
	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
)

// What a helper is asked to do, as its first argument.
const (
	helpJob     = "job"     // FD: run the snapshot that FD holds
	helpExec    = "exec"    // FD TRAITS PATH ARGV...: become a program
	helpScript  = "script"  // PATH ARG...: run a script that has no #! line
	helpWitness = "witness" // die of the signals that the process group gets
)

// snapshotVersion changes with the layout of a snapshot.
const snapshotVersion = "gsh job 3"

// RunHelper is what the program that Config.Helper names must call, with the
// arguments that Helper was given. Like Run, it takes over the process.
func RunHelper(args []string, config Config) int {
	switch {
	case len(args) >= 5 && args[0] == helpExec:
		return execHelper(args[1:], config.Env)
	case len(args) >= 2 && args[0] == helpScript:
		config.Invocation = Invocation{Name: "bash", Script: args[1], Zero: args[1], Args: args[2:]}
		config.Files = slices.DeleteFunc(wire.Inherited(), func(fd int) bool { return fd <= 2 })
		return Run(config)
	case len(args) == 1 && args[0] == helpWitness:
		return runWitness()
	case len(args) == 2 && args[0] == helpJob:
		if fd, err := strconv.Atoi(args[1]); err == nil {
			return runJob(fd, config)
		}
	}
	fmt.Fprintln(os.Stderr, "gsh: a helper was started with the wrong arguments")
	return 125
}

func runJob(fd int, config Config) int {
	file := files.New(fd, files.Opened)
	data, err := file.ReadAll(math.MaxInt32)
	file.Release()
	c := codec.Reader(data)
	if err != nil || !transferVersion(c) {
		fmt.Fprintln(os.Stderr, "gsh: a background job could not read its state: was gsh replaced while it ran?")
		return 125
	}
	sh := newShell(config, nil)
	source, line := sh.load(c)
	sh.proc.stderr = sh.files.Get(2)
	return sh.proc.finish(sh.complete(func() {
		list, err := parseAll(source, line, nil)
		if err != nil || len(list) == 0 {
			sh.syntaxError(err)
			return
		}
		if sh.staged = list[0]; sh.shielded && !sh.ignored.has(unix.SIGINT) {
			sh.proc.catch(unix.SIGINT)
		}
		sh.list(list, true)
	}))
}

// snapshot writes down what a helper needs to run s as this shell would.
func (sh *shell) snapshot(s *tree.Stmt, layout []uintptr) string {
	c := new(codec.Codec)
	transferVersion(c)
	sh.traits().Fields(c)
	kinds := map[int]files.Kind{}
	for number, fd := range layout {
		if fd != files.Closed {
			kinds[number] = sh.files.Get(number).Kind
		}
	}
	codec.Map(c, kinds, codec.Integer, codec.Integer, nil)
	source := s.String()
	sh.transferJob(c, &source, &s.Line)
	return string(c.Bytes())
}

// load takes the state from a snapshot, and returns the command to run.
func (sh *shell) load(c *codec.Codec) (source string, line int) {
	p := sh.proc
	var t traits
	t.Fields(c)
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
	codec.Map(c, nil, codec.Integer, codec.Integer, sh.inherit)
	sh.async = true
	sh.transferJob(c, &source, &line)
	return source, line
}

// transferJob is the part of a snapshot that is taken on just as it was written.
func (sh *shell) transferJob(c *codec.Codec, source *string, line *int) {
	p := sh.proc
	c.Bools(&p.config.Invocation.HasCommand, &sh.startup, &sh.shielded)
	c.Ints(line, &p.pid, &p.parent, &sh.status, &sh.lastJob, &sh.tolerant, &sh.subshells, &sh.nesting, &sh.traceLevel, &sh.calls)
	c.Strings(source, &p.config.Invocation.Name, &sh.zero, &sh.lastArg, &sh.dir)
	c.Lists(&p.foreign)
	codec.Integer(c, &p.ignoredAtStart)
	epoch := sh.epoch.UnixNano()
	if codec.Integer(c, &epoch); c.Reading() {
		sh.epoch = time.Unix(0, epoch)
	}
	codec.List(c, &sh.frames, func(c *codec.Codec, f *frame) {
		c.Strings(&f.name, &f.source)
		c.Ints(&f.line)
		c.Bools(&f.function)
	})
	sh.transferDefinitions(c)
}
