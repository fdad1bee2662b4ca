//go:build unix

package interp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// list runs statements, and leaves the status in sh.status. last says that the
// shell has nothing to do afterwards, so that a program may take its place.
func (sh *shell) list(list tree.List, last bool) {
	for i, s := range list {
		if sh.stmt(s, last && i == len(list)-1); sh.flow != flowOn {
			return
		}
	}
}

// condition runs a list whose failure is no error.
func (sh *shell) condition(list ...*tree.Stmt) bool {
	sh.tolerant++
	sh.list(list, false)
	sh.tolerant--
	return sh.status == 0
}

func (sh *shell) stmt(s *tree.Stmt, last bool) {
	if sh.attend(); sh.flow != flowOn || sh.options[optNoexec] && !sh.interactive {
		return
	}
	if sh.depth++; sh.depth > maxDepth {
		sh.overLimit("commands are nested more than %d deep", maxDepth)
	}
	sh.line = s.Line
	switch {
	case s.Background:
		sh.background(s)
	case s.Negated:
		// bash excuses the commands inside only if set -e was on beforehand.
		excuse := statusOf(!sh.options[optErrexit])
		sh.tolerant += excuse
		sh.command(s, false)
		if sh.tolerant -= excuse; sh.flow != flowReturn {
			sh.status = statusOf(sh.status != 0)
		}
	default:
		// A function that sets an ERR trap and fails does not spring it.
		trapped := len(sh.traps.m) > 0 && sh.traps.m[trapErr] != "" && sh.staged != s
		if sh.command(s, last) && sh.status != 0 {
			sh.failed(s, trapped)
		}
	}
	sh.depth--
	sh.attend()
}

// failed runs the ERR trap and applies set -e.
func (sh *shell) failed(s *tree.Stmt, trapped bool) {
	if sh.tolerant > 0 || sh.flow != flowOn {
		return
	}
	if trapped {
		sh.line = s.Line
		sh.runTrap(trapErr)
	}
	if sh.attend(); sh.options[optErrexit] && sh.flow == flowOn {
		sh.exitOnFailure()
	}
}

func (sh *shell) setStatus(status int) { sh.status, sh.lastStatus, sh.pipeStatus = status, status, nil }

// command runs s, and reports whether the status is its own rather than that of
// a command inside it, which has already answered to set -e.
func (sh *shell) command(s *tree.Stmt, last bool) (own bool) {
	mark := len(sh.expiring)
	switch c := s.Command.(type) {
	case *tree.Simple:
		if own = sh.announce(s); own {
			sh.setStatus(sh.simple(s, c, last))
		}
	case *tree.Subshell:
		sh.setStatus(sh.parenthesized(s, c, last))
		own = true
	default:
		if len(s.Redirects) == 0 {
			own = sh.compound(s, last)
		} else {
			own = sh.redirected(s, last)
		}
	}
	sh.expire(mark)
	return own
}

func (sh *shell) redirected(s *tree.Stmt, last bool) (own bool) {
	mark := len(sh.displaced)
	defer sh.restore(mark)
	if !sh.redirect(s.Redirects) {
		sh.setStatus(1)
		return true
	}
	if last && sh.disposable() {
		sh.settle(mark)
	}
	return sh.compound(s, last)
}

func (sh *shell) compound(s *tree.Stmt, last bool) (own bool) {
	switch c := s.Command.(type) {
	case *tree.AndOr:
		if sh.condition(c.Left) != c.Or && sh.flow == flowOn {
			sh.stmt(c.Right, last)
		}
	case *tree.Pipeline:
		sh.pipeline(s, c)
		return true
	case *tree.Group:
		sh.list(c.Body, false)
	case *tree.If:
		sh.ifClause(c)
	case *tree.While:
		sh.while(c)
	case *tree.For:
		sh.forWords(s, c)
	case *tree.ArithFor:
		sh.forArithmetic(s, c)
	case *tree.Case:
		sh.caseClause(s, c)
	case *tree.Function:
		sh.status = sh.define(c)
	case *tree.ArithCommand:
		if own = sh.announce(s); own {
			value, ok := sh.arithmeticCommand(c.Expression)
			sh.setStatus(statusOf(ok && value != 0))
		}
	case *tree.Test:
		if own = sh.announce(s); own {
			sh.setStatus(sh.conditional(c))
		}
	case *tree.Time:
		sh.timed(c)
	case *tree.Coproc:
		sh.startCoprocess(s, c)
	}
	return own
}

