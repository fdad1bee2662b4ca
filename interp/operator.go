//go:build unix

package interp

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gsh/internal/parse/pattern"
	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// operate applies an operator that changes a parameter's value.
func (sh *shell) operate(p *tree.Param, o *operand) {
	switch p.Operator {
	case tree.Length:
		length := len(o.words)
		if !o.isList {
			length = sh.length(o.text)
		}
		o.text, o.isList = strconv.Itoa(length), false
	case tree.Substring:
		sh.slice(p, o)
	case tree.Transform:
		sh.transform(p.Letter, o)
	default:
		if o.set {
			o.each(sh.editor(p))
		}
	}
}

func (o *operand) each(change func(string) string) {
	if !o.isList {
		o.text = change(o.text)
		return
	}
	changed := make([]string, len(o.words))
	for i, word := range o.words {
		changed[i] = change(word)
	}
	o.words = changed
}

// editor returns what an operator with a pattern does to a text.
func (sh *shell) editor(p *tree.Param) func(string) string {
	source := sh.patternText(p.Operand)
	switch p.Operator {
	case tree.TrimPrefix:
		return func(text string) string {
			return text[max(0, sh.compile(source, sh.patternFlags(text)).Prefix(text, p.Doubled)):]
		}
	case tree.TrimSuffix:
		return func(text string) string {
			return text[:len(text)-max(0, sh.compile(source, sh.patternFlags(text)).Suffix(text, p.Doubled))]
		}
	case tree.ChangeCase:
		var only *pattern.Pattern
		if p.Operand.Text != "" {
			only = sh.compile(source, sh.patternFlags(""))
		}
		return func(text string) string { return sh.recase(text, caseChange(p.Letter), p.Doubled, only) }
	}
	where, pieces := p.Letter, sh.replacement(p.Replacement)
	if where == 0 && source != "" && (source[0] == '#' || source[0] == '%') && !p.Operand.StartsQuoted() {
		where, source = source[0], source[1:]
	}
	if source == "" && where != '#' && where != '%' {
		return func(text string) string { return text }
	}
	return func(text string) string {
		return sh.replaceMatches(text, sh.compile(source, sh.matchFlags(text)), where, pieces)
	}
}

func caseChange(letter byte) func(rune) rune {
	switch letter {
	case '^':
		return unicode.ToUpper
	case ',':
		return unicode.ToLower
	}
	return func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}
}

