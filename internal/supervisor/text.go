//go:build unix

package supervisor

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
