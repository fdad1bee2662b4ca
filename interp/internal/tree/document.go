package tree

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse"
)

// document returns the body of a here-document, as written but for the tabs of
// <<- and for lines that a backslash joins.
func (l *lowerer) document(r *syntax.Redirect) string {
	if r.Hdoc == nil || l.at(r.Hdoc.Pos()) == len(l.text) {
		return ""
	}
	delimiter, quoted := l.delimiter(r)
	var body strings.Builder
	for text := l.text[strings.LastIndexByte(l.text[:l.at(r.Hdoc.Pos())], '\n')+1:]; text != ""; {
		var line, more string
		line, text, _ = strings.Cut(text, "\n")
		for !quoted && parse.Continues(line) && text != "" {
			more, text, _ = strings.Cut(text, "\n")
			line = line[:len(line)-1] + more
		}
		if r.Op == syntax.DashHdoc && line != delimiter {
			line = strings.TrimLeft(line, "\t")
		}
		if line == delimiter {
			break
		}
		body.WriteString(line)
		body.WriteByte('\n')
	}
	return body.String()
}

func (l *lowerer) delimiter(r *syntax.Redirect) (delimiter string, quoted bool) {
	start := l.at(r.Word.Pos())
	return parse.Delimiter(l.text[start:parse.WordEnd(l.text, start)])
}

// stray is a here-document whose lines follow the substitution that opens it,
// as in $(cat <<END). at is the offset of the closing parenthesis.
type stray struct {
	at    int
	lines string
}

func (l *lowerer) findStrays(statements []*syntax.Stmt) {
	if !strings.Contains(l.text, "<<") || !strings.Contains(l.text, "$(") {
		return
	}
	for _, statement := range statements {
		var substitutions []*syntax.CmdSubst
		for node := range syntax.Preorder(statement) {
			switch node := node.(type) {
			case *syntax.CmdSubst:
				substitutions = append(substitutions, node)
			case *syntax.Redirect:
				l.noteStray(node, substitutions)
			}
		}
	}
	slices.SortStableFunc(l.strays, func(a, b stray) int { return a.at - b.at })
}

func (l *lowerer) noteStray(r *syntax.Redirect, before []*syntax.CmdSubst) {
	if r.Hdoc == nil {
		return
	}
	for _, substitution := range slices.Backward(before) {
		if !substitution.Right.After(r.OpPos) {
			continue
		}
		if r.Hdoc.Pos().After(substitution.Right) {
			delimiter, _ := l.delimiter(r)
			l.strays = append(l.strays, stray{l.at(substitution.Right), l.document(r) + delimiter + "\n"})
		}
		return
	}
}

// withStrays returns text[start:end], with the strays moved into their substitutions.
func (l *lowerer) withStrays(start, end int) (text string) {
	for _, s := range l.strays {
		if start <= s.at && s.at < end {
			if start < s.at {
				text += l.text[start:s.at] + "\n"
			}
			text, start = text+s.lines, s.at
		}
	}
	return text + l.text[start:end]
}
