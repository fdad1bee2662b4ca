//go:build unix

package interp

import (
	"encoding/hex"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/wire/codec"
	"gsh/interp/internal/files"
)

// traits are what a program inherits and a subshell cannot set for itself alone.
type traits struct {
	umask   int
	ignored signalSet
	limits  map[int]unix.Rlimit
}

func (sh *shell) traits() *traits { return &traits{sh.umask, sh.ignoredByPrograms(), sh.limits.m} }

// ignoredByPrograms adds a job's shield for the program that is the job itself.
func (sh *shell) ignoredByPrograms() signalSet {
	if sh.shielded && sh.current == sh.staged {
		return sh.ignored | signalBit(unix.SIGINT) | signalBit(unix.SIGQUIT)
	}
	return sh.ignored
}

func (t *traits) Fields(c *codec.Codec) {
	c.Ints(&t.umask)
	codec.Integer(c, &t.ignored)
	if c.Reading() {
		t.limits = map[int]unix.Rlimit{}
	}
	codec.Map(c, t.limits, codec.Integer, func(c *codec.Codec, limit *unix.Rlimit) {
		codec.Integer(c, &limit.Cur)
		codec.Integer(c, &limit.Max)
	}, func(resource int, limit unix.Rlimit) { t.limits[resource] = limit })
}

// adopt gives this process the traits, just before it becomes a program.
func (t *traits) adopt() error {
	if t.umask >= 0 {
		unix.Umask(t.umask)
	}
	for s := syscall.Signal(1); s <= lastSignal; s++ {
		if t.ignored.has(s) {
			restoreSignal(s)
			signal.Ignore(s)
		} else if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s) // exec turns a handler into the default
		}
	}
	for resource, limit := range t.limits {
		if err := unix.Setrlimit(resource, &limit); err != nil {
			return err
		}
	}
	return nil
}

// spawn starts a program with the shell's files, as a part of j if that is not nil.
func (sh *shell) spawn(program Program, env []string, j *job) (*task, error) {
	layout, err := sh.files.Layout()
	if err != nil {
		return nil, err
	}
	p := sh.proc
	p.mu.Lock()
	ignored := p.ignored
	p.mu.Unlock()
	if !sh.detached && !ignored.has(unix.SIGINT) {
		p.interrupts.Do(func() { p.catch(unix.SIGINT) })
	}
	if sh.umask < 0 && sh.ignoredByPrograms() == ignored && len(sh.limits.m) == 0 || p.config.Helper == nil {
		return sh.fork(program, env, layout, j)
	}
	// A helper takes on the traits and becomes the program. It reports a failure
	// on a pipe, which success closes.
	reader, writer, err := files.NewPipe()
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	encoded := hex.EncodeToString(codec.Append(nil, sh.traits())) // an argument cannot hold a NUL
	fd, _ := writer.FD()                                          // a pipe has one
	helper := p.config.Helper(append([]string{helpExec, strconv.Itoa(len(layout)), encoded, program.Path}, program.Args...)...)
	t, err := sh.fork(helper, env, append(layout, uintptr(fd)), j)
	if writer.Release(); err != nil {
		return nil, err
	}
	report, _ := reader.ReadAll(16)
	if errno, err := strconv.Atoi(string(report)); err == nil {
		p.reap(t, j)
		return nil, syscall.Errno(errno)
	}
	return t, nil
}

// execHelper is the helper that spawn starts.
func execHelper(args []string, env []string) int {
	report, _ := strconv.Atoi(args[0])
	unix.CloseOnExec(report)
	var t traits
	encoded, _ := hex.DecodeString(args[1])
	var err error = unix.EINVAL // gsh was replaced by a build with other traits
	if codec.Decode(encoded, &t) == nil {
		err = t.adopt()
	}
	if err == nil {
		err = syscall.Exec(args[2], args[3:], env)
	}
	errno, _ := errors.AsType[syscall.Errno](err)
	_, _ = unix.Write(report, []byte(strconv.Itoa(int(errno)))) // the status says enough without it
	return 126
}

