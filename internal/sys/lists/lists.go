// Package lists has what package slices lacks, and lists that are written as one
// string, which cost nothing at start-up.
package lists

import (
	"slices"
	"strings"
)

// In reports whether word is in a list of words that white space separates.
func In(word, list string) bool {
	if word == "" {
		return false
	}
	for from := 0; ; {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(word, " \t\n")
		}
		from = start + 1
	}
}

// Union adds the items that list lacks. It leaves list's own array alone.
func Union[T comparable](list, more []T) []T {
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
