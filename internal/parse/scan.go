package parse

import "strings"

// scanner finds where quotes, expansions and words end, without interpreting
// them. Its methods return the offset just past the end, or -1 if there is none.
type scanner struct {
	text string
	// rough counts the parentheses of $(...) and never calls the parser.
	rough bool
	depth int
}

// Skip returns the end of the quoted text, escape or expansion at text[i], or
// i+1 for any other byte, or -1 if it is not closed. quoted says that i is
// inside double quotes.
func Skip(text string, i int, quoted bool) int { return scanner{text: text}.skip(i, quoted) }

// Matching returns the offset past the bracket that closes the one at text[i],
// or -1.
func Matching(text string, i int, open, closing byte) int {
	return scanner{text: text}.matching(i, open, closing)
}

// IsArithmetic reports whether the (( at text[i] is closed by )).
func IsArithmetic(text string, i int) bool { return scanner{text: text}.isArithmetic(i) }

func (s scanner) isArithmetic(i int) bool {
	end := s.matching(i+1, '(', ')')
	return end > 0 && end < len(s.text) && s.text[end] == ')'
}

func (s scanner) skip(i int, quoted bool) int {
	if s.depth++; s.depth > MaxNesting {
		return -1
	}
	switch s.text[i] {
	case '\\':
		return min(i+2, len(s.text))
	case '`':
		return s.escapedUntil(i+1, '`')
	case '\'':
		if quoted {
			break
		}
		if end := strings.IndexByte(s.text[i+1:], '\''); end >= 0 {
			return i + end + 2
		}
		return -1
	case '"':
		if !quoted {
			return s.until(i+1, '"', true)
		}
	case '$':
		if i+1 == len(s.text) {
			break
		}
		switch s.text[i+1] {
		case '$':
			return i + 2
		case '{':
			return s.until(i+2, '}', false)
		case '[':
			return s.matching(i+1, '[', ']')
		case '(':
			if strings.HasPrefix(s.text[i+2:], "(") {
				return s.matching(i+1, '(', ')')
			}
			return s.commands(i + 1)
		case '\'':
			if !quoted {
				return s.escapedUntil(i+2, '\'')
			}
		}
	}
	return i + 1
}

func (s scanner) escapedUntil(i int, closing byte) int {
	for ; i < len(s.text); i++ {
		switch s.text[i] {
		case closing:
			return i + 1
		case '\\':
			i++
		}
	}
	return -1
}

func (s scanner) until(i int, closing byte, quoted bool) int {
	for ; i >= 0 && i < len(s.text); i = s.skip(i, quoted) {
		if s.text[i] == closing {
			return i + 1
		}
	}
	return -1
}

