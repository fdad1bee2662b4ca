//go:build unix

package interp

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unsafe"

	"gsh/internal/parse/pattern"
	"gsh/interp/internal/vars"
)

// multibyte reports whether characters are UTF-8 rather than bytes.
func (sh *shell) multibyte() bool {
	return pattern.IsUTF8(cmp.Or(sh.value("LC_ALL"), sh.value("LC_CTYPE"), sh.value("LANG")))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// wide reports whether text has characters of more than one byte.
func (sh *shell) wide(text string) bool { return !sh.cache.isASCII(text) && sh.multibyte() }

// isASCII spares a loop over a long text a look at all of it in each round.
func (c *cache) isASCII(text string) bool {
	if len(text) < 128 {
		return isASCII(text)
	}
	for _, known := range c.plain {
		if len(known) == len(text) && unsafe.StringData(known) == unsafe.StringData(text) {
			return true
		}
	}
	if !isASCII(text) {
		return false
	}
	copy(c.plain[1:], c.plain[:])
	c.plain[0] = text
	return true
}

func (sh *shell) length(text string) int {
	if sh.wide(text) {
		return utf8.RuneCountInString(text)
	}
	return len(text)
}

// characterSize returns the size of the character that text starts with.
func characterSize(text string, wide bool) int {
	if !wide {
		return min(1, len(text))
	}
	_, size := utf8.DecodeRuneInString(text)
	return size
}

// skipCharacters returns the offset of a character, counted from 0.
func skipCharacters(text string, count int, wide bool) (offset int) {
	if !wide {
		return min(count, len(text))
	}
	for ; count > 0 && offset < len(text); count-- {
		offset += characterSize(text[offset:], true)
	}
	return offset
}

// recase changes the first character or all, where only, if given, matches
// it. Bytes that are no characters stay as they are.
func (sh *shell) recase(text string, change func(rune) rune, all bool, only *pattern.Pattern) string {
	wide, out := sh.wide(text), make([]byte, 0, len(text))
	for text != "" {
		size := characterSize(text, wide)
		r, _ := utf8.DecodeRuneInString(text[:size])
		if r != utf8.RuneError && (only == nil || only.Match(text[:size])) {
			out = utf8.AppendRune(out, change(r))
		} else {
			out = append(out, text[:size]...)
		}
		if text = text[size:]; !all {
			break
		}
	}
	return string(append(out, text...))
}

const defaultIFS = " \t\n"

// separators is the value of IFS.
type separators struct {
	text string
	wide bool
}

func (sh *shell) separators() separators {
	text := sh.valueOr("IFS", defaultIFS)
	return separators{text, sh.wide(text)}
}

func (s separators) first() string { return s.text[:characterSize(s.text, s.wide)] }

// at returns the size of the separator that text starts with, or 0.
func (s separators) at(text string) (size int, blank bool) {
	c := text[0]
	switch {
	case c > ' ' && s.text == defaultIFS:
	case s.wide && c >= utf8.RuneSelf:
		if size = characterSize(text, true); size > 1 && strings.Contains(s.text, text[:size]) {
			return size, false
		}
	case strings.IndexByte(s.text, c) >= 0:
		return 1, c == ' ' || '\t' <= c && c <= '\r'
	}
	return 0, false
}

// zone follows TZ as the script has exported it.
func (sh *shell) zone() *time.Location {
	v := sh.variable("TZ")
	name, set := v.Value()
	if !set || !v.Is(vars.Exported) {
		if data, err := os.ReadFile("/etc/localtime"); err == nil {
			if zone, err := time.LoadLocationFromTZData("Local", data); err == nil {
				return zone
			}
		}
		return time.UTC
	}
	if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
		return zone
	}
	// POSIX's form, such as EST5, counts hours west of Greenwich.
	if at := strings.IndexAny(name, "+-0123456789"); at > 0 {
		if hours, err := strconv.Atoi(name[at:]); err == nil {
			return time.FixedZone(name[:at], -hours*3600)
		}
	}
	return time.UTC
}
