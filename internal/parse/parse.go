// Package parse turns bash source into mvdan/sh's AST. The policy and the
// runner both parse through it, so that they see the same tree.
package parse

import (
	"errors"
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Error is a syntax error.
type Error struct {
	Line, Column int
	Message      string
	// Incomplete is set when more input could still make the source valid.
	Incomplete bool
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: syntax error: %s", e.Line, e.Column, e.Message)
}

// Script parses source as a whole. After a syntax error, which is an *Error,
// it also returns the statements before it, because bash runs those.
func Script(source string) ([]*syntax.Stmt, error) {
	var statements []*syntax.Stmt
	for statement, err := range syntax.NewParser(syntax.Variant(syntax.LangBash)).StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			return statements, describe(err)
		}
		statements = append(statements, statement)
	}
	return statements, nil
}

func describe(err error) *Error {
	if cause, ok := errors.AsType[syntax.ParseError](err); ok {
		return &Error{int(cause.Pos.Line()), int(cause.Pos.Col()), cause.Text, cause.Incomplete}
	}
	return &Error{Line: 1, Column: 1, Message: err.Error()}
}
