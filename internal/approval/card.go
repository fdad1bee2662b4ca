package approval

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

// Line is one line of a card. Its text is already escaped.
type Line struct {
	Label, Text string
	Style       term.Style
}

// Card is a request as the person sees it.
type Card []Line

// labelWidth is the column at which a card's texts start.
const labelWidth = 13

func (c *Card) add(label string, style term.Style, text string) {
	*c = append(*c, Line{label, safetext.Line(text), style})
}

// Card describes the request, with what each answer would grant. The parts in
// question come after the whole command, so that a long one cannot push them
// off the screen.
func (e *Entry) Card() Card {
	var card Card
	heading := e.ID
	if e.Agent != "" {
		heading += " from " + e.Agent
	}
	card.add("request", term.Yellow, heading+", "+age(time.Since(e.Filed)))
	card.add("directory", term.Plain, e.Dir)
	if !fsys.Within(e.Dir, e.Workspace) {
		card.add("workspace", term.Plain, e.Workspace)
	}
	return append(card, e.details(e.Scopes(), "")...)
}

// age words how long ago something happened.
func age(since time.Duration) string {
	switch {
	case since < time.Minute:
		return "just now"
	case since < 2*time.Hour:
		return fmt.Sprintf("%d min ago", since/time.Minute)
	}
	return fmt.Sprintf("%d hours ago", since/time.Hour)
}

// details leaves the command out if it is the one that the person sees already.
func (e *Entry) details(scopes []Scope, shown string) (card Card) {
	whole := len(e.Parts) == 1 && e.Parts[0].Text == e.Command && e.Parts[0].Dir == e.Dir && !strings.Contains(e.Command, "\n")
	if whole && shown != e.Command {
		card.add("command", term.Bold, e.Command)
	} else if shown != e.Command {
		label := "command"
		for line := range strings.SplitSeq(strings.TrimRight(e.Command, "\n"), "\n") {
			card.add(label, term.Plain, line)
			label = "        |"
		}
	}
	for _, part := range e.Parts {
		if !whole {
			card.add("asks for", term.Bold, part.Text)
		}
		if part.Dir != e.Dir && part.Dir != "" {
			card.add("in", term.Plain, part.Dir)
		}
		card.add("why", term.Plain, part.Reason+" (rule "+part.Rule+")")
	}
	card = append(card, e.writesCard()...)
	for _, warning := range e.Warnings() {
		card.add("warning", term.Red, warning)
	}
	// Every scope but the first gives the same, for longer.
	first, last := e.Gives(scopes[0]), e.Gives(scopes[len(scopes)-1])
	if slices.Equal(first, last) {
		card.addGifts("a yes", first)
	} else {
		card.addGifts("once", first)
		card.addGifts("for longer", last)
	}
	return card
}

func (c *Card) addGifts(label string, gifts []string) {
	for _, gift := range gifts {
		c.add(label, term.Cyan, gift)
		label = ""
	}
}

// Question words the request for an agent's own dialog, which offers a yes for
// each of the scopes. shown is the command that the dialog displays itself.
func (e *Entry) Question(scopes []Scope, shown string) string {
	card := e.details(scopes, shown)
	if len(scopes) == 1 && len(e.Writes) == 0 {
		card.add("lasts", term.Plain, e.Reach(scopes[0]))
		if scopes[0] == e.PlainScope() && !e.RulesLocked && slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Needs.Widens() }) {
			card.add("to keep it", term.Plain, "answer No, and have the agent run `gsh approve "+e.ID+" --project`")
		}
	}
	return "gsh: request " + e.ID + " needs your approval\n" + strings.Join(card.Rows(false, 0), "\n")
}

// Rows lays the card out for a terminal that is columns wide, or unwrapped for
// 0. Wrapped text stays in its own column, so it cannot pose as another field.
func (c Card) Rows(painter term.Painter, columns int) []string {
	var rows []string
	for _, line := range c {
		label := line.Label
		for _, text := range Wrap(line.Text, columns-labelWidth) {
			rows = append(rows, painter.Paint(term.Faint, fmt.Sprintf("  %-*s", labelWidth-2, label))+painter.Paint(line.Style, text))
			label = ""
		}
	}
	return rows
}

// Wrap breaks text, at spaces where it can, into rows narrower than columns.
// Characters that may be wide count double, so no terminal wraps a row again.
func Wrap(text string, columns int) []string {
	const narrowest = 8
	if columns < narrowest {
		return []string{text}
	}
	var rows []string
	for {
		width, space, end := 0, 0, len(text)
		for i, r := range text {
			if width++; r >= 0x1100 {
				width++
			}
			if width >= columns {
				end = i
				break
			}
			if r == ' ' && width > columns/2 {
				space = i + 1
			}
		}
		if end == len(text) {
			return append(rows, text)
		}
		if space > 0 {
			end = space
		}
		rows, text = append(rows, text[:end]), text[end:]
	}
}
