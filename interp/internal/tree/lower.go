package tree

import (
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse"
)

// Lower converts a chunk. Without extglob, patterns such as @(a|b) are a
// syntax error, a *parse.Error, outside [[ ]].
func Lower(chunk parse.Chunk, extglob bool) (List, error) {
	l := lowerer{text: chunk.Text, line: chunk.Line, extglobAt: -1}
	l.findStrays(chunk.Statements)
	list := l.list(chunk.Statements)
	if l.extglobAt >= 0 && !extglob {
		return nil, chunk.Unexpected(l.extglobAt, "this pattern needs `shopt -s extglob` on an earlier line")
	}
	return list, nil
}

type lowerer struct {
	text string
	// line is the number of the line that holds text[offset].
	offset, line int
	extglobAt    int
	strays       []stray
}

func (l *lowerer) at(pos syntax.Pos) int { return min(int(pos.Offset()), len(l.text)) }

func (l *lowerer) lineOf(offset int) int {
	if offset >= l.offset {
		l.line += strings.Count(l.text[l.offset:offset], "\n")
	} else {
		l.line -= strings.Count(l.text[offset:l.offset], "\n")
	}
	l.offset = offset
	return l.line
}

func (l *lowerer) list(statements []*syntax.Stmt) List {
	list := make(List, len(statements))
	for i, statement := range statements {
		list[i] = l.stmt(statement)
	}
	return list
}

func (l *lowerer) stmt(from *syntax.Stmt) *Stmt {
	to := &Stmt{Line: l.lineOf(l.at(from.Pos())), Negated: from.Negated, Background: from.Background}
	to.Command = l.command(from.Cmd)
	simple, _ := to.Command.(*Simple)
	if simple != nil && len(simple.Assigns) == 0 && len(simple.Words) == 1 && simple.Words[0].Text == "!" && len(from.Redirs) == 0 {
		simple.Words, to.Negated = nil, !to.Negated
	} else if simple != nil && from.Cmd != nil {
		to.Line = l.lineOf(l.recognisedAt(from))
	}
	for _, redirect := range from.Redirs {
		r := l.redirect(redirect)
		if r.FD < 0 && simple != nil {
			// A number that is too large for a descriptor is an ordinary word.
			simple.Words, r.FD = append(simple.Words, NewWord(redirect.N.Value)), defaultFD(r.Operator)
		}
		to.Redirects = append(to.Redirects, r)
	}
	return to
}

// recognisedAt returns how far bash has read when it knows a simple command for
// one, which gives the command its line: past an assignment, or past the token
// that shows the first word to be no function's name.
func (l *lowerer) recognisedAt(s *syntax.Stmt) int {
	start := l.at(s.Pos())
	if !strings.Contains(l.text[start:max(start, l.at(s.Cmd.End()))], "\n") {
		return start
	}
	end := parse.AssignmentEnd(l.text, start)
	if call, ok := s.Cmd.(*syntax.CallExpr); ok && len(call.Assigns) > 0 {
		return end
	}
	return parse.AssignmentEnd(l.text, parse.SkipBlanks(l.text, end))
}

