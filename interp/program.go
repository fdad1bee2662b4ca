//go:build unix

package interp

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/parse/quote"
	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

const defaultPath = "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:."

// hashedPath is where a command was last found.
type hashedPath struct {
	path string
	hits int
}

// candidates yields name in each folder of a search path.
func (sh *shell) candidates(name, searchPath string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for dir := range strings.SplitSeq(searchPath, ":") {
			if !yield(strings.TrimSuffix(sh.expandTilde(cmp.Or(dir, ".")), "/") + "/" + name) {
				return
			}
		}
	}
}

// findScript returns the first file on PATH that allows an access, or else name.
func (sh *shell) findScript(name string, access uint32) string {
	for candidate := range sh.candidates(name, sh.value("PATH")) {
		if sh.isFile(candidate) && unix.Access(sh.locate(candidate), access) == nil {
			return candidate
		}
	}
	return name
}

func (sh *shell) isExecutable(name string) bool {
	return sh.isFile(name) && unix.Access(sh.locate(name), unix.X_OK) == nil
}

// search returns the first executable on a search path, or else the first file.
func (sh *shell) search(name, searchPath string) (found string, executable bool) {
	for candidate := range sh.candidates(name, searchPath) {
		if !sh.isFile(candidate) {
			continue
		}
		if unix.Access(sh.locate(candidate), unix.X_OK) == nil {
			return candidate, true
		}
		found = cmp.Or(found, candidate)
	}
	return found, false
}

// findProgram returns the file that a command names, or "".
func (sh *shell) findProgram(name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	variable := sh.variable("PATH")
	searchPath, _ := variable.Value()
	if searchPath == "" {
		return name
	}
	// A PATH that is local or temporary must not leave its finds behind.
	remembers := sh.options[optHashall] && variable.Depth() == 0
	if entry, ok := sh.hashed.m[name]; ok && remembers && (!sh.options[optCheckhash] && !sh.options[optPosix] || sh.isExecutable(entry.path)) {
		if sh.root {
			sh.hashed.set(name, hashedPath{entry.path, entry.hits + 1})
		}
		return entry.path
	}
	found, executable := sh.search(name, searchPath)
	if executable && remembers {
		sh.hashed.set(name, hashedPath{found, 1})
	}
	return found
}

// environ returns the environment of a program.
func (sh *shell) environ(program string) []string {
	own := sh.vars.Environ()
	env := append(append(make([]string, 0, len(own)+len(sh.proc.foreign)+2), own...), sh.proc.foreign...)
	if sh.exportsFunctions {
		for _, name := range sortedKeys(sh.functions.m) {
			if f := sh.functions.m[name]; f.attributes&vars.Exported != 0 {
				env = append(env, "BASH_FUNC_"+name+"%%="+f.text())
			}
		}
	}
	for _, name := range [...]string{"SHELLOPTS", "BASHOPTS"} {
		if sh.vars.Get(name).Is(vars.Exported) {
			env = append(env, name+"="+sh.value(name))
		}
	}
	if program != "" {
		env = append(env, "_="+program)
	}
	return env
}

// launch is a request to run a program.
type launch struct {
	args []string
	// path is looked up if it is empty.
	path string
	// last lets the program take the shell's place, and replace demands it.
	last, replace bool
	// as and bare are exec's -a and -c.
	as   string
	bare bool
}

func streamOf(file *files.File) Stream {
	switch {
	case file == nil || file.Kind == files.Opened:
		return Redirected
	case file.Kind == files.Pipe:
		return Pipe
	}
	return Caller
}

// ask puts a command to the guard.
func (sh *shell) ask(command Command) (Program, error) {
	guard := sh.proc.config.Guard
	if guard == nil {
		return Program{}, nil
	}
	sh.checkHalt()
	command.Dir, command.Background, command.Startup = sh.physicalDir(), sh.async, sh.startup
	command.Stdin, command.Stdout = streamOf(sh.files.Get(0)), streamOf(sh.files.Get(1))
	if stdin := sh.files.Get(0); stdin != nil {
		command.Input = stdin.Text
	}
	instead, err := guard.Command(command)
	if err != nil {
		return instead, sh.refused(err)
	}
	sh.checkHalt()
	return instead, nil
}

// program is the only way in which a script's programs are started.
func (sh *shell) program(l launch) int {
	name := l.args[0]
	if sh.forbidsPath(name) {
		sh.warn("%s: restricted: cannot specify `/' in command names", name)
		return 1
	}
	if l.path == "" {
		l.path = sh.findProgram(name)
	}
	if sh.interactive && sh.options[optAutocd] && !l.replace && !sh.isFile(l.path) && sh.isDir(name) {
		sh.printError("cd -- " + quote.Traced(name) + "\n")
		return sh.dispatch([]string{"cd", "--", name}, false)
	}
	var env []string
	if !l.bare {
		env = sh.environ(l.path)
	}
	instead, err := sh.ask(Command{Args: l.args, As: l.as, Path: l.path, Env: env})
	if err != nil {
		return statusRefused
	}
	if l.path == "" {
		return sh.notFound(l)
	}
	program := Program{l.path, l.args}
	if instead.Path != "" {
		program = instead
	} else if l.as != "" {
		program.Args = append([]string{l.as}, l.args[1:]...)
	}
	status, err := sh.execute(program, env, l)
	if errors.Is(err, unix.ENOEXEC) && sh.proc.config.Helper != nil && !sh.startsBinary(l.path) {
		status, err = sh.execute(sh.proc.config.Helper(append([]string{helpScript, l.path}, l.args[1:]...)...), env, l)
	}
	if err != nil {
		return sh.cannotExecute(l.path, err)
	}
	return status
}

