package config

import (
	"fmt"
	"strings"

	"gsh/internal/sys/safetext"
)

// Error is a fault in the configuration. Source is a file or the name of an
// environment variable, and Line is 0 when no line is to blame.
type Error struct {
	Source  string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return safetext.Line(e.Source + ": " + e.Message)
	}
	return safetext.Line(fmt.Sprintf("%s:%d: %s", e.Source, e.Line, e.Message))
}

// errorAt leaves Source to the caller that knows the file.
func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}

// quoted shows a user's text in a message, cut short when it is huge.
func quoted(text string) string {
	const limit = 80
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "..."
	}
	return `"` + text + `"`
}

// closest returns the known word that word is most likely a slip for, or "".
func closest(word string, known []string) string {
	fold := strings.NewReplacer("_", "", "-", "", " ", "")
	word = fold.Replace(strings.ToLower(word))
	if len(word) > 64 {
		return ""
	}
	best, least := "", len(word)/4+2
	for _, candidate := range known {
		folded := fold.Replace(candidate)
		distance := editDistance(word, folded)
		if len(word) >= 4 && (strings.Contains(folded, word) || strings.HasPrefix(word, folded)) {
			distance = min(distance, 2)
		}
		if distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps.
func editDistance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			replace := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			rows[i][j] = min(replace, rows[i-1][j]+1, rows[i][j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				rows[i][j] = min(rows[i][j], rows[i-2][j-2]+1)
			}
		}
	}
	return rows[len(a)][len(b)]
}

// suggest returns `; did you mean "x"?`, or otherwise when nothing is close.
func suggest(word string, known []string, otherwise string) string {
	if match := closest(word, known); match != "" {
		return "; did you mean " + quoted(match) + "?"
	}
	return "; " + otherwise
}