func (l *lowerer) command(command syntax.Command) Command {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return l.call(c)
	case *syntax.DeclClause:
		return l.declaration(c)
	case *syntax.LetClause:
		return l.let(c)
	case *syntax.BinaryCmd:
		if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
			return &AndOr{Left: l.stmt(c.X), Right: l.stmt(c.Y), Or: c.Op == syntax.OrStmt}
		}
		return &Pipeline{Stages: l.stages(c)}
	case *syntax.Block:
		return &Group{l.list(c.Stmts)}
	case *syntax.Subshell:
		return &Subshell{l.list(c.Stmts)}
	case *syntax.IfClause:
		return l.ifClause(c)
	case *syntax.WhileClause:
		return &While{Until: c.Until, Condition: l.list(c.Cond), Body: l.list(c.Do)}
	case *syntax.ForClause:
		return l.forClause(c)
	case *syntax.CaseClause:
		out := &Case{Subject: l.word(c.Word)}
		for _, item := range c.Items {
			out.Arms = append(out.Arms, Arm{l.words(item.Patterns), l.list(item.Stmts), item.Op})
		}
		return out
	case *syntax.FuncDecl:
		later := *l
		name := l.text[l.at(c.Name.Pos()):l.at(c.Name.End())]
		return &Function{Name: name, Line: l.line, Body: sync.OnceValue(func() *Stmt { return later.stmt(c.Body) })}
	case *syntax.ArithmCmd:
		return &ArithCommand{newArith(l.text[l.at(c.Left)+2:l.at(c.Right)], 0)}
	case *syntax.TestClause:
		return l.test(c.X)
	case *syntax.TimeClause:
		out := &Time{Posix: c.PosixFormat}
		if c.Stmt == nil {
			return out
		}
		out.Stmt = l.stmt(c.Stmt)
		if inner, ok := out.Stmt.Command.(*Time); ok && !out.Stmt.Negated {
			out.Posix, out.Stmt = out.Posix || inner.Posix, inner.Stmt
		}
		return out
	case *syntax.CoprocClause:
		out := &Coproc{Name: "COPROC", Stmt: l.stmt(c.Stmt)}
		if c.Name != nil {
			out.Name = l.word(c.Name).Text
		}
		return out
	}
	return &Simple{}
}

func (l *lowerer) stages(pipe *syntax.BinaryCmd) (stages List) {
	if left, ok := pipe.X.Cmd.(*syntax.BinaryCmd); ok {
		stages = l.stages(left)
	} else {
		stages = List{l.stmt(pipe.X)}
	}
	if last := stages[len(stages)-1]; pipe.Op == syntax.PipeAll {
		last.Redirects = append(last.Redirects, &Redirect{Operator: syntax.DplOut, FD: 2, Target: NewWord("1")})
	}
	return append(stages, l.stmt(pipe.Y))
}

func (l *lowerer) ifClause(c *syntax.IfClause) *If {
	out := &If{Condition: l.list(c.Cond), Then: l.list(c.Then)}
	switch {
	case c.Else == nil:
	case len(c.Else.Cond) == 0:
		out.Else = l.list(c.Else.Then)
	default:
		out.Else = List{{Line: l.lineOf(l.at(c.Else.Pos())), Command: l.ifClause(c.Else)}}
	}
	return out
}

func (l *lowerer) forClause(c *syntax.ForClause) Command {
	if loop, ok := c.Loop.(*syntax.WordIter); ok {
		out := &For{Select: c.Select, Name: loop.Name.Value, Words: l.words(loop.Items), Body: l.list(c.Do)}
		if !loop.InPos.IsValid() {
			out.Words = []*Word{NewWord(`"$@"`)}
		}
		return out
	}
	loop := c.Loop.(*syntax.CStyleLoop)
	header := l.text[l.at(loop.Lparen)+2 : l.at(loop.Rparen)]
	var parts [3]*Arith
	for i := range parts {
		end := indexUnquoted(header, ';')
		text := strings.TrimLeft(header[:end], " \t\n")
		if text == "" {
			text = "1"
		}
		parts[i], header = newArith(text, 0), header[min(end+1, len(header)):]
	}
	return &ArithFor{parts[0], parts[1], parts[2], l.list(c.Do)}
}

