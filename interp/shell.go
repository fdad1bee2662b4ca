//go:build unix

package interp

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/parse/pattern"
	"gsh/interp/internal/arith"
	"gsh/interp/internal/files"
	"gsh/interp/internal/recall"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// Limits that stand between a runaway script and the machine.
const (
	maxCalls     = 10000   // functions, eval, source and traps in one another
	maxDepth     = 100000  // commands in one another
	maxSubshells = 1000    // subshells in one another
	maxRunning   = 4096    // subshells at once
	maxText      = 1 << 27 // bytes in one expansion
	maxFields    = 1 << 24 // words in one expansion
)

const statusRefused = 126

// shell runs commands on one goroutine. A subshell is another shell.
type shell struct {
	state
	files files.Table
	// displaced holds what the running commands' redirections replaced.
	displaced []displaced
	// inText is where the outermost -c, eval, source or $( ) began, and inCall
	// where the innermost function or builtin with redirections did.
	inText, inCall place
	// ownScopes is the number of scopes that a subshell began with.
	ownScopes int
	// pending has bit n-1 set while the trap for signal n waits to run.
	pending atomic.Uint64
	// doom is a signal that has come, and that ends this shell alone.
	doom atomic.Int32
	reception
	// detached is set for a shell that only starts a job's process.
	detached bool
	// root is set for the shell that owns the process's directory and signals.
	root bool
	// id is $BASHPID, or 0 until a subshell is asked for it.
	id int

	flow flow
	// levels counts the loops that a break or continue has yet to leave.
	levels int
	// substituted is set once the current command has run a $(...).
	substituted bool
	// expiring holds the descriptors of the current commands' <(...) and >(...).
	expiring []int
	// handed is the program that a subshell left running as its last act.
	handed *task
	// staged is a pipeline stage for which the parent has run the DEBUG trap.
	staged *tree.Stmt
	// solitary is set for a ( ) around one simple command.
	solitary bool
	// output is where a $(...) subshell's output goes.
	output *files.Capture

	// builtin is the name of the builtin that is running.
	builtin string
	written
	// keepRedirects is how exec makes its redirections last.
	keepRedirects bool
	// last is set while the builtin is the shell's last command, and demoted
	// while command keeps it from being special.
	last, demoted bool
	scratch       []byte
	// savedOptions holds what local - saved, by the depth of the function's scope.
	savedOptions map[int][optionCount]bool
	// moved is set once another process has taken over the interactive shell.
	moved bool
	// warnedAt is the number of the last command for which exit ignores stopped jobs.
	warnedAt int
}

// state is what a subshell inherits.
type state struct {
	proc    *process
	halt    *halt
	cache   *cache
	vars    *vars.Table
	options [optionCount]bool

	functions   shared[string, *function]
	aliases     shared[string, string]
	hashed      shared[string, hashedPath]
	disabled    shared[string, bool]
	completions shared[string, completion]
	traps       shared[int, string]
	// exportsFunctions spares most shells a search of functions at each spawn.
	exportsFunctions bool
	// outerTraps is what trap lists in a subshell that has set none.
	outerTraps map[int]string
	// ignored and trapping are sets of signals: those that programs ignore, and
	// those whose trap is running.
	ignored  signalSet
	trapping [trapCount]bool
	inTrap   bool
	// trapStatus is $? from before the running trap.
	trapStatus int
	// trapFrames is the number of frames that were there when it began.
	trapFrames int

	zero string
	args []string
	// argSets counts the times that set has replaced args.
	argSets int
	outcome
	lastJob int
	line    int
	current *tree.Stmt
	frames  []frame
	// origin names where commands come from, for syntax errors: "-c" or "eval".
	origin string

	// dir is the logical directory. base is put before relative paths, and is
	// empty while the directory is the process's own.
	dir, base string
	dirStack  []string
	// umask is negative while it is the process's own.
	umask  int
	limits shared[int, unix.Rlimit]

	jobs []*job
	// coprocesses are those whose pipes are still open.
	coprocesses []coprocess
	// monitorLevel is the depth of the subshell that set -m, which alone obeys it.
	monitorLevel int
	// reaped holds finished jobs' processes, for wait.
	reaped shared[int, *task]
	// group is the foreground job that this subshell is part of, under job control.
	group *job

	// tolerant counts the conditions being tested, in which set -e does nothing.
	tolerant                       int
	loops, calls, depth            int
	subshells, nesting, traceLevel int
	arithmeticDepth                int
	interactive, startup, async    bool
	restricted                     bool
	random                         uint32
	lastRandom                     int
	epoch                          time.Time
	// optionOffset is how far getopts has got in the word at optionIndex.
	optionIndex, optionOffset int

	// completing is the rule whose function is running.
	completing *completion

	history recall.List
	// recorded is set while the last command in history is the one that runs.
	recorded bool
}

// outcome is what the last command left in $?, PIPESTATUS and $_.
type outcome struct {
	status     int
	pipeStatus []int
	// lastStatus is PIPESTATUS while pipeStatus is nil.
	lastStatus int
	lastArg    string
}

// shared is a map that a subshell copies only when it or its parent writes.
type shared[K comparable, V any] struct {
	m    map[K]V
	lent bool
}

func (s *shared[K, V]) own() map[K]V {
	if s.lent {
		s.m, s.lent = maps.Clone(s.m), false
	}
	if s.m == nil {
		s.m = map[K]V{}
	}
	return s.m
}

func (s *shared[K, V]) set(key K, value V) { s.own()[key] = value }

