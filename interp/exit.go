//go:build unix

package interp

import "cmp"

// The EXIT trap sees some of the locals and redirections of the command that
// ended the shell, and not others. Which depends on how far bash has unwound its
// stack by then, and that on why the shell ends.

// place is a height of the shell's stacks, to which it can be unwound.
type place struct {
	set                  bool
	redirections, scopes int
}

func (sh *shell) here() place { return place{true, len(sh.displaced), sh.vars.Depth()} }

// closeScope suits defer, since a halt may replace sh.vars meanwhile.
func (sh *shell) closeScope(depth int) { sh.vars.Pop(depth) }

func (sh *shell) unwind(to place) {
	if to.set {
		sh.restore(to.redirections)
		sh.closeScope(to.scopes + 1)
	}
}

func (sh *shell) exitTrapIsDue() bool { return sh.traps.m[trapExit] != "" && !sh.trapping[trapExit] }

// exit ends the shell as the builtin does. A function's trap sees its locals.
func (sh *shell) exit(status int) {
	if sh.exitTrapIsDue() && sh.vars.FunctionDepth() == 0 {
		sh.unwind(sh.inText)
	}
	sh.exitHere(status)
}

func (sh *shell) exitHere(status int) { panic(jump{kind: exitShell, status: sh.runExitTrap(status)}) }

// exitOnFailure ends the shell for set -e.
func (sh *shell) exitOnFailure() {
	if sh.exitTrapIsDue() {
		switch sh.unwind(sh.inCall); {
		case sh.vars.FunctionDepth() == 0:
			sh.unwind(sh.inText)
		case sh.subshells == 0, sh.inText.set:
			sh.closeScope(sh.ownScopes + 1)
		}
	}
	sh.exitHere(sh.status)
}

// exitOnError ends the shell for an error in an expansion: under set -e, on the spot.
func (sh *shell) exitOnError() {
	if sh.exitTrapIsDue() && !sh.options[optErrexit] {
		sh.unwind(cmp.Or(sh.inText, place{set: true, scopes: sh.ownScopes}))
	}
	sh.exitHere(sh.fatalStatus())
}

// runExitTrap runs the EXIT trap once, and returns the status to exit with.
func (sh *shell) runExitTrap(status int) int {
	if !sh.exitTrapIsDue() {
		return status
	}
	sh.status, sh.tolerant = status, 0
	sh.traceLevel--
	if caught := sh.protect(func() { sh.runTrap(trapExit) }); caught.kind >= exitShell {
		status = caught.status
	}
	sh.traps.remove(trapExit)
	return status
}
