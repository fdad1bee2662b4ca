package tree

import (
	"strings"

	"gsh/internal/parse"
)

// Operator is what a Param does with a value.
type Operator uint8

// The operators of ${name...}.
const (
	Plain      Operator = iota
	Bad                 // a bad substitution
	Length              // ${#name}
	Names               // ${!prefix*}; Letter is * or @
	Keys                // ${!name[@]}
	Default             // ${name-word}
	Fallback            // ${name=word}
	Require             // ${name?word}
	Alternate           // ${name+word}
	TrimPrefix          // ${name#pattern}
	TrimSuffix          // ${name%pattern}
	Replace             // ${name/pattern/word}; Letter is /, #, % or 0
	Substring           // ${name:offset:count}
	ChangeCase          // Letter is ^, a comma or ~
	Transform           // ${name@Letter}
)

// Param is a parameter expansion.
type Param struct {
	Text      string
	Name      string
	Subscript *Subscript
	Indirect  bool
	Operator  Operator
	// Colon is set for :- and the like, and Doubled for ##, %%, ^^ and the like.
	Colon, Doubled bool
	Letter         byte
	// Operand is the word or pattern. Replacement and Count may be nil.
	Operand, Replacement *Word
	Offset, Count        *Arith
}

// ParseReference interprets text, the value behind ${!name}, as a parameter.
func ParseReference(text string) (name string, subscript *Subscript, ok bool) {
	name, subscript, rest := cutParameter(text)
	return name, subscript, name != "" && rest == ""
}

func cutParameter(text string) (name string, subscript *Subscript, rest string) {
	length := NameLength(text)
	if length > 0 {
		subscript, rest = cutSubscript(text[length:])
		return text[:length], subscript, rest
	}
	for length < len(text) && isDigit(text[length]) {
		length++
	}
	if length == 0 && text != "" && isSpecialParameter(text[0]) {
		length = 1
	}
	return text[:length], nil, text[length:]
}

func parseParam(text string, c context) *Param {
	p := &Param{Text: text}
	body := text[2 : len(text)-1]
	if before, after, found := strings.Cut(body, "\\\n"); found && NameLength(before) == len(before) {
		body = before + after
	}
	if len(body) > 1 && body[0] == '#' {
		if name, subscript, rest := cutParameter(body[1:]); name != "" && rest == "" {
			p.Name, p.Subscript, p.Operator = name, subscript, Length
			return p
		}
	}
	if len(body) > 1 && body[0] == '!' && (NameLength(body[1:]) > 0 || isDigit(body[1]) || strings.IndexByte("#?@*", body[1]) >= 0) {
		p.Indirect, body = true, body[1:]
	}
	var rest string
	p.Name, p.Subscript, rest = cutParameter(body)
	switch {
	case p.Name == "", p.Subscript != nil && p.Subscript.Text == "", p.Name == "#" && len(rest) == 1:
		p.Operator = Bad
	case p.Indirect && p.Subscript == nil && IsName(p.Name) && (rest == "*" || rest == "@"):
		p.Operator, p.Letter = Names, rest[0]
	case p.Indirect && p.Subscript.All() && rest == "":
		p.Operator = Keys
	case rest != "":
		p.operator(rest, c)
	}
	return p
}

func (p *Param) operator(text string, c context) {
	if len(text) > 1 && text[0] == ':' && strings.IndexByte("-=?+", text[1]) >= 0 {
		p.Colon, text = true, text[1:]
	}
	symbol, text := text[0], text[1:]
	pattern := context{depth: c.depth}
	switch symbol {
	case '-', '=', '?', '+':
		if c.mode != unquoted {
			c.mode = quotedOperand
		}
		p.Operator, p.Operand = Default+Operator(strings.IndexByte("-=?+", symbol)), scanWord(text, c)
	case '#', '%', '^', ',', '~':
		text, p.Doubled = strings.CutPrefix(text, string(symbol))
		p.Operator, p.Letter, p.Operand = ChangeCase, symbol, scanWord(text, pattern)
		if at := strings.IndexByte("#%", symbol); at >= 0 {
			p.Operator = TrimPrefix + Operator(at)
		}
	case '/':
		if text != "" && strings.IndexByte("/#%", text[0]) >= 0 {
			p.Letter, text = text[0], text[1:]
		}
		end := indexUnquoted(text, '/')
		if end == 0 && p.Letter == '/' && text != "" {
			end = 1 + indexUnquoted(text[1:], '/')
		}
		p.Operator, p.Operand = Replace, scanWord(text[:end], pattern)
		if end < len(text) {
			p.Replacement = scanWord(text[end+1:], pattern)
		}
	case ':':
		end := offsetEnd(text)
		p.Operator, p.Offset = Substring, newArith(text[:end], c.depth)
		if end < len(text) {
			p.Count = newArith(text[end+1:], c.depth)
		} else if text == "" {
			p.Operator = Bad
		}
	case '@':
		if p.Operator = Bad; len(text) == 1 && strings.Contains("QEPAaKkUuL", text) {
			p.Operator, p.Letter = Transform, text[0]
		}
	default:
		p.Operator = Bad
	}
}

// offsetEnd finds the colon after an offset, which may itself hold a ? b : c.
func offsetEnd(text string) int {
	open := 0
	for i := 0; i >= 0 && i < len(text); i = parse.Skip(text, i, false) {
		switch text[i] {
		case '?':
			open++
		case ':':
			if open--; open < 0 {
				return i
			}
		}
	}
	return len(text)
}