func (sh *shell) ifClause(c *tree.If) {
	switch holds := sh.condition(c.Condition...); {
	case sh.flow != flowOn:
	case holds:
		sh.list(c.Then, false)
	case c.Else != nil:
		sh.list(c.Else, false)
	default:
		sh.status = 0
	}
}

// leaveLoop takes a break or continue, and reports whether the loop is over.
func (sh *shell) leaveLoop() bool {
	if sh.flow == flowOn || sh.flow == flowReturn {
		return sh.flow == flowReturn || sh.options[optNoexec] && !sh.interactive
	}
	if sh.levels--; sh.levels > 0 {
		return true
	}
	broken := sh.flow == flowBreak
	sh.flow = flowOn
	return broken
}

func (sh *shell) while(c *tree.While) {
	status := 0
	for sh.loops++; ; {
		if holds := sh.condition(c.Condition...); sh.flow == flowOn {
			if holds == c.Until {
				break
			}
			sh.list(c.Body, false)
		}
		if status = sh.status; sh.leaveLoop() {
			break
		}
	}
	sh.loops--
	sh.status = status
}

func (sh *shell) forWords(s *tree.Stmt, c *tree.For) {
	if !tree.IsName(c.Name) {
		sh.warn("`%s': not a valid identifier", c.Name)
		sh.status = 1
		return
	}
	words := sh.fields(c.Words...)
	if len(words) == 0 {
		sh.status = 0
		return
	}
	sh.loops++
	defer func() { sh.loops-- }()
	if c.Select {
		sh.menu(c, words)
		return
	}
	for _, word := range words {
		if sh.line = s.Line; sh.options[optXtrace] {
			sh.trace(s.Header())
		}
		if !sh.announce(s) {
			continue
		}
		if v := sh.vars.Get(c.Name); v.Is(vars.Nameref) && !v.Is(vars.ReadOnly) {
			sh.vars.Edit(c.Name).Set(word)
		} else if !sh.set(c.Name, word) {
			sh.status = 1
			return
		}
		if sh.list(c.Body, false); sh.leaveLoop() {
			return
		}
	}
}

// menu is the select loop.
func (sh *shell) menu(c *tree.For, words []string) {
	for show := true; ; {
		for i := 0; show && i < len(words); i++ {
			sh.printError(fmt.Sprintf("%*d) %s\n", len(strconv.Itoa(len(words))), i+1, words[i]))
		}
		sh.printError(sh.valueOr("PS3", "#? "))
		if sh.builtin = "read"; builtinRead(sh, nil, nil) != 0 {
			sh.print("\n")
			sh.status = 1
			return
		}
		reply := sh.value("REPLY")
		if show = reply == ""; show {
			continue
		}
		choice := ""
		if n, ok := parseInteger(reply); ok && n >= 1 && n <= int64(len(words)) {
			choice = words[n-1]
		}
		if !sh.set(c.Name, choice) {
			sh.status = 1
			return
		}
		if sh.list(c.Body, false); sh.leaveLoop() {
			return
		}
		show = sh.value("REPLY") == ""
	}
}

func (sh *shell) forArithmetic(s *tree.Stmt, c *tree.ArithFor) {
	status := 0
	evaluate := func(a *tree.Arith) (value int64, ok bool) {
		sh.line = s.Line
		sh.announce(s)
		if value, ok = sh.arithmeticCommand(a); !ok {
			status = 1
		}
		return value, ok
	}
	sh.loops++
	for _, ok := evaluate(c.Init); ok; _, ok = evaluate(c.Step) {
		if value, _ := evaluate(c.Condition); value == 0 {
			break
		}
		sh.list(c.Body, false)
		if status = sh.status; sh.leaveLoop() {
			break
		}
	}
	sh.loops--
	sh.status = status
}

func (sh *shell) caseClause(s *tree.Stmt, c *tree.Case) {
	if sh.options[optXtrace] {
		sh.trace(strings.TrimSuffix(s.Header(), " "))
	}
	if !sh.announce(s) {
		return
	}
	subject, status, falling := sh.text(c.Subject), 0, false
	matches := func(word *tree.Word) bool { return sh.matches(word, subject, sh.matchFlags(subject)) }
	for i := range c.Arms {
		arm := &c.Arms[i]
		if !falling && !slices.ContainsFunc(arm.Patterns, matches) {
			continue
		}
		if status = 0; len(arm.Body) > 0 {
			sh.list(arm.Body, false)
			status = sh.status
		}
		if falling = arm.End == syntax.Fallthrough; arm.End == syntax.Break || sh.flow != flowOn {
			break
		}
	}
	sh.status = status
}
