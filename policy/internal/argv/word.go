// Package argv reads command lines: words that may be partly unknown, options
// and subcommands.
//
// Word lists are space-separated strings. They cost nothing at start-up.
package argv

import (
	"strings"

	"gsh/internal/parse/pattern"
	"gsh/internal/parse/quote"
	"gsh/internal/sys/lists"
)

// Marks stand in a word for text that only running the command would reveal.
// No real argument can hold a NUL.
const (
	Unknown    = "\x00u"
	Downloaded = "\x00d" // fetched from the network
	Processes  = "\x00p" // ids of processes that were picked by a common name
	AllProcs   = "\x00a" // a listing of every process or container
)

// Known reports whether text holds no mark.
func Known(text string) bool { return strings.IndexByte(text, 0) < 0 }

// AllKnown reports whether no word holds a mark.
func AllKnown(words []string) bool {
	for _, word := range words {
		if !Known(word) {
			return false
		}
	}
	return true
}

// Show replaces each mark with an ellipsis.
func Show(text string) string {
	for {
		at := strings.IndexByte(text, 0)
		if at < 0 {
			return text
		}
		text = text[:at] + "..." + text[min(at+2, len(text)):]
	}
}

// Join writes words as a shell would read them.
func Join(words []string) string {
	var out strings.Builder
	for i, word := range words {
		if i > 0 {
			out.WriteByte(' ')
		}
		word = Show(word)
		if word == "" || strings.ContainsAny(word, " \t\r\n'\"\\$`|&;<>()*?[]{}#!") || word[0] == '~' {
			word = quote.Single(word)
		}
		out.WriteString(word)
	}
	return out.String()
}

// In reports whether word is in a list.
func In(word, list string) bool { return lists.In(word, list) }

// AnyIn reports whether any of words is in a list.
func AnyIn(words []string, list string) bool {
	for _, word := range words {
		if In(word, list) {
			return true
		}
	}
	return false
}

// Like reports whether word fits any pattern of a list, where * is any text.
func Like(word, patterns string) bool {
	for pattern := range strings.SplitSeq(patterns, " ") {
		if Wildcard(pattern, word) {
			return true
		}
	}
	return false
}

// Wildcard reports whether word fits text, where * is anything.
func Wildcard(text, word string) bool { return pattern.Fits(text, "*", word) }

// Could reports whether text is a value that a word with marks could take.
func Could(word, text string) bool {
	for _, mark := range [...]string{Downloaded, Processes, AllProcs} {
		word = strings.ReplaceAll(word, mark, Unknown)
	}
	return pattern.Fits(word, Unknown, text)
}

// Glob reports whether a path fits a shell pattern, whose wildcards match no slash.
func Glob(text, path string) bool { return pattern.MatchPath(text, path, 0) }

// At returns words[i], or "" past the end.
func At(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}

// From returns words[i:], or nothing past the end.
func From(words []string, i int) []string { return words[min(i, len(words)):] }

// IsAssignment reports whether word has the form NAME=value.
func IsAssignment(word string) bool {
	name, _, ok := strings.Cut(word, "=")
	return ok && name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && !isLetter(r) && (r < '0' || r > '9')
	})
}

func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }
