//go:build unix

package interp

import (
	"slices"
	"strconv"
	"strings"

	"gsh/internal/parse"
	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// expander builds the fields of a word, or its text.
type expander struct {
	sh *shell
	// splits is set when the result is fields rather than one text.
	splits bool
	fields []string

	// field is the one being built, and quoted holds the parts of it that are
	// no pattern. started is set once it exists, even if it is empty.
	field   []byte
	quoted  []span
	started bool
	// wild is set when the field may be a pattern.
	wild bool
	// afterBlank is set when IFS whitespace has just ended a field, so that a
	// delimiter that follows is part of the same gap.
	afterBlank bool
	// inOperand is set in the word of ${name:-word}, where literal text splits.
	inOperand bool
	// sawNoWords is set by a "$@" without words, which leaves no field.
	sawNoWords bool
}

type span struct{ start, end int }

func (sh *shell) newExpander(splits bool) *expander {
	spare := sh.cache.expanders
	if len(spare) == 0 {
		return &expander{sh: sh, splits: splits}
	}
	e := spare[len(spare)-1]
	sh.cache.expanders = spare[:len(spare)-1]
	e.sh, e.splits = sh, splits
	return e
}

func (e *expander) release() {
	cache := e.sh.cache
	if *e = (expander{field: e.field[:0], quoted: e.quoted[:0]}); cap(e.field) <= 1<<16 {
		cache.expanders = append(cache.expanders, e)
	}
}

// text expands a word without splitting it or matching files.
func (sh *shell) text(word *tree.Word) string {
	if word.Constant {
		return word.Value
	}
	if text, ok := sh.loneVariable(word.Parts); ok {
		return text
	}
	e := sh.newExpander(false)
	e.parts(word.Parts)
	text := string(e.field)
	e.release()
	return text
}

// loneVariable spares $name and "$name" a copy of the value.
func (sh *shell) loneVariable(parts []tree.Part) (string, bool) {
	if len(parts) == 1 && parts[0].Kind == tree.DoubleQuoted {
		parts = parts[0].Parts
	}
	if len(parts) != 1 || parts[0].Kind != tree.Parameter {
		return "", false
	}
	p := parts[0].Param
	if p.Operator != tree.Plain || p.Subscript != nil || p.Indirect {
		return "", false
	}
	if v := sh.vars.Get(p.Name); !v.Is(vars.Nameref | vars.Dynamic) {
		return v.Value()
	}
	return "", false
}

// escaped expands a word, and passes the quoted parts through escape, which
// also gets the result so far.
func (sh *shell) escaped(word *tree.Word, escape func(before []byte, text string) string) string {
	e := sh.newExpander(false)
	e.parts(word.Parts)
	text := e.render(escape)
	e.release()
	return text
}

func (e *expander) render(escape func(before []byte, text string) string) string {
	if len(e.quoted) == 0 {
		return string(e.field)
	}
	out, done := make([]byte, 0, len(e.field)+8), 0
	for _, s := range e.quoted {
		out = append(out, e.field[done:s.start]...)
		out, done = append(out, escape(out, string(e.field[s.start:s.end]))...), s.end
	}
	return string(append(out, e.field[done:]...))
}

func (sh *shell) fields(words ...*tree.Word) (fields []string) {
	for _, word := range words {
		fields = sh.appendFields(fields, word)
	}
	return fields
}

// appendFields does every expansion, from braces to file names.
func (sh *shell) appendFields(fields []string, word *tree.Word) []string {
	if word.Constant {
		return append(fields, word.Value)
	}
	if !word.Braces || !sh.options[optBraceexpand] {
		return sh.appendSplit(fields, word)
	}
	texts, err := parse.ExpandBraces(word.Text, parse.MaxBraceWords)
	if err != nil {
		sh.overLimit("%v", err)
	}
	fields = slices.Grow(fields, len(texts))
	for _, text := range texts {
		if text != "" && !strings.ContainsAny(text, "\\'\"$`~*?[(") {
			fields = append(fields, text)
		} else {
			fields = sh.appendSplit(fields, tree.NewPlainWord(text))
		}
	}
	return fields
}

func (sh *shell) appendSplit(fields []string, word *tree.Word) []string {
	if len(word.Parts) == 1 && word.Parts[0].Kind == tree.DoubleQuoted {
		if text, ok := sh.loneVariable(word.Parts); ok {
			return append(fields, text)
		}
	}
	e := sh.newExpander(true)
	e.fields = fields
	e.parts(word.Parts)
	e.endField()
	fields = e.fields
	e.release()
	return fields
}

func (e *expander) parts(parts []tree.Part) {
	for i := range parts {
		e.part(&parts[i])
	}
}

func (e *expander) part(part *tree.Part) {
	sh := e.sh
	switch part.Kind {
	case tree.Literal:
		if part.Quoted {
			e.addQuoted(part.Text)
			e.started = true
		} else if e.inOperand {
			e.add(part.Text, false)
		} else {
			e.addUnquoted(part.Text)
		}
	case tree.DoubleQuoted:
		outer := e.sawNoWords
		e.sawNoWords = false
		e.parts(part.Parts)
		e.started, e.sawNoWords = e.started || !e.sawNoWords, outer || e.sawNoWords && part.Quoted
	case tree.Tilde:
		if dir, ok := sh.tilde(part.Text); ok {
			e.addQuoted(dir)
			e.started = true
		} else {
			e.addUnquoted("~" + part.Text)
		}
	case tree.Parameter:
		e.parameter(part.Param, part.Quoted)
	case tree.Arithmetic:
		e.add(strconv.FormatInt(sh.arithmetic("", part.Arith), 10), part.Quoted)
	case tree.Output:
		e.add(sh.substitute(part.Commands), part.Quoted)
	case tree.ProcessIn, tree.ProcessOut:
		e.addQuoted(sh.processSubstitution(part.Commands, part.Kind == tree.ProcessOut))
	case tree.Bracketed:
		e.addQuoted("[" + quote.Escape(sh.text(part.Key), subscriptSpecial) + "]")
	case tree.Malformed:
		sh.abort("%s", clip(part.Text))
	}
}

func (sh *shell) checkSize(size int) {
	if size > maxText {
		sh.overLimit("expansion: more than 128 MB of text")
	}
}

func (e *expander) addQuoted(text string) {
	if text == "" {
		return
	}
	start := len(e.field)
	e.sh.checkSize(start + len(text))
	e.field, e.started = append(e.field, text...), true
	if n := len(e.quoted); n > 0 && e.quoted[n-1].end == start {
		e.quoted[n-1].end = len(e.field)
	} else {
		e.quoted = append(e.quoted, span{start, len(e.field)})
	}
}

func (e *expander) addUnquoted(text string) {
	if text == "" {
		return
	}
	e.sh.checkSize(len(e.field) + len(text))
	e.field, e.started = append(e.field, text...), true
	e.wild = e.wild || e.splits && strings.ContainsAny(text, "*?[(")
}

// add adds the result of an expansion.
func (e *expander) add(text string, quoted bool) {
	switch {
	case quoted:
		e.addQuoted(text)
	case e.splits:
		e.split(text, e.sh.separators())
	default:
		e.addUnquoted(text)
	}
}

func (e *expander) split(text string, ifs separators) {
	start := 0
	for i := 0; i < len(text); {
		size, blank := ifs.at(text[i:])
		if size == 0 {
			i++
			continue
		}
		e.addUnquoted(text[start:i])
		switch {
		case e.started:
			e.endField()
			e.afterBlank = blank
		case blank:
		case e.afterBlank:
			e.afterBlank = false
		default:
			e.started = true
			e.endField()
		}
		i += size
		start = i
	}
	e.addUnquoted(text[start:])
}

// addList adds the words of $@, or of $* if joined is set.
func (e *expander) addList(words []string, joined, quoted bool) {
	if !e.splits || joined && quoted {
		e.add(e.sh.joinWords(words, joined), quoted)
		return
	}
	if quoted {
		e.sawNoWords = e.sawNoWords || len(words) == 0
		for i, word := range words {
			if i > 0 {
				e.endField()
			}
			if i > 0 && i < len(words)-1 {
				e.fields = append(e.fields, word)
			} else {
				e.addQuoted(word)
				e.started = true
			}
		}
		return
	}
	ifs := e.sh.separators()
	for i, word := range words {
		if i > 0 && ifs.text == "" {
			e.endField()
		} else if i > 0 {
			e.split(ifs.first(), ifs)
		}
		e.split(word, ifs)
	}
}

// joinWords joins with a space, or as "$*" does.
func (sh *shell) joinWords(words []string, byIFS bool) string {
	size := 0
	for _, word := range words {
		size += len(word)
	}
	if sh.checkSize(size); byIFS {
		return strings.Join(words, sh.separators().first())
	}
	return strings.Join(words, " ")
}

func (e *expander) endField() {
	if !e.started {
		return
	}
	if len(e.fields) >= maxFields {
		e.sh.overLimit("expansion: more than %d words", maxFields)
	}
	if e.wild && !e.sh.options[optNoglob] {
		e.fields = e.sh.appendMatches(e.fields, e.render(escapePattern), string(e.field))
	} else {
		e.fields = append(e.fields, string(e.field))
	}
	e.field, e.quoted, e.started, e.wild, e.afterBlank = e.field[:0], e.quoted[:0], false, false, false
}
