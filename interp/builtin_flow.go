//go:build unix

package interp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// count reads the optional number of break, return, shift and the like.
func (sh *shell) count(args []string, otherwise int64) (n int64, ok bool) {
	args = withoutDashes(args)
	if len(args) == 0 {
		return otherwise, true
	}
	if n, ok = parseInteger(args[0]); !ok {
		sh.fail("%s: numeric argument required", args[0])
	} else if len(args) > 1 {
		sh.fail("too many arguments")
		panic(jump{kind: discardAll, status: 1})
	}
	return n, ok
}

func builtinBreak(sh *shell, _ flagSet, args []string) int { return sh.leave(args, flowBreak) }

func builtinContinue(sh *shell, _ flagSet, args []string) int { return sh.leave(args, flowContinue) }

func (sh *shell) leave(args []string, how flow) int {
	if sh.loops == 0 {
		if !sh.options[optPosix] {
			sh.fail("only meaningful in a `for', `while', or `until' loop")
		}
		return 0
	}
	n, ok := sh.count(args, 1)
	switch {
	case !ok && sh.interactive:
		panic(jump{kind: discardAll, status: sh.status | 128})
	case !ok:
		sh.exit(sh.status | 128)
	case n <= 0:
		sh.flow, sh.levels = flowBreak, sh.loops
		return sh.fail("%d: loop count out of range", n)
	}
	sh.flow, sh.levels = how, int(min(n, int64(sh.loops)))
	return 0
}

func (sh *shell) exitStatus(args []string, otherwise int) int {
	n, ok := sh.count(args, int64(otherwise))
	if !ok {
		return 2
	}
	return int(n & 0xff)
}

func builtinReturn(sh *shell, _ flagSet, args []string) int {
	status := sh.status
	if sh.inTrap && !sh.trapping[trapDebug] && len(sh.frames) == sh.trapFrames {
		status = sh.trapStatus
	}
	if status = sh.exitStatus(args, status); !slices.ContainsFunc(sh.frames, func(f frame) bool { return f.function || f.name == "source" }) {
		sh.fail("can only `return' from a function or sourced script")
		return sh.misused(2)
	}
	sh.flow = flowReturn
	return status
}

func builtinExit(sh *shell, _ flagSet, args []string) int {
	status := sh.status
	if sh.trapping[trapExit] {
		status = sh.trapStatus
	}
	if status = sh.exitStatus(args, status); sh.interactive && !sh.mayLeave() {
		return 1
	}
	sh.exit(status)
	return status
}

func builtinLogout(sh *shell, _ flagSet, args []string) int {
	if !sh.options[optLoginShell] {
		return sh.fail("not login shell: use `exit'")
	}
	return builtinExit(sh, nil, args)
}

func builtinShift(sh *shell, _ flagSet, args []string) int {
	n, ok := sh.count(args, 1)
	switch {
	case !ok:
		return sh.misused(1)
	case n < 0, n > int64(len(sh.args)) && sh.options[optShiftVerbose]:
		return sh.fail("%d: shift count out of range", n)
	case n > int64(len(sh.args)):
		return 1
	}
	sh.args = sh.args[n:]
	return 0
}

func builtinBuiltin(sh *shell, _ flagSet, args []string) int {
	if len(args) == 0 {
		return 0
	}
	b, found := sh.findBuiltin(args[0])
	if !found {
		return sh.fail("%s: not a shell builtin", args[0])
	}
	return sh.runBuiltin(b, args, sh.last)
}

const standardPath = "/bin:/usr/bin"

func builtinCommand(sh *shell, f flagSet, args []string) int {
	if len(args) == 0 {
		return 0
	}
	if f.has('p') && sh.restricted {
		return sh.fail("-p: restricted")
	}
	if f.has('v') || f.has('V') {
		return sh.describeCommands(args, f)
	}
	if b, found := sh.findBuiltin(args[0]); found {
		outer := sh.demoted
		sh.demoted = true
		defer func() { sh.demoted = outer }()
		return sh.runBuiltin(b, args, sh.last)
	}
	l := launch{args: args, last: sh.last}
	if f.has('p') && !strings.Contains(args[0], "/") {
		if l.path, _ = sh.search(args[0], standardPath); l.path == "" {
			return sh.notFound(l)
		}
	}
	return sh.program(l)
}

func builtinExec(sh *shell, f flagSet, args []string) int {
	if sh.keepRedirects = true; len(args) == 0 {
		return 0
	}
	if sh.restricted {
		return sh.fail("restricted")
	}
	l := launch{args: args, replace: true, bare: f.has('c')}
	if l.as, _ = f.value('a'); f.has('l') {
		l.as = "-" + cmp.Or(l.as, args[0])
	}
	status := sh.program(l)
	if !sh.interactive && (!sh.options[optExecfail] || sh.subshells > 0) {
		sh.exit(status)
	}
	return status
}

func builtinCaller(sh *shell, _ flagSet, args []string) int {
	n := int64(-1)
	if len(args) > 0 {
		var ok bool
		if n, ok = parseInteger(args[0]); !ok {
			sh.fail("%s: invalid number", args[0])
			return sh.usage()
		}
	}
	at := len(sh.frames) - 1 - int(max(0, min(n, maxCalls+1)))
	switch {
	case at < 0, n >= 0 && at == 0:
		return 1
	case at == 0:
		return sh.print(fmt.Sprintf("%d NULL\n", sh.frames[0].line))
	case n < 0:
		return sh.print(fmt.Sprintf("%d %s\n", sh.frames[at].line, sh.frames[at-1].source))
	}
	return sh.print(fmt.Sprintf("%d %s %s\n", sh.frames[at].line, sh.frames[at-1].name, sh.frames[at-1].source))
}
