package walk

import (
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// expansion turns words into fields.
type expansion struct {
	*walker
	state *state
	// whole is set where bash neither splits nor globs.
	whole  bool
	fields []string
	// text is the unfinished field, and pattern the same with quoted characters escaped.
	text, pattern []byte
	started, wild bool
}

// fields expands words as the arguments of a command.
func (w *walker) fields(words []*syntax.Word, s *state) []string {
	e := expansion{walker: w, state: s, fields: make([]string, 0, len(words))}
	for _, word := range words {
		if literal, ok := word.Parts[0].(*syntax.Lit); ok && len(word.Parts) == 1 && !strings.ContainsAny(literal.Value, "\\~*?[{"+hiddenMark) {
			e.fields = append(e.fields, literal.Value)
			continue
		}
		if names := w.allExcept(word, s); names != nil {
			e.fields = append(e.fields, names...)
			continue
		}
		for _, parts := range braces(word) {
			e.parts(parts, false)
			e.finish()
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
		if e.add(before, false); !escaped || after == "" {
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
			text = decodeEscapes(text)
		}
		e.add(text, true)
	case *syntax.DblQuoted:
		e.started = e.started || len(part.Parts) == 0
		e.parts(part.Parts, true)
	case *syntax.ParamExp:
		values, separate := e.parameter(part, quoted)
		if !separate || e.whole {
			values = []string{strings.Join(values, " ")}
		}
		for i, value := range values {
			if i > 0 {
				e.finish()
			}
			e.value(value, quoted)
		}
	case *syntax.CmdSubst:
		thorough := e.thorough
		output := e.list(part.Stmts, *e.state, streams{host: e.host}).output.Read(thorough)
		e.thorough = thorough
		e.value(strings.TrimRight(output, "\n"), quoted)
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
		e.add(text, true)
		return
	}
	separators := " \t\n"
	if ifs := e.state.lookup("IFS"); len(ifs.values) > 0 && argv.Known(ifs.values[0]) {
		separators = ifs.values[0]
	}
	for {
		at := strings.IndexAny(text, separators)
		if at < 0 {
			e.add(text, false)
			return
		}
		e.add(text[:at], false)
		e.finish()
		text = text[at+1:]
	}
}

func (e *expansion) add(text string, quoted bool) {
	e.started = e.started || quoted || text != ""
	e.text = append(e.text, text...)
	if e.whole {
		return
	}
	for i := range len(text) {
		if special := text[i] == '*' || text[i] == '?' || text[i] == '['; special && !quoted {
			e.wild = true
		} else if special || text[i] == '\\' {
			e.pattern = append(e.pattern, '\\')
		}
		e.pattern = append(e.pattern, text[i])
	}
}

func (e *expansion) finish() {
	var matches []string
	if text := string(e.text); e.started {
		if e.wild && !e.state.noGlob && e.host == facts.Local && argv.Known(text) && text != "[" {
			matches = glob(e.state, string(e.pattern))
		}
		if matches == nil {
			matches = []string{text}
		}
	}
	e.fields = append(e.fields, matches...)
	e.text, e.pattern, e.started, e.wild = e.text[:0], e.pattern[:0], false, false
}

// maxGlobbed bounds the folders that one pattern may list.
const maxGlobbed = 500

func glob(s *state, pattern string) []string {
	found, listed := []string{""}, 0
	components := strings.Split(pattern, "/")
	for i, component := range components {
		slash := "/"
		if i == len(components)-1 {
			slash = ""
		}
		var next []string
		for _, prefix := range found {
			if !strings.ContainsAny(component, "*?[") {
				next = append(next, prefix+unescape(component, `\`)+slash)
				continue
			}
			dir := facts.Abs(s.dir, prefix+".")
			if listed++; listed > maxGlobbed || !argv.Known(dir) {
				return []string{argv.Unknown}
			}
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if name := entry.Name(); (name[0] != '.' || component[0] == '.' || s.dotGlob) && argv.Glob(component, name) {
					next = append(next, prefix+name+slash)
				}
			}
		}
		found = next
	}
	if last := components[len(components)-1]; !strings.ContainsAny(last, "*?[") {
		found = slices.DeleteFunc(found, func(path string) bool {
			return !facts.Exists(facts.Abs(s.dir, path)) || last == "" && !facts.IsDir(facts.Abs(s.dir, path))
		})
	}
	if len(found) == 0 {
		return nil
	}
	return found
}

// allExcept expands a word of the form dir/!(a|b), or else returns nil.
func (w *walker) allExcept(word *syntax.Word, s *state) []string {
	last, ok := word.Parts[len(word.Parts)-1].(*syntax.ExtGlob)
	if !ok || last.Op != syntax.GlobExcept || w.host != facts.Local {
		return nil
	}
	dir := (&syntax.Word{Parts: word.Parts[:len(word.Parts)-1]}).Lit()
	if len(word.Parts) > 1 && !strings.HasSuffix(dir, "/") {
		return nil
	}
	return slices.DeleteFunc(glob(s, dir+"*"), func(name string) bool {
		return slices.ContainsFunc(strings.Split(last.Pattern.Value, "|"), func(kept string) bool { return argv.Glob(dir+kept, name) })
	})
}

// braces returns the words that a{b,c} stands for.
func braces(word *syntax.Word) [][]syntax.WordPart {
	split := *word
	if !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{word.Parts}
	}
	return alternatives(split.Parts)
}

func alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		choices := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			choices = nil
			for _, element := range brace.Elems {
				choices = append(choices, alternatives(element.Parts)...)
			}
			if brace.Sequence || len(choices)*len(words) > maxValues {
				choices = [][]syntax.WordPart{{&syntax.Lit{Value: argv.Unknown}}}
			}
		}
		var longer [][]syntax.WordPart
		for _, word := range words {
			for _, choice := range choices {
				longer = append(longer, slices.Concat(word, choice))
			}
		}
		words = longer
	}
	return words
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

// decodeEscapes reads the escapes of $'...' and printf. A NUL becomes a newline.
func decodeEscapes(text string) string {
	var out strings.Builder
	for {
		before, after, escaped := strings.Cut(text, `\`)
		if out.WriteString(before); !escaped || after == "" {
			return out.String()
		}
		value, _, rest, err := strconv.UnquoteChar(`\`+after, 0)
		if digits := after[:len(after)-len(strings.TrimLeft(after, "01234567"))]; err != nil && digits != "" {
			digits = digits[:min(len(digits), 3)]
			number, _ := strconv.ParseInt(digits, 8, 32)
			value, rest = rune(number), after[len(digits):]
		} else if err != nil {
			if value, rest = rune(after[0]), after[1:]; value != '\'' && value != '"' {
				value, rest = '\\', after
			}
		}
		if value == 0 {
			value = '\n'
		}
		out.WriteRune(value)
		text = rest
	}
}