func (sh *shell) fork(program Program, env []string, layout []uintptr, j *job) (*task, error) {
	p := sh.proc
	attributes := &syscall.ProcAttr{Dir: sh.base, Env: env, Files: layout}
	if attributes.Dir != "" && !sh.isDir(attributes.Dir) {
		// The directory was removed. A program can still start, but not in a
		// place where its relative paths would reach other files.
		attributes.Dir = "/dev/fd"
	}
	if j != nil && j.grouped {
		// A group lasts only while it has a process, so none may be reaped meanwhile.
		p.mu.Lock()
		defer p.mu.Unlock()
		attributes.Sys = &syscall.SysProcAttr{Setpgid: true, Pgid: j.pgid, Foreground: j.hasTerminal, Ctty: max(0, p.terminal)}
	}
	pid, err := syscall.ForkExec(program.Path, program.Args, attributes)
	if errors.Is(err, unix.EPERM) && attributes.Sys != nil && j.pgid != 0 && unix.Kill(-j.pgid, 0) != nil {
		j.pgid, attributes.Sys.Pgid = 0, 0
		pid, err = syscall.ForkExec(program.Path, program.Args, attributes)
	}
	if err != nil {
		return nil, err
	}
	if attributes.Sys == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
	} else if j.pgid == 0 {
		j.pgid = pid
	}
	if j != nil {
		j.live++
	} else if !sh.detached {
		p.waited[pid] = true
	}
	return &task{pid: pid}, nil
}

// become replaces the process with a program. It returns false where that
// would cut a subshell short or pull a descriptor from under Go's runtime.
func (sh *shell) become(program Program, env []string, demanded bool) (possible bool, err error) {
	if sh.proc.running.Load() > 0 || len(sh.limits.m) > 0 && (!demanded || !sh.isExecutable(program.Path)) {
		return false, nil
	}
	layout, err := sh.files.Layout()
	if err != nil {
		return true, err
	}
	var moves []int
	for number, fd := range layout {
		if number > 2 && fd != files.Closed && heldByRuntime(number) {
			return false, nil
		}
		if number > 2 && fd != files.Closed || number <= 2 && fd != uintptr(number) {
			moves = append(moves, number)
		}
	}
	// Both the new files and the old are first copied out of the way.
	aside := func(fd uintptr) int {
		copied, err := unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, len(layout))
		if err != nil {
			return -1
		}
		return copied
	}
	var next, previous []int
	for _, number := range moves {
		next, previous = append(next, aside(layout[number])), append(previous, aside(uintptr(number)))
	}
	arrange := func(sources []int) {
		for i, number := range moves {
			if sources[i] < 0 {
				unix.Close(number)
			} else {
				_ = unix.Dup2(sources[i], number) // both are valid
				unix.Close(sources[i])
			}
		}
	}
	sh.unhush()
	sh.proc.dismissWitness()
	sh.proc.returnTerminal()
	restoreSignal(unix.SIGQUIT)
	if err = sh.traits().adopt(); err == nil {
		arrange(next)
		err = syscall.Exec(program.Path, program.Args, env)
		arrange(previous)
		for _, number := range moves {
			if number > 2 {
				unix.CloseOnExec(number)
			}
		}
	}
	overrideSignal(unix.SIGQUIT, true)
	sh.proc.takeTerminal()
	return true, err
}

// standIn makes the process act as if it had become a program.
func (sh *shell) standIn(t *task) {
	p := sh.proc
	p.update(func() { p.standIn = t.pid })
	p.restWitness(0)
	p.catchDeadly()
	p.catch(unix.SIGQUIT)
	sh.files.Close()
	p.reap(t, nil)
	sh.traps.clear()
	panic(jump{kind: exitShell, status: t.status, signal: t.signal})
}
