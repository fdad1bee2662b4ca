//go:build unix

package interp

import (
	"slices"
	"strings"
	"unicode/utf8"

	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

func (sh *shell) simple(s *tree.Stmt, c *tree.Simple, last bool) int {
	if sh.substituted = false; sh.options[optKeyword] {
		c = c.WithKeywords()
	}
	args, form := sh.arguments(c)
	if len(args) == 0 {
		return sh.assignments(s, c)
	}
	if len(c.Assigns) == 0 && len(s.Redirects) == 0 {
		sh.traceCommand(args)
		sh.written = form
		return sh.dispatch(args, last)
	}
	return sh.decorated(s, c, args, form, last)
}

// written is what some builtins need to know of how their command was written.
type written struct {
	// lists holds the name=(...) among the arguments, by their text.
	lists map[string][]listItem
	// elements are the arguments of unset that were written as name[subscript].
	elements []string
	// prefixScope is the depth of the assignments before the name, or 0.
	prefixScope int
}

// arguments expands a command's words. A declaration's name=(...) stays as text.
func (sh *shell) arguments(c *tree.Simple) (args []string, form written) {
	args = make([]string, 0, len(c.Words))
	for _, word := range c.Words {
		a := word.Assign
		switch {
		case a == nil && len(args) > 0 && args[0] == "unset" && word.IsElement():
			before := len(args)
			args = sh.appendFields(args, word)
			form.elements = append(form.elements, args[before:]...)
		case a != nil && !c.Declares && !a.IsList && sh.options[optPosix]:
			args = sh.appendFields(args, tree.NewPlainWord(word.Text)) // no tilde after the =
		case a == nil || !c.Declares && !a.IsList:
			args = sh.appendFields(args, word)
		case !c.Declares:
			args = append(args, sh.text(word))
		case a.IsList:
			if form.lists == nil {
				form.lists = map[string][]listItem{}
			}
			keyed := sh.variable(a.Name).Is(vars.Associative) ||
				slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") && strings.Contains(arg, "A") })
			form.lists[word.Text], args = sh.expandList(a.List, keyed), append(args, word.Text)
		case word.Braces && sh.options[optBraceexpand]:
			args = sh.appendFields(args, word)
		default:
			args = append(args, sh.text(word))
		}
	}
	return args, form
}

// assignments runs a command that has no name.
func (sh *shell) assignments(s *tree.Stmt, c *tree.Simple) int {
	for _, word := range c.Assigns {
		if !sh.assignWord(word) {
			sh.discard()
		}
	}
	sh.lastArg = ""
	if len(s.Redirects) > 0 {
		defer sh.restore(len(sh.displaced))
		if !sh.redirect(s.Redirects) {
			return 1
		}
	}
	if sh.substituted {
		return sh.status
	}
	return 0
}

// decorated runs a command that has assignments or redirections.
func (sh *shell) decorated(s *tree.Stmt, c *tree.Simple, args []string, form written, last bool) int {
	special := sh.options[optPosix] && isSpecialBuiltin(args[0])
	// Redirections are expanded without the assignments, but after them.
	var temporary []binding
	if special {
		sh.assignments(&tree.Stmt{}, c)
		for _, word := range c.Assigns {
			name := word.Assign.Name
			if sh.vars.IsTemporary(sh.vars.Get(name)) {
				sh.vars.Edit(name).Change(vars.Marked, 0)
			}
			sh.vars.Edit(name).Change(vars.Exported, 0)
		}
	} else if len(c.Assigns) > 0 {
		temporary = sh.expandBindings(c.Assigns)
	}
	sh.traceCommand(args)
	mark, outerCall := len(sh.displaced), sh.inCall
	defer func() {
		sh.restore(mark)
		sh.inCall = outerCall
	}()
	if len(s.Redirects) > 0 {
		sh.inCall = sh.here()
	}
	if !sh.redirectCommand(args[0], s.Redirects) {
		if special && !sh.interactive {
			sh.exit(1)
		}
		return 1
	}
	if last = last && (len(s.Redirects) == 0 || sh.subshells > 0); last && sh.disposable() {
		sh.settle(mark)
	}
	if len(temporary) > 0 {
		form.prefixScope = sh.vars.Push(false)
		defer sh.unbind(temporary, form.prefixScope, args[0])
		for _, b := range temporary {
			sh.bind(b, form.prefixScope)
		}
	}
	sh.written, sh.keepRedirects = form, false
	status := sh.dispatch(args, last)
	if sh.keepRedirects && (args[0] == "exec" || args[0] == "command") {
		sh.settle(mark)
	}
	sh.keepRedirects = false
	return status
}

// redirectCommand keeps an error in a program's redirections from ending the
// shell, because bash expands those in the child.
func (sh *shell) redirectCommand(name string, redirects []*tree.Redirect) (ok bool) {
	if len(redirects) == 0 || sh.functions.m[name] != nil || sh.hasBuiltin(name) {
		return sh.redirect(redirects)
	}
	exiting := sh.trapping[trapExit]
	sh.trapping[trapExit] = true
	caught := attempt(func() { ok = sh.redirect(redirects) })
	if sh.trapping[trapExit] = exiting; caught.kind == haltAll {
		panic(caught)
	}
	return ok
}

// dispatch runs a function, a builtin or a program.
func (sh *shell) dispatch(args []string, last bool) (status int) {
	if f := sh.functions.m[args[0]]; f != nil && (!sh.options[optPosix] || !isSpecialBuiltin(args[0])) {
		status = sh.call(f, args)
	} else if b, found := sh.findBuiltin(args[0]); found {
		status = sh.runBuiltin(b, args, last)
	} else {
		status = sh.program(launch{args: args, last: last})
	}
	sh.lastArg = args[len(args)-1]
	return status
}

// disposable reports whether the shell may vanish with its last command.
func (sh *shell) disposable() bool {
	for number, action := range sh.traps.m {
		if action != "" && number != trapDebug && number != trapReturn && (number != trapErr || !sh.solitary && !sh.stagesSimple()) {
			return false
		}
	}
	return !sh.interactive
}

// stagesSimple reports whether the shell exists only to run one simple command
// of a pipeline or a job. Its failure is then for the parent's ERR trap.
func (sh *shell) stagesSimple() bool { return sh.staged.IsSimple() }

// binding is an assignment that lasts for one command.
type binding struct{ name, value string }

func (sh *shell) expandBindings(words []*tree.Word) (bindings []binding) {
	depth := sh.vars.Push(false)
	defer sh.closeScope(depth)
	for _, word := range words {
		a := word.Assign
		if a.Subscript != nil {
			sh.warn("`%s[%s]': not a valid identifier", a.Name, a.Subscript.Text)
			continue
		}
		value := sh.text(a.Value)
		name, _, v := sh.resolve(a.Name, nil)
		if v.Is(vars.ReadOnly) {
			if sh.complain("%s: readonly variable", name); sh.options[optPosix] {
				panic(jump{kind: discardLine, status: 1})
			}
			continue
		}
		if a.Append {
			old, _ := v.Value()
			value = sh.convert(v, old, value, true)
		}
		if sh.options[optXtrace] {
			sh.trace(name + "=" + tracedValue(value))
		}
		bindings = append(bindings, binding{name, value})
		sh.bind(binding{name, value}, depth)
	}
	return bindings
}

func (sh *shell) bind(b binding, depth int) {
	v := sh.vars.EditAt(b.name, depth)
	v.Set(b.value)
	v.Change(vars.Exported, 0)
	if b.name == "PATH" {
		sh.hashed.clear()
	}
}

// unbind ends the bindings of a command. One that the command has exported or
// made read-only outlasts it, except after eval or source outside any function.
func (sh *shell) unbind(bindings []binding, depth int, command string) {
	lasts := sh.vars.FunctionDepth() > 0 || command != "eval" && command != "source" && command != "."
	for _, b := range bindings {
		if v := sh.vars.Get(b.name); lasts && v.Is(vars.Marked) && v.Depth() == depth {
			sh.vars.Promote(b.name)
			sh.assigned(b.name)
		}
	}
	sh.closeScope(depth)
}

func (sh *shell) traceCommand(args []string) {
	if !sh.options[optXtrace] {
		return
	}
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quote.Traced(arg)
	}
	sh.trace(strings.Join(words, " "))
}

func tracedValue(value string) string {
	if value == "" {
		return ""
	}
	return quote.Traced(value)
}

// trace writes one line of set -x.
func (sh *shell) trace(text string) {
	sh.options[optXtrace] = false
	prefix := sh.prompt(sh.value("PS4"), false)
	sh.options[optXtrace] = true
	if _, size := utf8.DecodeRuneInString(prefix); size > 0 {
		prefix = strings.Repeat(prefix[:size], sh.traceLevel) + prefix
	}
	file := sh.files.Get(2)
	if fd, ok := parseInteger(sh.value("BASH_XTRACEFD")); ok && sh.files.Get(int(fd)) != nil {
		file = sh.files.Get(int(fd))
	}
	_ = file.Write([]byte(prefix + text + "\n")) // bash ignores a failure too
}
