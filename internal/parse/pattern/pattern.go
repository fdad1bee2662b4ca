// Package pattern matches bash's patterns against text and file names.
package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Special holds the bytes that need a backslash to be literal in a pattern.
const Special = `\*?[]()|!@+^-:`

// maxNesting bounds groups in groups. Deeper ones are literal text.
const maxNesting = 100

// Flags change how a pattern is read.
type Flags uint8

// The flags.
const (
	Extended Flags = 1 << iota // @(a|b) and the like
	FoldCase
	Bytes // a character is a byte, as in the C locale
)

// IsUTF8 reports whether a locale has characters of several bytes. Any other needs the flag Bytes.
func IsUTF8(locale string) bool {
	_, charset, _ := strings.Cut(locale, ".")
	charset, _, _ = strings.Cut(charset, "@")
	return strings.EqualFold(charset, "UTF-8") || strings.EqualFold(charset, "utf8") || locale == "UTF-8"
}

// Pattern is a compiled pattern. It never changes.
type Pattern struct {
	flags    Flags
	elements []element
	// literal is the only text that matches, if isLiteral.
	literal   string
	isLiteral bool
	hasGroups bool
}

type kind uint8

const (
	character kind = iota
	anyOne
	star
	bracket
	group
)

type element struct {
	kind kind
	// char is the character, or the one of ?*+@! that opens a group.
	char         rune
	set          *set
	alternatives [][]element
}

// Compile reads a pattern. Anything malformed in it is literal text.
func Compile(text string, flags Flags) *Pattern {
	p := &Pattern{flags: flags}
	if flags&FoldCase == 0 && !strings.ContainsAny(text, `\*?[(`) {
		p.literal, p.isLiteral = text, true
		return p
	}
	p.elements = p.compile(text, 0)
	return p
}

// HasWildcards reports whether text can match anything but itself.
func HasWildcards(text string, flags Flags) bool {
	open := false
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[':
			open = true
		case '/':
			open = false
		case ']':
			if open {
				return true
			}
		case '+', '@', '!':
			if flags&Extended != 0 && strings.HasPrefix(text[i+1:], "(") {
				return true
			}
		}
	}
	return false
}

// invalid is added to a byte that is not a character, to tell it from one.
const invalid = unicode.MaxRune + 1

func (p *Pattern) first(text string) (rune, int) {
	if text[0] < utf8.RuneSelf {
		return rune(text[0]), 1
	}
	if r, size := utf8.DecodeRuneInString(text); size > 1 && p.flags&Bytes == 0 {
		return r, size
	}
	return invalid + rune(text[0]), 1
}

func (p *Pattern) last(text string) (rune, int) {
	if r, size := utf8.DecodeLastRuneInString(text); size > 1 && p.flags&Bytes == 0 {
		return r, size
	}
	return p.first(text[len(text)-1:])
}

func (p *Pattern) compile(text string, depth int) (elements []element) {
	for text != "" {
		r, size := p.first(text)
		e := element{char: r}
		var alternatives []string
		if p.flags&Extended != 0 && depth < maxNesting && strings.ContainsRune("?*+@!", r) && strings.HasPrefix(text[1:], "(") {
			if alternatives, size = p.splitGroup(text); alternatives == nil {
				return append(elements, p.literally(text)...)
			}
		}
		switch {
		case alternatives != nil:
			e.kind, p.hasGroups = group, true
			for _, alternative := range alternatives {
				e.alternatives = append(e.alternatives, p.compile(alternative, depth+1))
			}
		case r == '*':
			e.kind = star
		case r == '?':
			e.kind = anyOne
		case r == '[':
			if e.set, size = p.compileSet(text); e.set != nil {
				e.kind = bracket
			}
		case r == '\\' && len(text) > 1:
			e.char, size = p.first(text[1:])
			size++
		}
		if text = text[size:]; e.kind != star || len(elements) == 0 || elements[len(elements)-1].kind != star {
			elements = append(elements, e)
		}
	}
	return elements
}

// literally returns the elements that match only text itself.
func (p *Pattern) literally(text string) (elements []element) {
	for text != "" {
		r, size := p.first(text)
		elements, text = append(elements, element{char: r}), text[size:]
	}
	return elements
}

// splitGroup returns the alternatives of the group that text starts with, and
// its length; or nil and 1 if it is not closed.
func (p *Pattern) splitGroup(text string) (alternatives []string, length int) {
	for i, start, level := 2, 2, 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '[':
			set, size := p.compileSet(text[i:])
			if set == nil {
				return nil, 1
			}
			i += size - 1
		case c == '(':
			level++
		case c == ')' && level > 0:
			level--
		case c == ')':
			return append(alternatives, text[start:i]), i + 1
		case c == '|' && level == 0:
			alternatives, start = append(alternatives, text[start:i]), i+1
		}
	}
	return nil, 1
}