// replacement returns the texts that go between copies of the match, for which
// an unquoted & stands.
func (sh *shell) replacement(word *tree.Word) (pieces []string) {
	switch {
	case word == nil:
		return nil
	case !sh.options[optPatsubReplacement], word.Constant && !strings.Contains(word.Value, "&"):
		return []string{sh.text(word)}
	}
	text := sh.escaped(word, func(_ []byte, text string) string { return quote.Escape(text, `&\`) })
	var piece []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '&':
			pieces, piece = append(pieces, string(piece)), piece[:0]
		case text[i] == '\\' && i+1 < len(text) && (text[i+1] == '&' || text[i+1] == '\\'):
			i++
			fallthrough
		default:
			piece = append(piece, text[i])
		}
	}
	return append(pieces, string(piece))
}

// replaceMatches replaces the first match, all (/), or one at the start (#) or end (%).
func (sh *shell) replaceMatches(text string, p *pattern.Pattern, where byte, pieces []string) string {
	switch where {
	case '#':
		if n := p.Prefix(text, true); n >= 0 {
			return strings.Join(pieces, text[:n]) + text[n:]
		}
		return text
	case '%':
		if n := p.Suffix(text, true); n >= 0 {
			return text[:len(text)-n] + strings.Join(pieces, text[len(text)-n:])
		}
		return text
	}
	var out strings.Builder
	for {
		start, end := p.Find(text)
		if start < 0 {
			break
		}
		sh.checkSize(out.Len() + len(pieces)*(end-start))
		out.WriteString(text[:start])
		out.WriteString(strings.Join(pieces, text[start:end]))
		if text = text[end:]; start == end {
			size := characterSize(text, sh.multibyte())
			out.WriteString(text[:size])
			text = text[size:]
		}
		if where != '/' || text == "" {
			break
		}
	}
	return out.String() + text
}

// slice is ${name:offset:count}.
func (sh *shell) slice(p *tree.Param, o *operand) {
	isArray := o.isList && o.variable.Is(vars.AnyArray)
	positional := o.isList && !tree.IsName(o.name)
	if !o.set && !positional {
		return
	}
	if o.isList && !isArray && !positional {
		o.text, o.isList = o.words[0], false
	}
	wide := !o.isList && sh.wide(o.text)
	size := int64(len(o.text))
	switch {
	case positional:
		size = int64(len(o.words)) + 1
	case isArray:
		size = o.variable.End()
	case wide:
		size = int64(utf8.RuneCountInString(o.text))
	}
	offset, count := sh.arithmetic(p.Name, p.Offset), int64(math.MaxInt64)
	if offset < 0 {
		offset += size
	}
	if offset < 0 || offset > size || isArray && offset == size {
		o.text, o.words = "", nil
		return
	}
	if p.Count != nil {
		if count = sh.arithmetic(p.Name, p.Count); count < 0 && !o.isList {
			count += size - offset
		}
		if count < 0 {
			sh.abort("%s: substring expression < 0", p.Count.Word.Text)
		}
	}
	switch {
	case !o.isList:
		text := o.text[skipCharacters(o.text, int(offset), wide):]
		o.text = text[:skipCharacters(text, int(min(count, size)), wide)]
		return
	case positional && offset == 0:
		o.words = append([]string{sh.zero}, o.words...)
	case positional, o.variable.Is(vars.Associative):
		o.words = o.words[max(0, offset-1):]
	default:
		o.words = o.words[min(len(o.words), o.variable.Position(offset)):]
	}
	o.words = o.words[:min(count, int64(len(o.words)))]
}

// transform is ${name@letter}.
func (sh *shell) transform(letter byte, o *operand) {
	v := o.variable
	isArray := o.isList && v.Is(vars.AnyArray)
	switch {
	case letter == 'a':
		if o.isList && !o.set && v != nil && !v.IsSet() {
			o.words = []string{""}
		}
		o.each(func(string) string { return v.Attributes().String() })
	case letter == 'A':
		o.assignment()
	case !o.set:
	case letter == 'K' && isArray:
		o.text, o.isList = pairs(v, "", " "), false
	case letter == 'k' && isArray:
		values := o.words
		o.words = nil
		for i, key := range v.Keys() {
			o.words = append(o.words, key, values[i])
		}
	case letter == 'E':
		o.each(func(text string) string {
			text, _ = quote.Unescape(text, quote.Dollar)
			return text
		})
	case letter == 'P':
		o.each(func(text string) string { return sh.prompt(text, false) })
	case letter == 'U', letter == 'u':
		o.each(func(text string) string { return sh.recase(text, unicode.ToUpper, letter == 'U', nil) })
	case letter == 'L':
		o.each(func(text string) string { return sh.recase(text, unicode.ToLower, true, nil) })
	default:
		o.each(quote.Reusable)
	}
}

// assignment turns the operand into a command that recreates it.
func (o *operand) assignment() {
	v := o.variable
	letters := v.Attributes().String()
	switch {
	case o.isList && !tree.IsName(o.name):
		if o.each(quote.Reusable); o.set {
			o.words = append([]string{"set", "--"}, o.words...)
		}
	case v == nil:
		o.text = ""
	case o.isList && v.Is(vars.AnyArray):
		o.words = strings.SplitN(declaration(o.name, v), " ", 3)
	default:
		if o.isList {
			o.text, o.isList = strings.Join(o.words, ""), false
		}
		if o.set {
			o.text = o.name + "=" + quote.Reusable(o.text)
		} else if letters != "" {
			o.text = o.name
		}
		if letters != "" {
			o.text = "declare -" + letters + " " + o.text
		}
	}
}
