//go:build unix

package interp

import (
	"fmt"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
)

// Traps are numbered as signals, with these beside them.
const (
	trapExit   = 0
	lastSignal = 64
	trapDebug  = 65
	trapErr    = 66
	trapReturn = 67
	trapCount  = 68
)

func trapName(number int) string {
	switch {
	case number == trapExit:
		return "EXIT"
	case number > lastSignal:
		return [...]string{"DEBUG", "ERR", "RETURN"}[number-trapDebug]
	case signalName(number) == "":
		return strconv.Itoa(number)
	}
	return "SIG" + signalName(number)
}

// inherits reports whether functions and subshells get the DEBUG, ERR or RETURN trap.
func (sh *shell) inherits(number int) bool {
	return number == trapErr && sh.options[optErrtrace] || (number == trapDebug || number == trapReturn) && sh.options[optFunctrace]
}

// resetTraps leaves a new subshell with the traps that it inherits.
func (sh *shell) resetTraps() {
	outer := sh.traps.m
	if len(outer) == 0 {
		return
	}
	sh.outerTraps = outer
	sh.traps.clear()
	clear(sh.trapping[:trapDebug])
	for number, action := range outer {
		if action == "" || sh.inherits(number) {
			sh.traps.set(number, action)
		}
	}
}

// hideTraps takes away the traps that a function does not inherit.
func (sh *shell) hideTraps(traced bool) (hidden map[int]string) {
	for number := trapDebug; number < trapCount; number++ {
		inherited := sh.inherits(number) || traced && number != trapErr
		if action, ok := sh.traps.m[number]; ok && (!inherited || number == trapReturn && sh.trapping[trapDebug]) {
			if hidden == nil {
				hidden = map[int]string{}
			}
			hidden[number] = action
			sh.traps.remove(number)
		}
	}
	return hidden
}

func (sh *shell) revealTraps(hidden map[int]string) {
	if hidden == nil {
		return
	}
	for number, action := range hidden {
		if _, replaced := sh.traps.m[number]; !replaced {
			sh.traps.set(number, action)
		}
	}
}

// announce makes s the current command and runs the DEBUG trap, which under
// extdebug decides whether s runs.
func (sh *shell) announce(s *tree.Stmt) bool {
	if !sh.inTrap {
		sh.current = s
	}
	if len(sh.traps.m) == 0 || sh.staged == s {
		return true
	}
	return (sh.runTrap(trapDebug) == 0 || !sh.options[optExtdebug]) && sh.flow == flowOn
}

// runTrap returns the trap's status, and leaves $? as it was.
func (sh *shell) runTrap(number int) int {
	action := sh.traps.m[number]
	if action == "" || sh.trapping[number] {
		return 0
	}
	before := sh.outcome
	inTrap, trapStatus, flow, substituted := sh.inTrap, sh.trapStatus, sh.flow, sh.substituted
	sh.trapping[number], sh.inTrap, sh.trapStatus, sh.flow = true, true, sh.status, flowOn
	frames := sh.trapFrames
	sh.trapFrames = len(sh.frames)
	defer func() {
		sh.trapping[number], sh.inTrap, sh.trapStatus, sh.trapFrames = false, inTrap, trapStatus, frames
	}()
	line := 1
	if number > lastSignal {
		line = sh.line
	}
	sh.evaluate(action, "trap", line)
	result := sh.status
	if sh.flow == flowOn {
		sh.outcome = before
		sh.flow, sh.substituted = flow, substituted
	}
	return result
}

func (sh *shell) runPendingTraps() {
	for number := 1; number <= lastSignal; number++ {
		bit := uint64(signalBit(syscall.Signal(number)))
		switch {
		case sh.trapping[number], sh.pending.And(^bit)&bit == 0:
		case number == int(unix.SIGCHLD):
			sh.runChildTraps()
		case sh.traps.m[number] == "":
			sh.raise(syscall.Signal(number))
		default:
			sh.runTrap(number)
		}
	}
}

