// Package steering lays out the text that tells a model what was stopped, why,
// and what to do instead. Every refusal and note has this one form.
package steering

import (
	"strings"

	"gsh/internal/sys/safetext"
)

// NoOtherRoute closes a note on something that no approval would allow.
const NoOtherRoute = "Do not look for another route to the same effect."

// The longest subject and the longest explanation that are shown.
const maxSubject, maxSentence = 200, 600

// Note is one piece of steering text. Its empty fields are left out.
type Note struct {
	// Headline says what happened, as in "denied", and Subject to what.
	Headline, Subject string
	// Via lists the programs that led to the subject, outermost first.
	Via []string
	// Why is the reason, and Rule the id of the rule that gave it.
	Why, Rule string
	// User is what the person said in refusing.
	User    string
	Instead string
	// Closing holds the last lines, which say how to go on.
	Closing []string
}

// String returns the note as gsh prints it during a call.
func (n Note) String() string { return "gsh: " + n.Lines() }

// Lines returns the note without gsh's name. It is safe to print on a terminal.
func (n Note) Lines() string {
	var out strings.Builder
	line := func(label, text string) {
		if text != "" {
			out.WriteString("  " + label + text + "\n")
		}
	}
	out.WriteString(n.Headline + ": " + fit(strings.TrimSpace(n.Subject), maxSubject) + "\n")
	line("via:     ", fit(strings.Join(n.Via, " > "), maxSentence))
	why := fit(n.Why, maxSentence)
	if n.Rule != "" {
		why += " (rule " + fit(n.Rule, maxSubject) + ")"
	}
	line("why:     ", why)
	line("user:    ", fit(n.User, 4*maxSentence))
	line("instead: ", fit(n.Instead, maxSentence))
	for _, closing := range n.Closing {
		line("", fit(closing, maxSentence))
	}
	return out.String()
}

// ShortSubject cuts a command to the length that a note shows.
func ShortSubject(command string) string { return safetext.Shorten(command, maxSubject) }

func fit(text string, limit int) string { return safetext.Shorten(safetext.Line(text), limit) }
