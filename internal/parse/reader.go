package parse

import (
	"io"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Reader parses one complete command at a time, so that each can change how
// the next is read, or consume the input that follows it.
type Reader struct {
	// More, if set, returns further input when the source is used up, or "" at
	// its end. pending is the unfinished command so far.
	More func(pending string) string
	// Alias, if set, returns an alias's text.
	Alias func(name string) (string, bool)
	// Edit, if set, returns the line to read in the place of one.
	Edit func(line, pending string) string
	// Posix reads as POSIX mode does.
	Posix bool
	// Line is the number of the next line.
	Line int

	rest   string
	parser *syntax.Parser
}

// Chunk is a complete command: a line and whatever lines it needs.
type Chunk struct {
	// Text is what the offsets in Statements point into. Aliases are expanded.
	Text       string
	Line       int
	Statements []*syntax.Stmt
	Unclosed   []Unclosed
}

// LineAt returns the number of the line that holds an offset.
func (c Chunk) LineAt(offset int) int {
	return c.Line + strings.Count(c.Text[:min(offset, len(c.Text))], "\n")
}

// NewReader returns a Reader of source, whose first line has the given number.
func NewReader(source string, line int) *Reader { return &Reader{rest: source, Line: line} }

// Done reports whether only blanks are left.
func (r *Reader) Done() bool { return r.More == nil && !r.Buffered() }

// Buffered reports whether there are commands to read without a call of More.
func (r *Reader) Buffered() bool { return strings.TrimLeft(r.rest, " \t\n") != "" }

func (r *Reader) line(pending string) string {
	if r.rest == "" && r.More != nil {
		r.rest = r.More(pending)
	}
	end := strings.IndexByte(r.rest, '\n') + 1
	if end == 0 {
		end = len(r.rest)
	}
	line := r.rest[:end]
	if r.rest = r.rest[end:]; line != "" {
		r.Line++
	}
	if line = strings.ReplaceAll(line, "\x00", ""); r.Edit != nil && line != "" {
		line = r.Edit(line, pending)
	}
	if r.Posix {
		line = quoteApostrophes(line, pending)
	}
	return line
}

// Next returns the next chunk, which may have no statements. The error is
// io.EOF or an *Error.
func (r *Reader) Next() (Chunk, error) {
	chunk := Chunk{Line: r.Line}
	if chunk.Text = r.line(""); chunk.Text == "" {
		return chunk, io.EOF
	}
	if start := strings.TrimLeft(chunk.Text, " \t\n"); start == "" || start[0] == '#' {
		return chunk, nil
	}
	if r.parser == nil {
		r.parser = newParser()
	}
	var expanded []expansion
	if r.Alias != nil {
		chunk.Text, expanded = r.expandAhead(chunk.Text)
	}
	for {
		d := draft{text: chunk.Text, lines: r}
		statements, err := d.parse(r.parser)
		chunk.Text, chunk.Statements, chunk.Unclosed = d.text, statements, d.unclosed
		var starts []int
		if r.Alias != nil && err == nil {
			starts = commandStarts(statements)
		} else if r.Alias != nil && !err.final {
			starts = likelyCommandStarts(chunk.Text)
		}
		before := len(expanded)
		for _, start := range slices.Backward(starts) {
			chunk.Text, expanded = r.expand(chunk.Text, start, expanded)
		}
		if len(expanded) >= maxAliases {
			err = &Error{Message: "too many aliases in one command", final: true}
		} else if len(expanded) > before {
			continue
		}
		if err != nil {
			return chunk, err.locate(chunk.Text, chunk.Line)
		}
		return chunk, nil
	}
}