func (s *shared[K, V]) remove(key K) (found bool) {
	if _, found = s.m[key]; found {
		delete(s.own(), key)
	}
	return found
}

func (s *shared[K, V]) clear() { s.m, s.lent = nil, false }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// cache holds what is costly to rebuild. One goroutine uses it at a time.
type cache struct {
	patterns    map[patternKey]*pattern.Pattern
	regexps     map[patternKey]*regexp.Regexp
	expressions map[string]*arith.Expression
	expanders   []*expander
	// plain holds long texts that were lately found to be ASCII.
	plain [4]string
}

type patternKey struct {
	text  string
	flags pattern.Flags
}

func remember[K comparable, V any](m *map[K]V, key K, value V) V {
	if *m == nil || len(*m) >= 512 {
		*m = map[K]V{}
	}
	(*m)[key] = value
	return value
}

// overlap says how a subshell's life overlaps that of other shells.
type overlap uint8

const (
	inTurn      overlap = iota // on the parent's goroutine
	whileWaited                // beside others, while the parent waits
	independent                // while the parent carries on
)

func (sh *shell) subshell(overlap overlap) *shell {
	if sh.subshells >= maxSubshells {
		sh.overLimit("subshells are nested more than %d deep", maxSubshells)
	}
	sh.functions.lent, sh.aliases.lent, sh.hashed.lent, sh.disabled.lent = true, true, true, true
	sh.completions.lent, sh.traps.lent, sh.limits.lent = true, true, true
	sub := &shell{state: sh.state, files: sh.files.Clone(true), ownScopes: sh.vars.Depth()}
	if overlap == independent {
		sub.vars, sub.base = sh.vars.Clone(), sh.physicalDir()+"/"
	} else {
		sub.vars = sh.vars.Borrow()
	}
	if overlap != inTurn {
		sub.cache, sub.frames = &cache{}, slices.Clone(sh.frames)
	}
	sub.subshells++
	sub.nesting++
	sub.interactive, sub.random, sub.jobs = false, 0, slices.Clone(sh.jobs)
	sub.reaped.clear()
	sub.resetTraps()
	return sub
}

// flow is a break, continue or return on its way to what it ends.
type flow uint8

const (
	flowOn flow = iota
	flowBreak
	flowContinue
	flowReturn
)

// jump is the panic that abandons commands, as bash's longjmp does.
type jump struct {
	kind   jumpKind
	status int
	// signal is set when the shell is to die by it.
	signal syscall.Signal
}

type jumpKind uint8

const (
	discardLine jumpKind = iota + 1 // go on with the next complete command
	discardAll                      // likewise, but out of eval and source too
	exitShell
	haltAll // every shell is stopping: see halt
)

// attempt runs work, and returns the jump that ended it, if any.
func attempt(work func()) (caught jump) {
	finished := false
	defer func() {
		if finished {
			return
		}
		fault := recover()
		var ok bool
		if caught, ok = fault.(jump); !ok {
			// On another goroutine nothing else would keep the stack dump from the user.
			fmt.Fprintf(os.Stderr, "gsh: internal error: %v\n  This is a bug in gsh, and the shell was ended.\n", fault)
			os.Exit(125)
		}
	}()
	work()
	finished = true
	return jump{}
}

// abort reports an error that abandons the current complete command.
func (sh *shell) abort(format string, args ...any) {
	sh.complain(format, args...)
	sh.discard()
}

func (sh *shell) discard() {
	if sh.options[optPosix] && !sh.interactive {
		sh.exitOnError()
	}
	panic(jump{kind: discardLine, status: 1})
}

// complain reports an error that set -e makes fatal wherever it happens.
func (sh *shell) complain(format string, args ...any) {
	if sh.warn(format, args...); sh.options[optErrexit] && sh.tolerant == 0 {
		sh.exit(1)
	}
}

// fatal reports an error that ends a shell that is not interactive.
func (sh *shell) fatal(format string, args ...any) {
	if sh.warn(format, args...); sh.interactive {
		panic(jump{kind: discardAll, status: 1})
	}
	sh.exitOnError()
}

func (sh *shell) fatalStatus() int {
	if sh.proc.config.Invocation.HasCommand && sh.subshells == 0 && !sh.options[optErrexit] {
		return 127
	}
	return 1
}

// overLimit stops every shell, since a runaway script would only do it again.
func (sh *shell) overLimit(format string, args ...any) {
	if sh.proc.stop(sh.halt, haltLimit) {
		sh.warn(format+" (a limit of gsh)", args...)
	}
	panic(jump{kind: haltAll, status: 1})
}

// location is what bash puts before an error.
func (sh *shell) location(origin string, line int) string {
	if sh.proc.interactive && (len(sh.frames) == 0 || !sh.startup) {
		return strings.TrimPrefix(path.Base(sh.proc.config.Invocation.Name), "-") + ": "
	}
	name := sh.zero
	if n := len(sh.frames); n > 0 && sh.frames[n-1].source != "" {
		name = sh.frames[n-1].source
	}
	if origin != "" {
		name += ": " + origin
	}
	return name + ": line " + strconv.Itoa(line) + ": "
}

func (sh *shell) warn(format string, args ...any) {
	sh.printError(sh.location("", sh.line) + fmt.Sprintf(format, args...) + "\n")
}

func (sh *shell) printError(text string) { _ = sh.files.Get(2).Write([]byte(text)) }

// describe words a system error as C does.
func describe(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return capitalize(errno.Error())
	}
	return err.Error()
}

func capitalize(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func statusOf(success bool) int {
	if success {
		return 0
	}
	return 1
}