func (s scanner) matching(i int, open, closing byte) int {
	for level := 0; i >= 0 && i < len(s.text); i = s.skip(i, false) {
		switch s.text[i] {
		case open:
			level++
		case closing:
			if level--; level == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// CommandsEnd returns the offset past the parenthesis that closes the commands
// opened at text[i], or -1.
func CommandsEnd(text string, i int) int { return scanner{text: text}.commands(i) }

func (s scanner) commands(start int) int {
	for i, level := start, 0; i >= 0 && i < len(s.text); i = s.skip(i, false) {
		switch c := s.text[i]; {
		case c == '(':
			level++
		case c == ')':
			if level--; level == 0 {
				return i + 1
			}
		case s.rough:
		case c == '<' && strings.HasPrefix(s.text[i:], "<<<"):
			i += 2
		case c == '<' && strings.HasPrefix(s.text[i:], "<<"), isMeta(s.text[i-1]) && (c == '#' || strings.HasPrefix(s.text[i:], "case")):
			// After these, parentheses and quotes need not pair up.
			d := draft{text: s.text[start+1:], inParens: true}
			if _, err := d.parse(newParser()); err != nil && d.closes(err) {
				return start + err.offset + 2
			}
			s.rough = true
		}
	}
	return -1
}

// WordEnd returns the end of the word that starts at text[i].
func WordEnd(text string, i int) int { return scanner{text: text}.wordEnd(i) }

func (s scanner) wordEnd(i int) int {
	text, start := s.text, i
	for i >= 0 && i < len(text) {
		switch c := text[i]; {
		case IsNameByte(c):
			i++
		case (c == '<' || c == '>') && strings.HasPrefix(text[i+1:], "("):
			i = s.commands(i + 1)
		case c == '(' && i > start && text[i-1] == '=':
			i = s.list(i)
		case strings.IndexByte("?*+@!", c) >= 0 && strings.HasPrefix(text[i+1:], "("):
			i = s.matching(i+1, '(', ')')
		case isMeta(c):
			return i
		default:
			i = s.skip(i, false)
		}
	}
	return len(text)
}

// AssignmentEnd is WordEnd where an assignment may stand, whose subscript may
// hold blanks.
func AssignmentEnd(text string, start int) int {
	i := start
	for i < len(text) && IsNameByte(text[i]) {
		i++
	}
	if i < len(text) && text[i] == '[' {
		if end := Matching(text, i, '[', ']'); end > 0 && (strings.HasPrefix(text[end:], "=") || strings.HasPrefix(text[end:], "+=")) {
			return WordEnd(text, end)
		}
	}
	return WordEnd(text, start)
}

// NextElement returns the bounds of the first word at or after text[i] in the
// list of name=(...). They are equal if what comes next is not a word.
func NextElement(text string, i int) (start, end int) {
	for i < len(text) {
		switch c := text[i]; {
		case c == ' ', c == '\t', c == '\n':
			i++
		case strings.HasPrefix(text[i:], "\\\n"):
			i += 2
		case c == '#':
			for i < len(text) && text[i] != '\n' {
				i++
			}
		case c == '[':
			// Brackets hold a word together, whether or not they are a subscript.
			return i, WordEnd(text, max(i, Matching(text, i, '[', ']')))
		default:
			return i, WordEnd(text, i)
		}
	}
	return i, i
}

func (s scanner) list(i int) int {
	for level := 0; i >= 0 && i < len(s.text); i = s.skip(i, false) {
		switch c := s.text[i]; {
		case c == '(':
			level++
		case c == ')':
			if level--; level == 0 {
				return i + 1
			}
		case c == '#' && isMeta(s.text[i-1]) && s.text[i-1] != ')':
			for i+1 < len(s.text) && s.text[i] != '\n' {
				i++
			}
		}
	}
	return -1
}

// RegexEnd returns the end of the word to the right of =~, in which | and
// parenthesised text are ordinary.
func RegexEnd(text string, i int) int {
	s := scanner{text: text}
	for i >= 0 && i < len(text) {
		switch c := text[i]; {
		case c == '(':
			i = s.matching(i, '(', ')')
		case isMeta(c) && c != '|':
			return i
		default:
			i = s.skip(i, false)
		}
	}
	return len(text)
}

// Delimiter returns the line that ends a here-document opened with word, and
// whether word was quoted.
func Delimiter(word string) (delimiter string, quoted bool) {
	var out []byte
	var quote byte
	for i := 0; i < len(word); i++ {
		switch c := word[i]; {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote, quoted = c, true
		case quote == 0 && strings.HasPrefix(word[i:], "$'"):
		case quote != '\'' && strings.HasPrefix(word[i:], "\\\n"):
			i++
		case c == '\\' && i+1 < len(word) && (quote == 0 || quote == '"' && strings.IndexByte("$`\"\\", word[i+1]) >= 0):
			i++
			out, quoted = append(out, word[i]), true
		default:
			out = append(out, c)
		}
	}
	return string(out), quoted
}

func isMeta(c byte) bool {
	switch c {
	case ' ', '\t', '\n', ';', '&', '|', '<', '>', '(', ')':
		return true
	}
	return false
}

// IsNameByte reports whether c may be part of a variable's name.
func IsNameByte(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}
