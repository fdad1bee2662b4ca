package walk

import (
	"os/user"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/parse"
	"gsh/internal/parse/pattern"
	"gsh/internal/parse/quote"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// expansion turns words into fields.
type expansion struct {
	*walker
	state *state
	// whole is set where bash neither splits nor globs, and isPattern where it then matches the result.
	whole, isPattern bool
	fields           []string
	// text is the unfinished field, and pattern the same with quoted characters escaped.
	text, pattern []byte
	flags         pattern.Flags
	started, wild bool
	// afterBlank is set when a blank has ended the last field.
	afterBlank bool
	// inOperand is set inside ${x:-...}, where literal text is split too.
	inOperand bool
}

// fields expands words as the arguments of a command.
func (w *walker) fields(words []*syntax.Word, s *state) []string {
	e := expansion{walker: w, state: s, fields: make([]string, 0, len(words))}
	for _, word := range words {
		if literal, ok := word.Parts[0].(*syntax.Lit); ok && len(word.Parts) == 1 && !strings.ContainsAny(literal.Value, "\\~*?[{"+hiddenMark) {
			e.fields = append(e.fields, literal.Value)
			continue
		}
		if slices.ContainsFunc(word.Parts, opensBrace) {
			e.braces(word)
		} else {
			e.word(word)
		}
	}
	return e.fields
}

// text expands a word as the value of an assignment.
func (w *walker) text(word *syntax.Word, s *state) string {
	if word == nil {
		return ""
	}
	e := expansion{walker: w, state: s, whole: true}
	e.parts(word.Parts, false)
	return string(e.text)
}

func (e *expansion) parts(parts []syntax.WordPart, quoted bool) {
	for i, part := range parts {
		if literal, ok := part.(*syntax.Lit); ok && !quoted {
			e.literal(showMarks(literal.Value), i == 0, len(parts) == 1)
		} else {
			e.part(part, quoted)
		}
	}
}

// joiner returns what comes between the values of $@, if separate, or else of $*.
func (e *expansion) joiner(separate bool) string {
	separators := e.state.separators()
	if separate {
		return " "
	} else if !argv.Known(separators) {
		return argv.Unknown
	}
	_, size := utf8.DecodeRuneInString(separators)
	return separators[:size]
}

// literal adds unquoted text.
func (e *expansion) literal(text string, first, only bool) {
	if name, value, _ := strings.Cut(text, "="); first && strings.HasPrefix(value, "~") && argv.IsAssignment(text) {
		e.add(name+"=", true)
		text = value
	}
	if name, _, slash := strings.Cut(text, "/"); first && strings.HasPrefix(name, "~") && (slash || only) {
		e.add(e.tilde(name[1:]), true)
		text = text[len(name):]
	}
	for {
		before, after, escaped := strings.Cut(text, `\`)
		if e.inOperand {
			e.value(before, false)
		} else {
			e.add(before, false)
		}
		if !escaped || after == "" {
			return
		}
		if after[0] != '\n' {
			e.add(after[:1], true)
		}
		text = after[1:]
	}
}

func (e *expansion) tilde(name string) string {
	switch name {
	case "":
		if home := e.state.lookup("HOME"); len(home.values) > 0 {
			return home.values[0]
		}
		return e.Place.Home
	case "+":
		return e.state.dir
	case "-":
		return argv.Unknown
	}
	if account, err := user.Lookup(name); err == nil {
		return account.HomeDir
	}
	return "~" + name
}

func (e *expansion) part(part syntax.WordPart, quoted bool) {
	switch part := part.(type) {
	case *syntax.Lit:
		e.add(unescape(showMarks(part.Value), "$`\\\""), true)
	case *syntax.SglQuoted:
		text := showMarks(part.Value)
		if part.Dollar {
			text, _ = quote.Unescape(part.Value, quote.Dollar)
			text = showMarks(text)
		}
		e.add(text, true)
	case *syntax.DblQuoted:
		e.started = e.started || len(part.Parts) == 0
		e.parts(part.Parts, true)
	case *syntax.ParamExp:
		values, separate := e.parameter(part, quoted)
		if !separate && quoted || e.whole {
			values = []string{strings.Join(values, e.joiner(separate))}
		}
		for i, value := range values {
			if i > 0 {
				e.finish()
			}
			e.value(value, quoted)
		}
	case *syntax.CmdSubst:
		thorough, nuls := e.thorough, e.printedNULs
		output := e.list(part.Stmts, *e.state, streams{host: e.host}).output.Read(thorough)
		if e.thorough = thorough; e.printedNULs > nuls {
			output = taint(output)
		}
		e.value(strings.TrimRight(output, "\n"), quoted)
	case *syntax.ExtGlob:
		if e.flags = pattern.Extended; strings.ContainsAny(part.Pattern.Value, "$`'\"\\{"+hiddenMark) {
			e.add(argv.Unknown, true) // the parser leaves these unread
		} else {
			e.add(part.Op.String()+part.Pattern.Value+")", false)
		}
	case *syntax.ProcSubst:
		e.lastPipe = e.list(part.Stmts, *e.state, streams{host: e.host}).output
		e.add(substitutedPipe, true)
	default:
		e.sideEffects(part, e.state)
		e.add(argv.Unknown, true)
	}
}

