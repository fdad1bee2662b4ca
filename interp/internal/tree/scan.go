package tree

import (
	"strings"

	"gsh/internal/parse"
	"gsh/internal/parse/quote"
)

// mode is the set of quoting rules in force.
type mode uint8

const (
	unquoted mode = iota
	doubleQuotes
	hereDocument
	quotedOperand // the word of "${name:-word}"
	arithmetic
)

type context struct {
	mode mode
	// assignment expands a tilde after a colon too.
	assignment bool
	// subscripts makes a part of its own of the text between brackets.
	subscripts bool
	// key is set between those brackets, where <( starts nothing.
	key   bool
	depth int
}

type scanner struct {
	context
	text    string
	parts   []Part
	braces  bool
	extglob bool
	// requoted is set between the inner quotes of "${name:-"word"}", where a
	// backslash quotes anything.
	requoted bool
}

func scanWord(text string, c context) *Word {
	s := scanner{context: c, text: text}
	s.scan()
	word := &Word{Text: text, Parts: s.parts, Braces: s.braces, extglob: s.extglob}
	word.Value, word.Constant = constant(s.parts)
	word.Constant = word.Constant && !s.braces && !s.extglob && (text != "" || c.mode != unquoted)
	return word
}

func constant(parts []Part) (value string, ok bool) {
	if len(parts) > 16 {
		return "", false
	}
	for _, part := range parts {
		if part.Kind != Literal || !part.Quoted && strings.ContainsAny(part.Text, "*?[") && (part.Text != "[" || len(parts) > 1) {
			return "", false
		}
		value += part.Text
	}
	return value, true
}

func (s *scanner) add(part Part) {
	part.Quoted = part.Quoted || s.mode != unquoted
	s.parts = append(s.parts, part)
}

func (s *scanner) scan() {
	if s.depth++; s.depth > parse.MaxNesting {
		s.add(Part{Kind: Malformed, Text: "expansions are nested too deeply"})
		return
	}
	start := 0
	for i := 0; i < len(s.text); {
		if !s.special(i) {
			i++
			continue
		}
		if start < i {
			s.add(Part{Text: s.text[start:i]})
		}
		i = s.construct(i)
		start = i
	}
	if start < len(s.text) {
		s.add(Part{Text: s.text[start:]})
	}
}

// special reports whether text[i] starts something other than literal text.
func (s *scanner) special(i int) bool {
	plain := s.mode == unquoted
	switch s.text[i] {
	case '$', '`', '\\':
		return true
	case '"':
		return s.mode != hereDocument && s.mode != doubleQuotes
	case '\'':
		return plain
	case '~':
		return plain && (i == 0 || s.assignment && s.text[i-1] == ':')
	case '<', '>':
		return plain && !s.key && strings.HasPrefix(s.text[i+1:], "(")
	case '{':
		s.braces = s.braces || plain && (strings.Contains(s.text[i:], ",") || strings.Contains(s.text[i:], ".."))
	case '(':
		s.extglob = s.extglob || plain && i > 0 && strings.IndexByte("?*+@!", s.text[i-1]) >= 0
	case '[':
		if s.subscripts {
			end := parse.Matching(s.text, i, '[', ']')
			return end > 0 && (strings.ContainsAny(s.text[i:end], "$`\\'\"") || plain && strings.Contains(s.text[i:end], "("))
		}
	}
	return false
}

// construct adds what starts at text[i], and returns its end.
func (s *scanner) construct(i int) int {
	switch s.text[i] {
	case '\\':
		return s.escape(i)
	case '$':
		return s.dollar(i)
	case '~':
		return s.tilde(i)
	case '[':
		end := parse.Matching(s.text, i, '[', ']')
		s.add(Part{Kind: Bracketed, Key: scanWord(s.text[i+1:end-1], context{key: true, depth: s.depth})})
		return end
	case '<', '>':
		kind := ProcessIn
		if s.text[i] == '>' {
			kind = ProcessOut
		}
		end := parse.CommandsEnd(s.text, i+1)
		if end < 0 {
			s.add(Part{Text: s.text[i : i+1]})
			return i + 1
		}
		s.add(Part{Kind: kind, Commands: &Substitution{Source: s.text[i+2 : end-1]}})
		return end
	}
	end := parse.Skip(s.text, i, false)
	if end < 0 && s.text[i] == '`' {
		return s.unclosed("`")
	}
	inner := s.text[i+1:]
	if end < 0 {
		end = len(s.text)
	} else {
		inner = s.text[i+1 : end-1]
	}
	switch s.text[i] {
	case '\'':
		s.add(Part{Text: inner, Quoted: true})
	case '`':
		s.add(Part{Kind: Output, Commands: &Substitution{Source: s.backquoted(inner)}})
	default:
		s.doubleQuoted(inner)
	}
	return end
}