// runChildTraps runs the CHLD trap once for each child that has ended.
func (sh *shell) runChildTraps() {
	var due int
	sh.proc.update(func() {
		sh.pending.And(^uint64(signalBit(unix.SIGCHLD)))
		due, sh.endedChildren = sh.endedChildren, 0
	})
	for range due {
		sh.runTrap(int(unix.SIGCHLD))
	}
}

func builtinTrap(sh *shell, f flagSet, args []string) int {
	switch {
	case f.has('l'):
		return sh.listSignals()
	case f.has('p') || len(args) == 0:
		return sh.listTraps(args)
	}
	action, names := args[0], args[1:]
	if _, valid := parseSignal(action); valid && (len(args) == 1 || strings.Trim(action, "0123456789") == "") {
		action, names = "-", args
	} else if len(args) == 1 {
		return sh.usage()
	}
	sh.outerTraps = nil
	numbers, status := sh.trapNumbers(names)
	for _, number := range numbers {
		sh.setTrap(number, action)
	}
	return status
}

// trapNumbers reports the names that it does not know.
func (sh *shell) trapNumbers(names []string) (numbers []int, status int) {
	for _, name := range names {
		if number, ok := parseSignal(name); ok {
			numbers = append(numbers, number)
		} else {
			status = sh.fail("%s: invalid signal specification", name)
		}
	}
	return numbers, status
}

// setTrap takes "-" for the default action.
func (sh *shell) setTrap(number int, action string) {
	p, s := sh.proc, syscall.Signal(number)
	isSignal := number > 0 && number <= lastSignal
	if isSignal && p.ignoredAtStart.has(s) && !sh.interactive {
		return
	}
	if action == "-" {
		sh.traps.remove(number)
	} else if sh.traps.set(number, action); number == trapExit {
		p.update(func() { sh.cleansUp = true })
		p.catchDeadly()
	}
	if isSignal && s != unix.SIGKILL && s != unix.SIGSTOP {
		sh.dispose(s, action == "", action != "" && action != "-")
	}
}

// dispose has a signal ignored, trapped or left to its default.
func (sh *shell) dispose(s syscall.Signal, ignore, trap bool) {
	p, bit := sh.proc, signalBit(s)
	if !ignore && !trap && (sh.trapped|sh.ignored)&bit == 0 {
		return
	}
	p.update(func() {
		sh.trapped, sh.ignored = sh.trapped&^bit, sh.ignored&^bit
		if ignore {
			sh.ignored |= bit
		} else if trap {
			sh.trapped |= bit
		}
		sh.cleansUp = sh.cleansUp || ignore || trap
		if sh.root {
			p.ignored = sh.ignored &^ signalBit(unix.SIGCHLD) &^ signalBit(unix.SIGURG)
		}
		if len(p.subshells) > 0 && witnessed().has(s) {
			p.callWitness()
		}
	})
	switch {
	case s == unix.SIGCHLD, s == unix.SIGURG: // waiting and Go's scheduler need these two
	case !sh.root && witnessed().has(s):
		p.catchDeadly()
	case !sh.root && s != unix.SIGWINCH:
	case sh.root && ignore:
		restoreSignal(s)
		signal.Ignore(s)
	default:
		p.catch(s)
	}
	if trap {
		p.alert.Store(true)
	}
}

func (sh *shell) listTraps(names []string) int {
	numbers, status := sh.trapNumbers(names)
	for number := 0; len(names) == 0 && number < trapCount; number++ {
		numbers = append(numbers, number)
	}
	traps := sh.traps.m
	if sh.outerTraps != nil {
		traps = sh.outerTraps
	}
	var out []byte
	for _, number := range numbers {
		name := trapName(number)
		if sh.options[optPosix] {
			name = strings.TrimPrefix(name, "SIG")
		}
		if action, ok := traps[number]; ok || number <= lastSignal && sh.proc.ignoredAtStart.has(syscall.Signal(number)) {
			out = fmt.Appendf(out, "trap -- %s %s\n", quote.Single(action), name)
		}
	}
	return max(status, sh.write(out))
}
