package approval

import (
	"strings"

	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

// writesGive is what a yes to a request with Writes permits, whatever its scope.
const writesGive = "these changes are made now; any other content asks again"

// writesCard shows all that a yes would write.
func (e *Entry) writesCard() (card Card) {
	for _, change := range e.Writes {
		card = append(card, Line{change.Verb(), safetext.Line(change.Path), term.Bold})
		for _, text := range change.Lines() {
			style := term.Plain
			if strings.HasPrefix(text, "-") {
				style = term.Red
			}
			card = append(card, Line{"        |", safetext.Line(strings.ReplaceAll(text, "\t", "    ")), style})
		}
	}
	return card
}

// NextStep says what is left to do after the yes.
func (e *Entry) NextStep() string {
	if len(e.Writes) > 0 {
		return "The files are written."
	}
	return "The command can now be repeated."
}
