package walk

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse/pattern"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var unknown = []string{argv.Unknown}

// parameter returns the values of $x, and whether they are separate words, as in "$@".
func (e *expansion) parameter(p *syntax.ParamExp, quoted bool) (values []string, separate bool) {
	if p.Param == nil || p.Excl || p.Length || p.Slice != nil || p.Names != 0 {
		e.sideEffects(p, e.state)
		return unknown, false
	}
	name, s := p.Param.Value, e.state
	values, separate = e.read(p)
	if p.Repl != nil {
		old, replacement := e.walker.text(p.Repl.Orig, s), e.walker.text(p.Repl.With, s)
		isPlain := !strings.ContainsAny(old, "*?[(#%\\\x00") && !strings.ContainsAny(replacement, `&\`)
		if len(values) != 1 || old == "" || !isPlain || !argv.Known(values[0]) || len(values[0])*len(replacement) > maxText {
			return unknown, false
		}
		count := 1
		if p.Repl.All {
			count = -1
		}
		return []string{strings.Replace(values[0], old, replacement, count)}, false
	}
	if p.Exp == nil {
		if len(values) == 0 && s.stopsOnUnset && !separate {
			return unknown, false
		}
		return values, separate
	}
	operator, value := p.Exp.Op.String(), strings.Join(values, " ")
	if len(values) <= 1 && (operator[0] == '#' || operator[0] == '%') {
		return []string{e.trim(value, p.Exp)}, false
	}
	operand := e.walker.text(p.Exp.Word, s)
	if quoted && p.Exp.Word != nil && strings.ContainsAny(e.spelling(p.Exp.Word), `'\~`) {
		operand = taint(operand) // inside double quotes these mean something else
	}
	missing := len(values) == 0 || value == "" && operator[0] == ':'
	switch operator = strings.TrimPrefix(operator, ":"); {
	case !argv.Known(value):
		return unknown, false
	case operator == "=" && missing:
		s.set(name, operand)
		return []string{operand}, false
	case operator == "-" && missing, operator == "+" && !missing:
		if !quoted && !e.whole && p.Exp.Word != nil {
			if s.separators() != blanks && strings.Contains(e.spelling(p.Exp.Word), "@") {
				return unknown, false // bash then joins a list's words in a way of its own
			}
			outer := e.inOperand
			e.inOperand = true
			e.parts(p.Exp.Word.Parts, false)
			e.inOperand = outer
			return nil, true
		}
		return []string{operand}, false
	case operator == "+":
		return nil, false
	case operator == "?" && missing:
		s.set(name, argv.Unknown) // the shell stops here
		return unknown, false
	case operator == "-", operator == "=", operator == "?":
		return values, separate
	}
	return unknown, false
}

func (e *expansion) read(p *syntax.ParamExp) (values []string, separate bool) {
	name, s := p.Param.Value, e.state
	position, err := strconv.Atoi(name)
	switch {
	case name == "@" || name == "*":
		return s.args, name == "@"
	case err == nil && position > 0 && argv.AllKnown(s.args[:min(position-1, len(s.args))]):
		return element(s.args, position-1), false
	case !syntax.ValidName(name):
		return unknown, false
	}
	values = s.lookup(name).values
	if p.Index == nil {
		return element(values, 0), false
	}
	index := argv.Unknown
	if word, ok := p.Index.(*syntax.Word); ok {
		index = e.walker.text(word, s)
	}
	if index == "@" || index == "*" {
		return values, index == "@"
	}
	if position, err := strconv.Atoi(index); err == nil && position >= 0 && argv.AllKnown(values) {
		return element(values, position), false
	}
	return unknown, false
}

func element(values []string, i int) []string {
	return values[min(i, len(values)):min(i+1, len(values))]
}

// trim applies ${x#pattern} and its kin.
func (e *expansion) trim(value string, p *syntax.Expansion) string {
	operand, operator := expansion{walker: e.walker, state: e.state, whole: true, isPattern: true}, p.Op.String()
	if p.Word != nil {
		operand.parts(p.Word.Parts, false)
	}
	if !argv.Known(value+string(operand.text)) || strings.Contains(string(operand.text), "(") || len(value) > 4096 {
		return argv.Unknown
	}
	compiled, longest := pattern.Compile(string(operand.pattern), e.state.patternFlags()), len(operator) == 2
	if operator[0] == '#' {
		return value[max(0, compiled.Prefix(value, longest)):]
	}
	return value[:len(value)-max(0, compiled.Suffix(value, longest))]
}

// sideEffects walks the substitutions inside a node whose own value is not
// worked out, and forgets the variables that its arithmetic assigns.
func (w *walker) sideEffects(node syntax.Node, s *state) {
	assigned := func(target syntax.ArithmExpr) {
		if word, ok := target.(*syntax.Word); ok {
			s.set(word.Lit(), argv.Unknown)
		}
	}
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			w.list(node.Stmts, *s, streams{host: w.host})
			return false
		case *syntax.ProcSubst:
			w.list(node.Stmts, *s, streams{host: w.host})
			return false
		case *syntax.BinaryArithm:
			if op := node.Op.String(); strings.HasSuffix(op, "=") && !argv.In(op, "== != <= >=") {
				assigned(node.X)
			}
		case *syntax.UnaryArithm:
			if node.Op == syntax.Inc || node.Op == syntax.Dec {
				assigned(node.X)
			}
		}
		return true
	})
}

