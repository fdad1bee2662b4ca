package safetext

import (
	"strconv"
	"unicode/utf8"
)

// Shorten cuts the middle out of a text that is over limit bytes, and says how
// much is gone. The end is kept, since that is where a command would hide.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := limit/2, len(text)-limit/2
	for n := 1; n < utf8.UTFMax && !utf8.RuneStart(text[head]); n++ {
		head--
	}
	for n := 1; n < utf8.UTFMax && !utf8.RuneStart(text[tail]); n++ {
		tail++
	}
	return text[:head] + "[... " + strconv.Itoa(tail-head) + " bytes left out ...]" + text[tail:]
}
