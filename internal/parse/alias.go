package parse

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxAliases bounds the expansions in one command.
const maxAliases = 5000

// expansion is text that an alias put there, in which it is not expanded again.
type expansion struct {
	name       string
	start, end int
}

// expand replaces the word at start if it is an alias, and so on while the
// alias's text ends in a blank.
func (r *Reader) expand(text string, start int, done []expansion) (string, []expansion) {
	end := WordEnd(text, start)
	name := strings.ReplaceAll(text[start:end], "\\\n", "")
	value, ok := r.Alias(name)
	active := func(e expansion) bool { return e.name == name && e.start <= start && start < e.end }
	if !ok || len(done) >= maxAliases || len(text) > MaxSource || slices.ContainsFunc(done, active) {
		return text, done
	}
	if strings.HasSuffix(value, " ") || strings.HasSuffix(value, "\t") {
		text, done = r.expand(text, SkipBlanks(text, end), done)
	}
	if end < len(text) && (text[end] == '<' || text[end] == '>') && strings.TrimRight(value, "0123456789") != value {
		value += " " // or the number would be the redirection's
	}
	growth := len(value) - (end - start)
	for i := range done {
		if done[i].start > start {
			done[i].start += growth
		}
		if done[i].end > start {
			done[i].end += growth
		}
	}
	text, done = text[:start]+value+text[end:], append(done, expansion{name, start, start + len(value)})
	return r.expand(text, SkipBlanks(text, start), done)
}

// expandAhead expands the aliases that may decide how far a command reaches: its
// first word, and those that stand for a piece of grammar at the start of a $( ).
func (r *Reader) expandAhead(line string) (string, []expansion) {
	line, done := r.expand(line, SkipBlanks(line, 0), nil)
	for at := 0; ; {
		next := strings.Index(line[at:], "$(")
		if next < 0 {
			return line, done
		}
		at += next + len("$(")
		start := SkipBlanks(line, at)
		if value, ok := r.Alias(line[start:WordEnd(line, start)]); ok && problemIn(value) != nil {
			if open := problemIn(line[:at]); open != nil && open.opensSubstitution() {
				line, done = r.expand(line, start, done)
			}
		}
	}
}

// problemIn returns the syntax error in text, if any.
func problemIn(text string) *Error {
	d := draft{text: text}
	_, problem := d.parse(newParser())
	return problem
}

// SkipBlanks returns the offset past the blanks and joined lines at text[i].
func SkipBlanks(text string, i int) int {
	for {
		switch {
		case i < len(text) && (text[i] == ' ' || text[i] == '\t'):
			i++
		case strings.HasPrefix(text[i:], "\\\n"):
			i += 2
		default:
			return i
		}
	}
}

// commandStarts returns the sorted offsets of the commands' names. Substitutions
// are left until they run.
func commandStarts(statements []*syntax.Stmt) (starts []int) {
	for _, statement := range statements {
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Word:
				return false
			case *syntax.CallExpr:
				if len(node.Args) > 0 {
					starts = append(starts, int(node.Args[0].Pos().Offset()))
				}
			case *syntax.DeclClause, *syntax.LetClause:
				starts = append(starts, int(node.Pos().Offset()))
			}
			return true
		})
	}
	slices.Sort(starts)
	return starts
}

// likelyCommandStarts is commandStarts for text that does not parse yet,
// because an alias stands for part of the grammar.
func likelyCommandStarts(text string) (starts []int) {
	first := true
	for i := SkipBlanks(text, 0); i < len(text); i = SkipBlanks(text, i) {
		end := WordEnd(text, i)
		if end == i {
			first = text[i] != '<' && text[i] != '>'
			i++
			continue
		}
		if first {
			starts = append(starts, i)
			first = slices.Contains([]string{"{", "!", "if", "then", "elif", "else", "while", "until", "do"}, text[i:end])
		}
		if open := strings.Index(text[i:end], "$("); open >= 0 {
			i, first = i+open+len("$("), true
		} else {
			i = end
		}
	}
	return starts
}
