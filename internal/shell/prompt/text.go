//go:build unix

package prompt

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chzyer/readline"
	"golang.org/x/text/width"

	"gsh/internal/sys/safetext"
)

// rawByte+b stands in the line for a byte b that is not UTF-8. No character
// has such a code.
const rawByte = 0xdc00

func decodeRune(text string) (r rune, size int) {
	if r, size = utf8.DecodeRuneInString(text); r == utf8.RuneError && size == 1 {
		r = rawByte + rune(text[0])
	}
	return r, size
}

func toRunes(text string) []rune {
	runes := make([]rune, 0, len(text))
	for len(text) > 0 {
		r, size := decodeRune(text)
		runes, text = append(runes, r), text[size:]
	}
	return runes
}

func fromRunes(runes []rune) string {
	text := make([]byte, 0, len(runes))
	for _, r := range runes {
		if r&^0xff == rawByte {
			text = append(text, byte(r))
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	return string(text)
}

// columns corrects readline, which knows wide scripts but neither emoji nor
// full-width and half-width forms.
func columns(r rune) int {
	if r >= ' ' && r <= '~' {
		return 1
	}
	if (readline.Runes{}).Width(r) == 0 {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

func columnsOf(text string) (total int) {
	for _, r := range text {
		total += columns(r)
	}
	return total
}

// isMark reports whether r is drawn on the character before it.
func isMark(r rune) bool { return unicode.In(r, unicode.Mn, unicode.Me) }

// glyph is text that is drawn as one piece.
type glyph struct {
	text    string
	columns int
}

// appendTyped adds the glyphs of a typed character. What would be invisible, or
// would command the terminal, is spelled out.
func appendTyped(glyphs []glyph, r rune) []glyph {
	switch {
	case r == '\n':
		return append(glyphs, glyph{"\n", 0})
	case r == '\t':
		for range readline.TabWidth {
			glyphs = append(glyphs, glyph{" ", 1})
		}
		return glyphs
	case unicode.IsPrint(r):
		return append(glyphs, glyph{string(r), columns(r)})
	}
	for _, c := range safetext.Line(fromRunes([]rune{r})) {
		glyphs = append(glyphs, glyph{string(c), 1})
	}
	return glyphs
}

// promptGlyphs measures a prompt. Text between \x01 and \x02 takes no room, and
// nor does an escape sequence that lacks those marks.
func promptGlyphs(prompt string) []glyph {
	var glyphs []glyph
	for len(prompt) > 0 {
		r, size := utf8.DecodeRuneInString(prompt)
		switch r {
		case '\x01':
			var hidden string
			hidden, prompt, _ = strings.Cut(prompt[1:], "\x02")
			glyphs = append(glyphs, glyph{hidden, 0})
			continue
		case '\x02':
		case readline.CharEsc:
			size = escapeLength(prompt)
			glyphs = append(glyphs, glyph{prompt[:size], 0})
		default:
			glyphs = append(glyphs, glyph{prompt[:size], columns(r)})
		}
		prompt = prompt[size:]
	}
	return glyphs
}

func escapeLength(text string) int {
	for i := 2; i < len(text); i++ {
		switch c := text[i]; text[1] {
		case '[':
			if c >= '@' {
				return i + 1
			}
		case ']':
			if c == '\a' || c == '\\' && text[i-1] == readline.CharEsc {
				return i + 1
			}
		case '(':
			return 3
		default:
			return 2
		}
	}
	return len(text)
}

func join(glyphs []glyph) string {
	var text strings.Builder
	for _, g := range glyphs {
		text.WriteString(g.text)
	}
	return text.String()
}