func (l *lowerer) test(expression syntax.TestExpr) *Test {
	operand := func(word syntax.TestExpr, end func(string, int) int) *Word {
		start := l.at(word.Pos())
		return NewWord(l.text[start:end(l.text, start)])
	}
	switch e := expression.(type) {
	case *syntax.ParenTest:
		return &Test{Operator: "(", Left: l.test(e.X)}
	case *syntax.UnaryTest:
		if e.Op == syntax.TsNot {
			return &Test{Operator: "!", Left: l.test(e.X)}
		}
		test := &Test{Operator: l.text[l.at(e.OpPos):][:2], X: operand(e.X, parse.WordEnd)}
		if e.Op == syntax.TsVarSet {
			test.X = newReference(test.X)
		}
		return test
	case *syntax.BinaryTest:
		switch e.Op {
		case syntax.AndTest, syntax.OrTest:
			return &Test{Operator: e.Op.String(), Left: l.test(e.X), Right: l.test(e.Y)}
		case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
			return &Test{Operator: e.Op.String(), X: newReference(operand(e.X, parse.WordEnd)), Y: newReference(operand(e.Y, parse.WordEnd))}
		case syntax.TsReMatch:
			return &Test{Operator: "=~", X: operand(e.X, parse.WordEnd), Y: operand(e.Y, parse.RegexEnd)}
		}
		return &Test{Operator: e.Op.String(), X: operand(e.X, parse.WordEnd), Y: operand(e.Y, parse.WordEnd)}
	}
	return &Test{Operator: "-n", X: operand(expression, parse.WordEnd)}
}

func (l *lowerer) word(from syntax.Node) *Word { return l.wordAt(l.at(from.Pos()), parse.WordEnd) }

func (l *lowerer) wordAt(start int, end func(string, int) int) *Word {
	word := NewWord(l.withStrays(start, end(l.text, start)))
	if word.extglob && l.extglobAt < 0 {
		l.extglobAt = start + strings.IndexByte(l.text[start:], '(')
	}
	return word
}

func (l *lowerer) words(from []*syntax.Word) []*Word {
	words := make([]*Word, len(from))
	for i, word := range from {
		words[i] = l.word(word)
	}
	return words
}

func (l *lowerer) call(c *syntax.CallExpr) *Simple {
	var words []*Word
	for _, assign := range c.Assigns {
		words = append(words, l.wordAt(l.at(assign.Pos()), parse.AssignmentEnd))
	}
	out := &Simple{}
	for _, word := range append(words, l.words(c.Args)...) {
		if word.Assign != nil && len(out.Words) == 0 {
			out.Assigns = append(out.Assigns, word)
		} else {
			out.Words = append(out.Words, word)
		}
	}
	if len(out.Words) > 0 {
		switch out.Words[0].Text {
		case "alias", "declare", "typeset", "local", "export", "readonly":
			out.Declares = true
		}
	}
	return out
}

func (l *lowerer) declaration(c *syntax.DeclClause) *Simple {
	out := &Simple{Words: []*Word{NewWord(c.Variant.Value)}, Declares: c.Variant.Value != "nameref"}
	end := 0
	for _, arg := range c.Args {
		if start := l.at(arg.Pos()); start >= end {
			out.Words = append(out.Words, l.wordAt(start, parse.AssignmentEnd))
			end = parse.AssignmentEnd(l.text, start)
		}
	}
	return out
}

func (l *lowerer) let(c *syntax.LetClause) *Simple {
	out := &Simple{}
	for start, last := l.at(c.Pos()), l.at(c.End()); start < last; {
		var end int
		if start, end = parse.NextElement(l.text, start); start == end {
			break
		}
		out.Words, start = append(out.Words, NewWord(l.text[start:end])), end
	}
	return out
}

func (l *lowerer) redirect(from *syntax.Redirect) *Redirect {
	to := &Redirect{Operator: from.Op, FD: defaultFD(from.Op), Target: l.word(from.Word)}
	if from.N != nil {
		if name, ok := strings.CutPrefix(from.N.Value, "{"); ok {
			to.Variable = strings.TrimSuffix(name, "}")
		} else if number, err := strconv.ParseInt(from.N.Value, 10, 32); err == nil {
			to.FD = int(number)
		} else {
			to.FD = -1
		}
	}
	if from.Op == syntax.Hdoc || from.Op == syntax.DashHdoc {
		body := l.document(from)
		if _, quoted := parse.Delimiter(to.Target.Text); quoted {
			to.Document = literalWord(body)
		} else {
			to.Document = scanWord(body, context{mode: hereDocument})
		}
	}
	return to
}

func defaultFD(operator syntax.RedirOperator) int {
	if operator.String()[0] == '<' {
		return 0
	}
	return 1
}
