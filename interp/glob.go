//go:build unix

package interp

import (
	"slices"

	"gsh/internal/parse/pattern"
	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
)

func escapePattern(_ []byte, text string) string { return quote.Escape(text, pattern.Special) }

// patternFlags are those of every pattern that is matched against subject.
func (sh *shell) patternFlags(subject string) (flags pattern.Flags) {
	if sh.options[optExtglob] {
		flags |= pattern.Extended
	}
	if !isASCII(subject) && !sh.multibyte() {
		flags |= pattern.Bytes
	}
	return flags
}

// matchFlags are those of case, [[ ]] and ${name/pattern}.
func (sh *shell) matchFlags(subject string) pattern.Flags {
	if sh.options[optNocasematch] {
		return sh.patternFlags(subject) | pattern.FoldCase
	}
	return sh.patternFlags(subject)
}

func (sh *shell) compile(text string, flags pattern.Flags) *pattern.Pattern {
	key := patternKey{text, flags}
	if compiled := sh.cache.patterns[key]; compiled != nil {
		return compiled
	}
	return remember(&sh.cache.patterns, key, pattern.Compile(text, flags))
}

func (sh *shell) patternText(word *tree.Word) string {
	if len(word.Parts) == 1 && word.Parts[0].Kind == tree.Literal && !word.Parts[0].Quoted {
		return word.Parts[0].Text
	}
	return sh.escaped(word, escapePattern)
}

func (sh *shell) matches(word *tree.Word, subject string, flags pattern.Flags) bool {
	if word.Constant && flags&pattern.FoldCase == 0 {
		return word.Value == subject
	}
	return sh.compile(sh.patternText(word), flags).Match(subject)
}

// appendMatches appends the files that a pattern matches, or else the field
// that it came from.
func (sh *shell) appendMatches(fields []string, text, field string) []string {
	if !pattern.HasWildcards(text, sh.patternFlags("")) {
		return append(fields, field)
	}
	switch names := sh.glob(text); {
	case len(names) > 0:
		return append(fields, names...)
	case sh.options[optFailglob]:
		sh.abort("no match: %s", field)
	case sh.options[optNullglob]:
		return fields
	}
	return append(fields, field)
}

func (sh *shell) glob(text string) []string {
	flags, ignored := sh.patternFlags(""), sh.value("GLOBIGNORE")
	if !sh.multibyte() {
		flags |= pattern.Bytes
	}
	if sh.options[optNocaseglob] {
		flags |= pattern.FoldCase
	}
	names := pattern.Globber{
		Flags: flags, Base: sh.base, Hidden: sh.options[optDotglob],
		Dots: !sh.options[optGlobskipdots] && ignored == "", Recursive: sh.options[optGlobstar],
	}.Glob(text)
	for _, unwanted := range splitPatterns(ignored) {
		names = slices.DeleteFunc(names, func(name string) bool { return pattern.MatchPath(unwanted, name, flags) })
	}
	return names
}

// splitPatterns splits a list at the colons that are outside brackets.
func splitPatterns(list string) (patterns []string) {
	start, depth := 0, 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '\\':
			i++
		case '[', '(':
			depth++
		case ']', ')':
			depth = max(0, depth-1)
		case ':':
			if depth == 0 {
				patterns, start = append(patterns, list[start:i]), i+1
			}
		}
	}
	if start < len(list) {
		patterns = append(patterns, list[start:])
	}
	return patterns
}
