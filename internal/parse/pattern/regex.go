package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// RegexSpecial holds the bytes that need a backslash to be literal in a
// regular expression.
const RegexSpecial = `\.[]()*+?{}|^$`

// CompileRegex compiles a POSIX extended regular expression, with GNU's escapes.
func CompileRegex(text string, foldCase bool) (*regexp.Regexp, error) {
	out := []byte("(?s)")
	if foldCase {
		out = []byte("(?si)")
	}
	// atom is where the latest thing that can be repeated starts.
	atom, repeated := -1, false
	var groups []int
	for i := 0; i < len(text); i++ {
		c, start := text[i], len(out)
		switch {
		case c == '*', c == '+', c == '?', c == '{':
			if atom < 0 {
				return nil, errors.New("nothing to repeat")
			}
			if repeated { // a+? is (a+)?, not a lazy a+
				out = append(append(out[:atom:atom], "(?:"...), string(out[atom:])+")"...)
			}
			out, repeated = append(out, c), true
			if c == '{' {
				bounds, _, closed := strings.Cut(text[i+1:], "}")
				if !closed || bounds == "" || strings.Trim(bounds, "0123456789,") != "" {
					return nil, errors.New("invalid interval")
				}
				if i += len(bounds) + 1; bounds[0] == ',' {
					out = append(out, '0')
				}
				out = append(append(out, bounds...), '}')
			}
			continue
		case c == '(':
			out, groups, start = append(out, c), append(groups, start), -1
		case c == ')' && len(groups) > 0:
			out, groups, start = append(out, c), groups[:len(groups)-1], groups[len(groups)-1]
		case c == ')':
			out = append(out, `\)`...)
		case c == '|', c == '^':
			out, start = append(out, c), -1
		case c == '[':
			out, i = appendBracket(out, text, i)
		case c == '\\' && i+1 < len(text):
			if i++; '1' <= text[i] && text[i] <= '9' {
				return nil, ErrBackReference
			}
			out = append(out, regexEscape(text[i:i+1])...)
		default:
			if out = append(out, c); c&0xc0 == 0x80 {
				start = atom
			}
		}
		atom, repeated = start, false
	}
	compiled, err := regexp.Compile(strings.ToValidUTF8(string(out), "\uFFFD"))
	if err == nil {
		compiled.Longest()
	}
	return compiled, err
}

// ErrBackReference is the error for \1 and the like.
var ErrBackReference = errors.New("gsh does not support back-references in regular expressions")

func regexEscape(char string) string {
	switch char {
	case "w", "W", "s", "S", "b", "B":
		return `\` + char
	case "<", ">":
		return `\b`
	case "`":
		return `\A`
	case "'":
		return `\z`
	}
	return regexp.QuoteMeta(char)
}

// appendBracket translates the bracket expression at text[i], in which a
// backslash is literal, and returns the offset of its last byte.
func appendBracket(out []byte, text string, i int) ([]byte, int) {
	out = append(out, '[')
	if i++; i < len(text) && text[i] == '^' {
		out = append(out, '^')
		i++
	}
	for start := i; i < len(text); i++ {
		if name, ok := delimited(text[i:], ':'); ok {
			out = append(out, regexClass(name)...)
			i += len(name) + 3
			continue
		}
		if name, ok := collatingElement(text[i:]); ok {
			r, _ := utf8.DecodeRuneInString(name)
			out = fmt.Appendf(out, `\x{%x}`, r)
			i += len(name) + 3
			continue
		}
		switch c := text[i]; {
		case c == ']' && i > start:
			return append(out, c), i
		case c == ']', c == '[', c == '\\':
			out = append(out, '\\', c)
		default:
			out = append(out, c)
		}
	}
	return out, i
}

// collatingElement reads [.c.] or [=c=], which both stand for the character.
func collatingElement(text string) (character string, ok bool) {
	for _, mark := range []byte(".=") {
		if name, ok := delimited(text, mark); ok && utf8.RuneCountInString(name) == 1 {
			return name, true
		}
	}
	return "", false
}

func regexClass(name string) string {
	switch name {
	case "alpha":
		return `\pL`
	case "alnum":
		return `\pL0-9`
	case "upper":
		return `\p{Lu}`
	case "lower":
		return `\p{Ll}`
	}
	return "[:" + name + ":]"
}

// InBracket reports whether the regular expression so far ends inside a bracket
// expression, where quoted text must not be escaped.
func InBracket(text string) bool {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[':
			if _, i = appendBracket(nil, text, i); i >= len(text) {
				return true
			}
		}
	}
	return false
}
