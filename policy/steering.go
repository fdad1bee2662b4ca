package policy

import (
	"strconv"
	"strings"

	"gsh/internal/sys/safetext"
)

// Steer is what steering text says beyond the finding.
type Steer struct {
	// Ran is set when earlier parts of the call have run.
	Ran bool
	// Chain lists the programs that led to the command, outermost first.
	Chain []string
	// Answer is what the person said in refusing. RequestID names a request that
	// is still waiting.
	Answer, RequestID string
	// Repeats counts how often in a row the session has met this refusal.
	Repeats int
}

const (
	firmAfter = 3
	// The longest command and the longest explanation that are shown.
	maxCommand, maxSentence = 200, 600
)

// Steering returns the lines that tell a model what was refused, why, and what to do.
func (f Finding) Steering(steer Steer) string {
	var out strings.Builder
	line := func(label, text string, limit int) {
		if text != "" {
			out.WriteString(label + safetext.Shorten(safetext.Line(text), limit) + "\n")
		}
	}
	heading := "gsh: denied: "
	if f.Verdict != Deny && steer.Answer == "" {
		heading = "gsh: needs approval: "
	}
	out.WriteString(heading + safetext.Shorten(safetext.Line(f.Text), maxCommand) + "\n")
	line("  via:     ", strings.Join(steer.Chain, " > "), maxSentence)
	reason := safetext.Shorten(f.Reason, maxSentence)
	if f.Rule != "" {
		reason += " (rule " + f.Rule + ")"
	}
	line("  why:     ", reason, 2*maxSentence)
	line("  user:    ", steer.Answer, 4*maxSentence)
	line("  instead: ", strings.ReplaceAll(f.Instead, "`", ""), maxSentence)
	line("  ", steer.progress()+" "+steer.next(f.Verdict), maxSentence)
	if steer.Repeats >= firmAfter {
		line("  ", "This has now been refused "+strconv.Itoa(steer.Repeats)+" times in a row. Stop retrying, and tell the user what you need.", maxSentence)
	}
	return out.String()
}

func (s Steer) progress() string {
	switch {
	case len(s.Chain) > 0:
		return "This program did not start; the ones that led to it ran, and may have carried on."
	case s.Ran:
		return "The commands before this one ran; it and the rest did not."
	}
	return "Nothing ran."
}

func (s Steer) next(verdict Verdict) string {
	switch {
	case verdict == Deny:
		return "Do not look for another route to the same effect."
	case s.RequestID != "":
		return "To go ahead, ask the user to run `gsh approve " + s.RequestID + "`, then repeat the command."
	}
	return "It was not approved. Do not look for another route to the same effect."
}
