// Package quote writes text in the forms in which bash quotes it, and reads
// backslash escapes.
package quote

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Single puts text in single quotes, as alias and trap do.
func Single(text string) string {
	if text == "'" {
		return `\'`
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Reusable is ${name@Q}.
func Reusable(text string) string {
	if unprintable(text) {
		return dollar(text)
	}
	return Single(text)
}

// IfNeeded quotes text only if it holds something special, as set and xtrace do.
func IfNeeded(text string) string {
	if text == "" || hasSpecial(text) || unprintable(text) {
		return Reusable(text)
	}
	return text
}

// Traced is IfNeeded for xtrace, which prefers single quotes.
func Traced(text string) string {
	if hasSpecial(text) {
		return Single(text)
	}
	return IfNeeded(text)
}

// Double puts text in double quotes, as declare -p does.
func Double(text string) string {
	if unprintable(text) {
		return dollar(text)
	}
	return `"` + Escape(text, "\"\\$`") + `"`
}

// Key quotes an associative array's key as declare -p does.
func Key(text string) string {
	if hasSpecial(text) || unprintable(text) || text == "@" {
		return Double(text)
	}
	return text
}

// Backslashed is printf %q.
func Backslashed(text string) string {
	switch {
	case text == "":
		return "''"
	case unprintable(text):
		return dollar(text)
	}
	var out []byte
	for i := range len(text) {
		if special(text, i) || text[i] == ',' {
			out = append(out, '\\')
		}
		out = append(out, text[i])
	}
	return string(out)
}

// Escape puts a backslash before each byte of text that is in set.
func Escape(text, set string) string {
	if !strings.ContainsAny(text, set) {
		return text
	}
	out := make([]byte, 0, len(text)+8)
	for i := range len(text) {
		if strings.IndexByte(set, text[i]) >= 0 {
			out = append(out, '\\')
		}
		out = append(out, text[i])
	}
	return string(out)
}

// Strip undoes Escape, whatever the set.
func Strip(text string) string {
	if strings.IndexByte(text, '\\') < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		out = append(out, text[i])
	}
	return string(out)
}

func hasSpecial(text string) bool {
	for i := range len(text) {
		if special(text, i) {
			return true
		}
	}
	return false
}

func special(text string, i int) bool {
	switch text[i] {
	case '~':
		return i == 0 || text[i-1] == '=' || text[i-1] == ':'
	case '#':
		return i == 0
	}
	return strings.IndexByte(" \t\n'\"\\|&;()<>!{}*[?]^$`", text[i]) >= 0
}

func printable(r rune, size int) bool {
	return (r != utf8.RuneError || size > 1) && (unicode.IsGraphic(r) || unicode.In(r, unicode.Cf, unicode.Co))
}

func unprintable(text string) bool {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if !printable(r, size) {
			return true
		}
		i += size
	}
	return false
}

// dollar writes text as $'...'.
func dollar(text string) string {
	out := []byte("$'")
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		if at := strings.IndexByte("\a\b\x1b\f\n\r\t\v\\'", text[i]); at >= 0 {
			out = append(out, '\\', `abEfnrtv\'`[at])
		} else if printable(r, size) {
			out = append(out, text[i:i+size]...)
		} else {
			for _, c := range []byte(text[i : i+size]) {
				out = append(out, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
			}
		}
		i += size
	}
	return string(append(out, '\''))
}

// Printable quotes text only if it could not be shown as it is, as errors do.
func Printable(text string) string {
	if unprintable(text) {
		return dollar(text)
	}
	return text
}