func (sh *shell) execute(program Program, env []string, l launch) (int, error) {
	final := l.replace || l.last && sh.disposable()
	if final && sh.root {
		if l.replace || sh.subshells == 0 {
			env = lowerShellLevel(env)
		}
		if replaceable, err := sh.become(program, env, l.replace); replaceable {
			return 0, err
		}
	}
	if sh.root {
		sh.proc.restWitness(time.Second)
	}
	j := sh.group
	if sh.controlsJobs() {
		j = sh.newForeground(sh.current)
	}
	if final && sh.output != nil {
		sh.output.Unattended = true
	}
	t, err := sh.spawn(program, env, j)
	switch {
	case err != nil:
		if j != sh.group {
			sh.proc.takeTerminal()
		}
		return 0, err
	case final && !sh.root:
		// The parent waits, after this subshell has let go of its files.
		sh.proc.update(func() { sh.handed = t })
		if l.replace {
			sh.traps.clear()
			sh.exit(0)
		}
		return 0, nil
	case l.replace:
		sh.standIn(t)
	case j != sh.group:
		j.tasks, t.parent = []*task{t}, sh.watcher()
		go sh.proc.reap(t, j)
		return sh.foreground(j), nil
	}
	return sh.wait(t, sh.current).status, nil
}

// wait waits for a program in the foreground, which s started.
func (sh *shell) wait(t *task, s *tree.Stmt) ending {
	sh.startWaiting()
	group := sh.group
	sh.block(func() { sh.proc.reap(t, group) })
	sh.foregroundEnded()
	sh.catchUp()
	sh.afterChild(t.ending)
	sh.reportDeath(t, s)
	return t.ending
}

func (sh *shell) reportDeath(t *task, s *tree.Stmt) {
	switch {
	case t.signal == 0 || t.signal == unix.SIGINT || t.signal == unix.SIGPIPE || s == nil:
	case t.signal == unix.SIGTERM || sh.proc.interactive || sh.trapped.has(t.signal):
		sh.printError(t.describe() + "\n")
	default:
		sh.warn("%5d %-24s%s", t.pid, t.describe(), s)
	}
}

func (e ending) describe() string {
	switch {
	case e.core:
		return capitalize(e.signal.String()) + "      (core dumped)"
	case e.signal != 0:
		return capitalize(e.signal.String())
	case e.status != 0:
		return "Exit " + strconv.Itoa(e.status)
	}
	return "Done"
}

func lowerShellLevel(env []string) []string {
	for i, entry := range env {
		if text, ok := strings.CutPrefix(entry, "SHLVL="); ok {
			level, _ := strconv.Atoi(text)
			env = slices.Clone(env)
			env[i] = "SHLVL=" + strconv.Itoa(max(0, level-1))
		}
	}
	return env
}

func (sh *shell) notFound(l launch) int {
	const handler = "command_not_found_handle"
	name := l.args[0]
	switch f := sh.functions.m[handler]; {
	case l.replace:
		sh.warn("exec: %s: not found", name)
	case strings.HasPrefix(name, "%") && sh.options[optMonitor]:
		return sh.dispatch([]string{"fg", name}, false)
	case f != nil:
		sub := sh.subshell(inTurn)
		sub.functions.remove(handler)
		return sh.join(sub, sh.inForeground(sub, func() { sub.call(f, append([]string{handler}, l.args...)) }), nil).status
	default:
		sh.warn("%s: command not found", quote.Printable(name))
	}
	return 127
}

func (sh *shell) startsBinary(name string) bool {
	file, err := adopt(unix.Open(sh.locate(name), unix.O_RDONLY|unix.O_CLOEXEC, 0))
	if err != nil {
		return false
	}
	defer file.Release()
	var start [80]byte
	n, _ := file.Read(start[:])
	return isBinary(string(start[:n]))
}

func (sh *shell) cannotExecute(name string, err error) int {
	switch {
	case errors.Is(err, unix.ENOENT) && sh.isFile(name):
		sh.warn("%s: cannot execute: required file not found", name)
	case errors.Is(err, unix.ENOEXEC):
		sh.warn("%s: cannot execute binary file: %s", name, describe(err))
	case sh.isDir(name):
		sh.warn("%s: Is a directory", name)
	default:
		sh.warn("%s: %s", name, describe(err))
	}
	if errors.Is(err, unix.ENOENT) {
		return 127
	}
	return 126
}