// value adds the result of an expansion, which bash splits unless it is quoted.
func (e *expansion) value(text string, quoted bool) {
	if len(text) > maxText {
		text = argv.Unknown
	}
	if quoted || e.whole {
		e.add(text, quoted)
		return
	}
	separators := e.state.separators()
	if !argv.Known(separators) && text != "" {
		text, separators = taint(text), ""
	}
	for {
		at := strings.IndexAny(text, separators)
		if at < 0 {
			e.add(text, false)
			return
		}
		e.add(text[:at], false)
		// Blanks only end a field. Any other separator makes one, unless blanks just have.
		blank := strings.IndexByte(blanks, text[at]) >= 0
		afterBlank := blank && (e.started || e.afterBlank)
		e.started = e.started || !blank && !e.afterBlank
		e.finish()
		_, size := utf8.DecodeRuneInString(text[at:])
		text, e.afterBlank = text[at+size:], afterBlank
	}
}

func (e *expansion) add(text string, quoted bool) {
	e.started = e.started || quoted || text != ""
	e.text = append(e.text, text...)
	if quoted && (!e.whole || e.isPattern) {
		text = quote.Escape(text, pattern.Special)
	}
	if !e.whole || e.isPattern {
		e.pattern = append(e.pattern, text...)
		e.wild = e.wild || !quoted && strings.ContainsAny(text, "*?[(")
	}
}

func (e *expansion) word(word *syntax.Word) {
	e.parts(word.Parts, false)
	e.finish()
}

func (e *expansion) finish() {
	if text := string(e.text); e.wild && e.host == facts.Local && argv.Known(text) {
		e.fields = append(e.fields, e.state.glob(string(e.pattern), text, e.flags)...)
	} else if e.started {
		e.fields = append(e.fields, text)
	}
	e.text, e.pattern, e.flags = e.text[:0], e.pattern[:0], 0
	e.started, e.wild, e.afterBlank = false, false, false
}

// braces adds the words that a{b,c} stands for. Like bash, it expands the
// word's text, and then reads the results as words.
func (e *expansion) braces(word *syntax.Word) {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, word) // a Builder never fails
	texts, err := parse.ExpandBraces(text.String(), maxValues)
	if err == nil && len(texts) == 1 && texts[0] == text.String() {
		e.word(word)
		return
	}
	source := ":"
	for _, text := range texts {
		if strings.HasPrefix(text, "#") {
			text = `\` + text
		}
		source += " " + text
	}
	if statements, unread := parse.Script(source); err == nil && unread == nil && len(statements) == 1 {
		if call, ok := statements[0].Cmd.(*syntax.CallExpr); ok {
			e.source, source = source, e.source
			for _, word := range call.Args[1:] {
				e.word(word)
			}
			e.source = source
			return
		}
	}
	start, _, _ := strings.Cut(e.walker.text(word, e.state), "{")
	e.fields = append(e.fields, start+argv.Unknown)
}

func opensBrace(part syntax.WordPart) bool {
	literal, ok := part.(*syntax.Lit)
	return ok && strings.Contains(literal.Value, "{")
}

// unescape removes the backslash before each of the given characters.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(escapable, text[i+1]) >= 0 {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
