package pattern

import "strings"

// Fits reports whether word fits a pattern in which wildcard stands for any text, and nothing else is special.
func Fits(pattern, wildcard, word string) bool {
	head, pattern, more := strings.Cut(pattern, wildcard)
	if !more {
		return head == word
	}
	word, ok := strings.CutPrefix(word, head)
	for ok {
		if head, pattern, more = strings.Cut(pattern, wildcard); !more {
			return strings.HasSuffix(word, head)
		}
		_, word, ok = strings.Cut(word, head)
	}
	return false
}