// set is a bracket expression.
type set struct {
	negated bool
	ranges  [][2]rune
	classes []string
}

// compileSet returns the bracket expression that text starts with, and its
// length; or nil and 1 if it is not closed.
func (p *Pattern) compileSet(text string) (*set, int) {
	s, i := &set{}, 1
	if strings.IndexByte(text, ']') < 0 {
		return nil, 1
	}
	if text[i] == '!' || text[i] == '^' {
		s.negated = true
		i++
	}
	for start := i; i < len(text); {
		if text[i] == ']' && i > start {
			return s, i + 1
		}
		if name, ok := delimited(text[i:], ':'); ok {
			s.classes, i = append(s.classes, name), i+len(name)+4
			continue
		}
		low, size := p.member(text[i:])
		high := low
		if i += size; i+1 < len(text) && text[i] == '-' && text[i+1] != ']' {
			high, size = p.member(text[i+1:])
			i += 1 + size
		}
		if low != noCharacter {
			s.ranges = append(s.ranges, [2]rune{low, high})
		}
	}
	return nil, 1
}

// delimited reads [:name:], [.name.] or [=name=].
func delimited(text string, mark byte) (name string, ok bool) {
	if len(text) < 2 || text[0] != '[' || text[1] != mark {
		return "", false
	}
	name, _, ok = strings.Cut(text[2:], string(mark)+"]")
	return name, ok
}

func (p *Pattern) member(text string) (rune, int) {
	for _, mark := range []byte(".=") {
		if name, ok := delimited(text, mark); ok && name != "" {
			if r, size := p.first(name); size == len(name) {
				return r, len(name) + 4
			}
			return characterNamed(name), len(name) + 4
		}
	}
	if text[0] == '\\' && len(text) > 1 {
		r, size := p.first(text[1:])
		return r, size + 1
	}
	return p.first(text)
}

const noCharacter = -1

// characterNamed reads the name in [.space.] and the like, as POSIX lists them.
func characterNamed(name string) rune {
	const names = "tab=\t newline=\n vertical-tab=\v form-feed=\f carriage-return=\r exclamation-mark=! quotation-mark=\" " +
		"number-sign=# dollar-sign=$ percent-sign=% ampersand=& apostrophe=' left-parenthesis=( right-parenthesis=) asterisk=* " +
		"plus-sign=+ comma=, hyphen=- hyphen-minus=- period=. full-stop=. slash=/ solidus=/ colon=: semicolon=; less-than-sign=< " +
		"equals-sign== greater-than-sign=> question-mark=? commercial-at=@ left-square-bracket=[ backslash=\\ reverse-solidus=\\ " +
		"right-square-bracket=] circumflex=^ underscore=_ low-line=_ grave-accent=` left-brace={ vertical-line=| right-brace=} tilde=~ space= "
	if _, after, found := strings.Cut(" "+names, " "+name+"="); found && after != "" {
		return rune(after[0])
	}
	return noCharacter
}

func (s *set) contains(r rune, fold bool) bool {
	for _, bounds := range s.ranges {
		if bounds[0] <= r && r <= bounds[1] || fold && unicode.ToLower(bounds[0]) <= unicode.ToLower(r) && unicode.ToLower(r) <= unicode.ToLower(bounds[1]) {
			return !s.negated
		}
	}
	for _, class := range s.classes {
		if inClass(class, r) {
			return !s.negated
		}
	}
	return s.negated
}

func inClass(class string, r rune) bool {
	digit := '0' <= r && r <= '9'
	switch class {
	case "alpha":
		return unicode.IsLetter(r)
	case "digit":
		return digit
	case "alnum":
		return digit || unicode.IsLetter(r)
	case "word":
		return digit || unicode.IsLetter(r) || r == '_'
	case "upper":
		return unicode.IsUpper(r)
	case "lower":
		return unicode.IsLower(r)
	case "space":
		return unicode.IsSpace(r) && r != 0xa0
	case "blank":
		return r == ' ' || r == '\t'
	case "punct":
		return unicode.IsPunct(r) || unicode.IsSymbol(r)
	case "cntrl":
		return unicode.IsControl(r)
	case "print":
		return unicode.IsGraphic(r)
	case "graph":
		return unicode.IsGraphic(r) && !unicode.IsSpace(r)
	case "xdigit":
		return digit || 'a' <= r|0x20 && r|0x20 <= 'f'
	case "ascii":
		return r < utf8.RuneSelf
	}
	return false
}

// accepts reports whether an element that stands for one character matches r.
func (p *Pattern) accepts(e *element, r rune) bool {
	switch e.kind {
	case character:
		return e.char == r || p.flags&FoldCase != 0 && unicode.ToLower(e.char) == unicode.ToLower(r)
	case bracket:
		return e.set.contains(r, p.flags&FoldCase != 0)
	}
	return true
}
