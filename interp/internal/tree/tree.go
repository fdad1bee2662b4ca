// Package tree is the form in which commands are run and printed. It is lowered
// from mvdan/sh's AST, which supplies the grammar. Words are taken from the
// source text and interpreted here, as bash interprets them.
//
// A tree never changes, so subshells share it.
package tree

import (
	"slices"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// List is statements to run in order.
type List []*Stmt

// Stmt is a command with what can be attached to any command.
type Stmt struct {
	Command             Command
	Redirects           []*Redirect
	Line                int
	Negated, Background bool
}

// IsSimple reports whether the command is a *Simple. s may be nil.
func (s *Stmt) IsSimple() bool {
	if s == nil {
		return false
	}
	_, simple := s.Command.(*Simple)
	return simple
}

// Command is one of the types below.
type Command interface{ print(*printer) }

// Simple is assignments, a command's name and its arguments.
type Simple struct {
	Assigns, Words []*Word
	// Declares is set when the name is that of a builtin, such as local, whose
	// arguments may be assignments.
	Declares bool
}

// WithKeywords returns the command as set -k reads it, with every assignment
// before the name.
func (c *Simple) WithKeywords() *Simple {
	out := &Simple{Assigns: slices.Clone(c.Assigns), Declares: c.Declares}
	for _, word := range c.Words {
		if word.Assign != nil {
			out.Assigns = append(out.Assigns, word)
		} else {
			out.Words = append(out.Words, word)
		}
	}
	return out
}

// Pipeline has two stages or more.
type Pipeline struct{ Stages List }

// AndOr is Left && Right, or Left || Right.
type AndOr struct {
	Left, Right *Stmt
	Or          bool
}

// Group is { Body; }.
type Group struct{ Body List }

// Subshell is ( Body ).
type Subshell struct{ Body List }

// If holds an elif as an If in Else.
type If struct{ Condition, Then, Else List }

// While is a while or until loop.
type While struct {
	Until           bool
	Condition, Body List
}

// For is a for or select loop over words.
type For struct {
	Select bool
	Name   string
	Words  []*Word
	Body   List
}

// ArithFor is for ((Init; Condition; Step)).
type ArithFor struct {
	Init, Condition, Step *Arith
	Body                  List
}

// Case is a case statement.
type Case struct {
	Subject *Word
	Arms    []Arm
}

// Arm is one branch of a Case.
type Arm struct {
	Patterns []*Word
	Body     List
	End      syntax.CaseOperator
}

// Function is a definition. Most are never called, so the body is lowered on
// first use.
type Function struct {
	Name string
	Line int
	Body func() *Stmt
}

// ArithCommand is (( Expression )).
type ArithCommand struct{ Expression *Arith }

// Test is [[ ]] or a part of it. Operator is "!" or "(" with Left; "&&" or "||"
// with Left and Right; a unary operator with X; or a binary one with X and Y.
type Test struct {
	Operator    string
	Left, Right *Test
	X, Y        *Word
}

// Time is the time keyword. Stmt may be nil.
type Time struct {
	Posix bool
	Stmt  *Stmt
}

// Coproc is the coproc keyword.
type Coproc struct {
	Name string
	Stmt *Stmt
}

// Redirect is a redirection.
type Redirect struct {
	Operator syntax.RedirOperator
	// FD is the descriptor that is redirected, unless Variable names the
	// variable of {name}>file.
	FD       int
	Variable string
	Target   *Word
	// Document is a here-document's body.
	Document *Word
}

// Substitution is the commands in $( ), backquotes, <( ) or >( ). They are
// parsed when first run.
type Substitution struct {
	Source string

	once sync.Once
	body List
	err  error
}

// Body returns the commands, calling parse only the first time.
func (s *Substitution) Body(parse func(source string) (List, error)) (List, error) {
	s.once.Do(func() { s.body, s.err = parse(s.Source) })
	return s.body, s.err
}
