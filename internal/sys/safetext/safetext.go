// Package safetext makes untrusted text safe to show on a terminal.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Line returns text as one line on which nothing is hidden: control
// characters, bidirectional and other invisible marks, and bytes that are not
// UTF-8 appear as escapes.
func Line(text string) string { return escape(text, false) }

// Block is like Line, but keeps newlines and tabs.
func Block(text string) string { return escape(text, true) }

func escape(text string, keepLayout bool) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case keepLayout && (r == '\n' || r == '\t'), unicode.IsPrint(r):
			out.WriteString(text[:size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		case r == '\r':
			out.WriteString(`\r`)
		case r < utf8.RuneSelf:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
		text = text[size:]
	}
	return out.String()
}
