package parse

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// correct changes the tree where the parser groups things unlike bash, and
// puts back the text that was hidden from it.
func (d *draft) correct(root *syntax.Stmt) (problem *Error) {
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		if node == nil {
			depth--
			return true
		}
		if problem != nil {
			return false
		}
		switch node := node.(type) {
		case *syntax.Stmt:
			if problem = detachFunction(node); problem == nil {
				problem = d.findSubshell(node)
			}
		case *syntax.TimeClause:
			endTimeOptions(node)
		case *syntax.TestClause:
			node.X = regroup(node.X)
		case *syntax.Lit:
			if d.restoring {
				node.ValuePos, node.ValueEnd = d.clamp(node.ValuePos), d.clamp(node.ValueEnd)
				node.Value = d.restore(node.Value, int(node.ValuePos.Offset()))
			}
		case *syntax.SglQuoted:
			if d.restoring {
				node.Value = d.restore(node.Value, int(node.Right.Offset())-len(node.Value))
			}
		}
		if depth++; depth > maxTreeDepth {
			problem = &Error{offset: int(root.Pos().Offset()), Message: errTooDeep.Error(), final: true}
		}
		return problem == nil
	})
	return problem
}

// endTimeOptions takes away the -- after time, which the parser leaves to the command.
func endTimeOptions(clause *syntax.TimeClause) {
	for first := clause.Stmt; first != nil; {
		switch command := first.Cmd.(type) {
		case *syntax.BinaryCmd:
			first = command.X
			continue
		case *syntax.CallExpr:
			if len(command.Assigns) == 0 && len(command.Args) > 1 && command.Args[0].Lit() == "--" {
				command.Args, clause.PosixFormat = command.Args[1:], true
			}
		}
		return
	}
}

func (d *draft) clamp(pos syntax.Pos) syntax.Pos {
	return syntax.NewPos(min(pos.Offset(), uint(len(d.text))), pos.Line(), pos.Col())
}

func (d *draft) restore(value string, start int) string {
	if start < 0 || start+len(value) > len(d.text) || strings.IndexByte(value, hidden) < 0 {
		return value
	}
	original := d.text[start : start+len(value)]
	for i := range len(value) {
		if value[i] != hidden && value[i] != original[i] {
			return value
		}
	}
	return original
}

// detachFunction turns f() ({ a; } && b), as the parser reads it, into
// (f() { a; }) && b.
func detachFunction(statement *syntax.Stmt) *Error {
	function, ok := statement.Cmd.(*syntax.FuncDecl)
	if !ok {
		return nil
	}
	if list, ok := function.Body.Cmd.(*syntax.BinaryCmd); ok {
		statement.Cmd = list
		for {
			inner, ok := list.X.Cmd.(*syntax.BinaryCmd)
			if !ok {
				break
			}
			list = inner
		}
		function.Body, list.X = list.X, &syntax.Stmt{Position: function.Position, Cmd: function}
	}
	switch function.Body.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.LetClause, *syntax.FuncDecl, *syntax.TimeClause:
		return &Error{offset: int(function.Body.Pos().Offset()), Message: "a function's body is a compound command"}
	}
	return nil
}

// findSubshell parses the body of a subshell that was masked, or that was taken
// for the pattern !(...).
func (d *draft) findSubshell(statement *syntax.Stmt) (problem *Error) {
	switch command := statement.Cmd.(type) {
	case *syntax.Subshell:
		for _, m := range d.masks {
			if m.stands == forSubshell && m.start == int(command.Lparen.Offset()) {
				command.Stmts, problem = d.parseRange(m.start+1, m.start+len(m.text)-1)
			}
		}
	case *syntax.CallExpr:
		if len(command.Assigns) > 0 || len(command.Args) != 1 || len(command.Args[0].Parts) != 1 {
			break
		}
		if pos := command.Pos(); slices.Contains(d.masks, mask{int(pos.Offset()), "::::", forArithmetic}) {
			right := syntax.NewPos(pos.Offset()+2, pos.Line(), pos.Col()+2)
			zero := &syntax.Lit{ValuePos: right, ValueEnd: right, Value: "0"}
			statement.Cmd = &syntax.ArithmCmd{Left: pos, Right: right, X: &syntax.Word{Parts: []syntax.WordPart{zero}}}
		}
		if glob, ok := command.Args[0].Parts[0].(*syntax.ExtGlob); ok && glob.Op == syntax.GlobExcept {
			subshell := &syntax.Subshell{Lparen: glob.OpPos, Rparen: glob.Pattern.End()}
			subshell.Stmts, problem = d.parseRange(int(glob.OpPos.Offset())+2, int(glob.End().Offset())-1)
			statement.Cmd, statement.Negated = subshell, !statement.Negated
		}
	}
	return problem
}

func (d *draft) parseRange(start, end int) ([]*syntax.Stmt, *Error) {
	if d.spent += end; d.depth > 16 || d.overspent() {
		return nil, &Error{offset: start, Message: errTooDeep.Error(), final: true}
	}
	inner := draft{text: strings.Repeat(" ", start) + d.text[start:end], depth: d.depth + 1, spent: d.spent}
	statements, err := inner.parse(newParser())
	d.spent = inner.spent
	return statements, err
}

// regroup gives !, && and || in [[ ]] their precedence. The parser lets each
// take everything to its right.
func regroup(test syntax.TestExpr) syntax.TestExpr {
	var alternatives, terms syntax.TestExpr
	var or, and *syntax.BinaryTest
	join := func(operator *syntax.BinaryTest, left, right syntax.TestExpr) syntax.TestExpr {
		if left == nil {
			return right
		}
		operator.X, operator.Y = left, right
		return operator
	}
	for {
		var negations []*syntax.UnaryTest
		for not, ok := test.(*syntax.UnaryTest); ok && not.Op == syntax.TsNot; not, ok = test.(*syntax.UnaryTest) {
			negations, test = append(negations, not), not.X
		}
		operator, more := test.(*syntax.BinaryTest)
		term := test
		if more = more && (operator.Op == syntax.AndTest || operator.Op == syntax.OrTest); more {
			term, test = operator.X, operator.Y
		}
		if group, ok := term.(*syntax.ParenTest); ok {
			group.X = regroup(group.X)
		}
		for _, not := range negations {
			not.X, term = term, not
		}
		terms = join(and, terms, term)
		if more && operator.Op == syntax.AndTest {
			and = operator
			continue
		}
		alternatives, terms, or = join(or, alternatives, terms), nil, operator
		if !more {
			return alternatives
		}
	}
}
