//go:build unix

package supervisor

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/internal/sys/safetext"
)

// steering lays out a note in the form that the policy's refusals have.
func steering(headline, subject, why, instead, closing string) string {
	return fmt.Sprintf("gsh: %s: %s\n  why:     %s\n  instead: %s\n  %s\n",
		headline, brief(subject), safetext.Line(why), safetext.Line(instead), safetext.Line(closing))
}

// brief fits a command on a line or two, and keeps both its ends.
func brief(command string) string {
	const keep = 100
	runes := []rune(strings.TrimSpace(command))
	if len(runes) <= 2*keep {
		return safetext.Line(strings.TrimSpace(command))
	}
	return safetext.Line(string(runes[:keep]) + " ... " + string(runes[len(runes)-keep:]))
}

func quoteWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			quoted[i] = fmt.Sprintf("%q", word)
		}
	}
	return strings.Join(quoted, " ")
}
