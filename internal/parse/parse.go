// Package parse turns bash source into mvdan/sh's AST. The policy and the
// runner both parse through it, so that they see the same tree.
//
// bash keeps a word as text until it expands it, so it accepts words that
// mvdan/sh rejects. Such a piece is masked with a stand-in of the same length
// and parsed again. Offsets in the tree therefore always point into the real
// source, from which the runner takes its words; lines and columns may not.
package parse

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on what is parsed.
const (
	// MaxSource is the size in bytes of the largest script or command.
	MaxSource = 128 << 20
	// MaxNesting is how deep quotes and expansions may nest.
	MaxNesting = 500
	// maxFrames bounds the parser's recursion, and maxTreeDepth that of whoever
	// walks its result. Both allow well over 1,000 nested commands.
	maxFrames    = 25000
	maxTreeDepth = 25000
)

// Error is a syntax error.
type Error struct {
	Line, Column int
	Message      string
	// Incomplete is set when more input could still make the source valid.
	Incomplete bool
	// Token is what bash would call unexpected, and Text the line that holds
	// it. Both may be empty.
	Token, Text string
	// Header is the (( )) of a for loop, if Message is bash's own about that.
	Header string
	// LastLine is the line after the text.
	LastLine int
	// InList is set for an error in name=(...), after which bash reads on.
	InList bool

	offset int
	final  bool // no mask can help
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: syntax error: %s", e.Line, e.Column, e.Message)
}

// Script parses source as a whole. After a syntax error, which is an *Error,
// it also returns the statements before it, because bash runs those.
func Script(source string) ([]*syntax.Stmt, error) {
	d := draft{text: source}
	statements, err := d.parse(newParser())
	if err != nil {
		return statements, err.locate(source, 1)
	}
	return statements, nil
}

// Unexpected returns the error for a token that is out of place in a chunk.
func (c Chunk) Unexpected(offset int, message string) *Error {
	return (&Error{offset: offset, Message: message}).locate(c.Text, c.Line)
}

func newParser() *syntax.Parser { return syntax.NewParser(syntax.Variant(syntax.LangBash)) }

// locate fills in what follows from the error's offset in text.
func (e *Error) locate(text string, firstLine int) *Error {
	at := min(e.offset, len(text))
	start := strings.LastIndexByte(text[:at], '\n') + 1
	e.Line, e.Column = firstLine+strings.Count(text[:start], "\n"), at-start+1
	e.LastLine = firstLine + strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	if e.final || e.Incomplete {
		return e
	}
	e.Text, _, _ = strings.Cut(text[start:], "\n")
	switch e.InList = strings.HasPrefix(e.Message, "array element values"); {
	case e.InList, !strings.Contains(e.Message, "must"), strings.HasPrefix(e.Message, "statements must"):
		e.Token = tokenAt(text, at)
	case strings.HasPrefix(e.Message, "`foo(`"):
		e.Token = tokenAfter(text, at+max(0, strings.IndexByte(text[at:], '(')))
	case strings.HasPrefix(e.Message, "`case x` must"):
		e.Token = tokenAfter(text, nextToken(text, at))
	case strings.Contains(e.Message, "must be followed by a"):
		e.Token = tokenAfter(text, at)
	}
	return e
}

func (e *Error) opensSubstitution() bool {
	opener, found := strings.CutPrefix(e.Message, "reached EOF without matching `")
	return found && len(opener) > 3 && strings.IndexByte("$<>", opener[0]) >= 0 && opener[1:3] == "(`"
}

// InQuotes reports whether the text ends inside quotes.
func (e *Error) InQuotes() bool { return e.openQuote() != "" }

func (e *Error) openQuote() string {
	if quote, found := strings.CutPrefix(e.Message, "reached EOF without closing quote "); found && len(quote) == 3 {
		return quote[1:2]
	}
	return ""
}

func tokenAt(text string, at int) string {
	if at >= len(text) || text[at] == '\n' {
		return "newline"
	}
	for _, operator := range [...]string{";;&", "<<<", "<<-", "&>>", ";;", ";&", "&&", "||", "|&", "<<", ">>", ">&", "<&", "&>", ">|", "<>"} {
		if strings.HasPrefix(text[at:], operator) {
			return operator
		}
	}
	return text[at:max(at+1, WordEnd(text, at))]
}

func nextToken(text string, at int) int {
	return SkipBlanks(text, min(len(text), at+len(tokenAt(text, at))))
}

func tokenAfter(text string, at int) string { return tokenAt(text, nextToken(text, at)) }
