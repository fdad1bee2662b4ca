package policy

import (
	"strconv"
	"strings"

	"gsh/internal/steering"
)

// Steer is what steering text says beyond the finding.
type Steer struct {
	// Ran is set when earlier parts of the call have run.
	Ran bool
	// Midway is set when a running program was refused one change to a file.
	Midway bool
	// Chain lists the programs that led to the command, outermost first.
	Chain []string
	// Answer is what the person said in refusing. RequestID names a request that
	// is still waiting.
	Answer, RequestID string
	// Way, if set, says how that request gets its yes, in place of the usual words.
	Way string
	// Repeats counts how often in a row the session has met this refusal.
	Repeats int
}

// firmAfter is the number of refusals in a row that draws firmer text.
const firmAfter = 3

// Steering returns the lines that tell a model what was refused, why, and what to do.
func (f Finding) Steering(steer Steer) string {
	note := steering.Note{
		Headline: "denied", Subject: f.Text, Via: steer.Chain, Why: f.Reason, Rule: f.Rule, User: steer.Answer,
		Instead: strings.ReplaceAll(f.Instead, "`", ""), Closing: []string{steer.progress() + " " + steer.next(f.Verdict)},
	}
	if f.Verdict != Deny && steer.Answer == "" {
		note.Headline = "needs approval"
	}
	if steer.Repeats >= firmAfter {
		note.Closing = append(note.Closing,
			"This has now been refused "+strconv.Itoa(steer.Repeats)+" times in a row. Stop retrying, and tell the user what you need.")
	}
	return note.String()
}

func (s Steer) progress() string {
	switch {
	case s.Midway:
		return "That change failed; the program and the rest of the call may have carried on."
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
		return steering.NoOtherRoute
	case s.Way != "":
		return "To go ahead, " + s.Way
	case s.RequestID != "":
		return "To go ahead, ask the user to run `gsh approve " + s.RequestID + "`, then repeat the command."
	}
	return "It was not approved. " + steering.NoOtherRoute
}