// tested forgets the empty variables that a test looks at: what follows is
// probably guarded against them, as in [ -n "$dir" ] && rm -rf "$dir"/*.
func (w *walker) tested(node syntax.Node, s *state) {
	syntax.Walk(node, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil {
			if syntax.ValidName(p.Param.Value) && s.get(p.Param.Value) == "" {
				s.set(p.Param.Value, argv.Unknown)
			} else if len(s.args) == 0 && strings.Contains("123456789#@*", p.Param.Value) {
				s.args = unknown
			}
		}
		return true
	})
}

func (w *walker) assignment(a *syntax.Assign, s *state) {
	name, values := a.Name.Value, unknown
	switch {
	case a.Index != nil:
		w.sideEffects(a, s)
	case a.Array != nil:
		if values = nil; a.Append {
			values = append(values, s.lookup(name).values...)
		}
		for _, item := range a.Array.Elems {
			if item.Index != nil || item.Value == nil || len(values) > maxValues {
				w.sideEffects(a, s)
				values = unknown
				break
			}
			values = append(values, w.fields([]*syntax.Word{item.Value}, s)...)
		}
	case a.Append:
		values = []string{s.get(name) + w.text(a.Value, s)}
	default:
		values = []string{w.text(a.Value, s)}
	}
	if len(argv.At(values, 0)) > maxText {
		values = unknown
	}
	s.set(name, values...)
}

func (w *walker) declare(clause *syntax.DeclClause, s *state) {
	variant, flags := clause.Variant.Value, ""
	for _, a := range clause.Args {
		if a.Name == nil {
			for _, word := range w.fields([]*syntax.Word{a.Value}, s) {
				if name, value, _ := strings.Cut(word, "="); argv.IsFlag(word) {
					flags += word
				} else if !argv.Known(name) {
					s.unsetUnknown = true
				} else if argv.IsAssignment(word) {
					s.set(name, value)
				}
			}
			continue
		}
		name := a.Name.Value
		isLocal := len(w.calling) > 0 && argv.In(variant, "local declare typeset") && !strings.ContainsAny(flags, "gp")
		if !a.Naked {
			w.assignment(a, s)
		} else if isLocal {
			s.set(name)
		}
		if isLocal {
			w.locals = append(w.locals, name)
		}
		if variant == "export" || strings.Contains(flags, "x") {
			s.export(name)
		}
		if strings.Contains(flags, "n") && variant != "export" {
			s.forget()
		}
		if strings.ContainsAny(flags, "inluA") {
			s.put(name, variable{values: unknown, odd: true})
		}
	}
}

// afterFileTest notes on which path a test has found a file missing, as in
// [ -f .env ] || cp .env.example .env. The test has a word on each line.
func afterFileTest(test string, result outcome) outcome {
	test, negated := strings.CutPrefix(strings.TrimSuffix(test, "\n]"), "!\n")
	operator, file, _ := strings.Cut(test, "\n")
	if !argv.In(operator, "-e -f -s") {
		return result
	}
	missing := &result.failed
	if negated {
		missing = &result.ok
	}
	missing.absent = facts.Real(facts.Abs(missing.dir, file))
	return result
}

// testWords returns a test of one file as afterFileTest takes it.
func (w *walker) testWords(test syntax.TestExpr, s state) string {
	unary, ok := test.(*syntax.UnaryTest)
	if !ok {
		return ""
	}
	if word, ok := unary.X.(*syntax.Word); ok && word.Lit() != "" {
		return unary.Op.String() + "\n" + w.text(word, &s)
	}
	return unary.Op.String() + "\n" + w.testWords(unary.X, s)
}