func (s *scanner) unclosed(closing string) int {
	s.add(Part{Kind: Malformed, Text: "bad substitution: no closing `" + closing + "' in " + s.text})
	return len(s.text)
}

func (s *scanner) doubleQuoted(text string) {
	inner := scanner{context: context{mode: doubleQuotes, subscripts: s.subscripts, depth: s.depth}, text: text}
	if s.mode == quotedOperand {
		inner.mode, inner.requoted = quotedOperand, true
	}
	inner.scan()
	if value, ok := constant(inner.parts); ok {
		s.add(Part{Text: value, Quoted: true})
	} else {
		s.add(Part{Kind: DoubleQuoted, Parts: inner.parts})
	}
}

func (s *scanner) escape(i int) int {
	if i+1 == len(s.text) {
		s.add(Part{Text: `\`, Quoted: true})
		return i + 1
	}
	switch c := s.text[i+1]; {
	case c == '\n':
	case s.mode == unquoted, s.requoted, c == '$', c == '`', c == '\\', c == '"' && s.mode != hereDocument, c == '}' && s.mode == quotedOperand:
		s.add(Part{Text: s.text[i+1 : i+2], Quoted: true})
	default:
		s.add(Part{Text: s.text[i : i+2]})
	}
	return i + 2
}

func (s *scanner) backquoted(text string) string {
	var source []byte
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			switch c := text[i+1]; {
			case c == '\n':
				i++
				continue
			case c == '$', c == '`', c == '\\', c == '"' && s.mode == doubleQuotes:
				i++
			}
		}
		source = append(source, text[i])
	}
	return string(source)
}

func (s *scanner) tilde(i int) int {
	end := i + 1
	for end < len(s.text) && s.text[end] != '/' && s.text[end] != ':' {
		end++
	}
	if strings.ContainsAny(s.text[i:end], "\\'\"$`{*?[(") {
		s.add(Part{Text: "~"})
		return i + 1
	}
	s.add(Part{Kind: Tilde, Text: s.text[i+1 : end]})
	return end
}

func (s *scanner) dollar(i int) int {
	for strings.HasPrefix(s.text[i+1:], "\\\n") {
		s.text = s.text[:i+1] + s.text[i+3:]
	}
	rest := s.text[i+1:]
	length := NameLength(rest)
	if rest != "" && (isSpecialParameter(rest[0]) || isDigit(rest[0])) {
		length = 1
	} else if length > 0 && strings.HasPrefix(rest[length:], "\\\n") {
		s.text = s.text[:i+1+length] + rest[length+2:]
		return s.dollar(i)
	}
	translates := s.mode == unquoted || s.mode == quotedOperand
	switch {
	case length > 0:
		s.add(Part{Kind: Parameter, Param: &Param{Name: rest[:length], Text: s.text[i : i+1+length]}})
		return i + 1 + length
	case strings.HasPrefix(rest, `"`) && translates:
		return i + 1
	case rest == "", rest[0] != '{' && rest[0] != '(' && rest[0] != '[' && (rest[0] != '\'' || !translates):
		s.add(Part{Text: "$"})
		return i + 1
	}
	end := parse.Skip(s.text, i, false)
	if end < 0 {
		return s.unclosed(strings.NewReplacer("{", "}", "(", ")", "[", "]").Replace(rest[:1]))
	}
	inner := s.text[i+2 : end-1]
	switch {
	case rest[0] == '\'':
		text, _ := quote.Unescape(inner, quote.Dollar)
		s.add(Part{Text: text, Quoted: true})
	case rest[0] == '{':
		s.add(Part{Kind: Parameter, Param: parseParam(s.text[i:end], s.context)})
	case rest[0] == '[':
		s.add(Part{Kind: Arithmetic, Arith: newArith(inner, s.depth)})
	case strings.HasPrefix(inner, "(") && parse.IsArithmetic(s.text, i+1):
		s.add(Part{Kind: Arithmetic, Arith: newArith(inner[1:len(inner)-1], s.depth)})
	default:
		if trimmed := strings.TrimRight(inner, " \t"); !parse.Continues(trimmed) {
			inner = trimmed // it may end in a here-document's delimiter
		}
		s.add(Part{Kind: Output, Commands: &Substitution{Source: strings.TrimLeft(inner, " \t\n")}})
	}
	return end
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isSpecialParameter(c byte) bool { return strings.IndexByte("@*#?-$!", c) >= 0 }
