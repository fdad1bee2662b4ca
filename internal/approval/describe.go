package approval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/policy"
)

// DescribeGrant says in words what a grant gives, or "" for nothing.
func DescribeGrant(grant policy.Grant) string {
	var gifts []string
	add := func(what string, list []string) {
		if len(list) > 0 {
			gifts = append(gifts, what+" "+strings.Join(list, ", "))
		}
	}
	if grant.NoSandbox {
		gifts = append(gifts, "run OUTSIDE the sandbox")
	}
	add("write in the folder", grant.Dirs)
	add("write", grant.Write)
	add("read", grant.Read)
	add("connect to", grant.Network)
	add("see the variables", grant.Env)
	add("use (not read) your logins for", grant.Logins)
	if grant.Timeout > 0 {
		gifts = append(gifts, "take up to "+grant.Timeout.String())
	}
	return strings.Join(gifts, "; ")
}

func describeRule(rule policy.Rule) string {
	text := "every command"
	switch strings.Join(rule.Command, " ") {
	case "":
	case "<", ">":
		text = "the shell's `" + rule.Command[0] + "`, and an agent's file tools,"
	default:
		text = "any `" + strings.Join(rule.Command, " ...` or `") + " ...`"
	}
	if len(rule.Flags) > 0 {
		text += " with " + strings.Join(rule.Flags, " or ")
	}
	if len(rule.Unless) > 0 {
		text += " without " + strings.Join(rule.Unless, " or ")
	}
	return permit(text, rule.Grant)
}

func permit(who string, grant policy.Grant) string {
	if gifts := DescribeGrant(grant); gifts != "" {
		return who + " may " + gifts
	}
	return who + " may run"
}

// Gives says what a yes of the given scope permits, one thing to a line.
func (e *Entry) Gives(scope Scope) []string {
	if len(e.Writes) > 0 {
		return []string{writesGive}
	}
	var lines []string
	for _, part := range e.Parts {
		line := permit("`"+safetext.Shorten(part.Text, 200)+"` in "+part.Dir, part.Needs)
		switch brief := scope == Once || part.Repeat; {
		case brief && part.Opens:
			line = permit("this line", part.Needs)
		case !brief && part.Always != nil:
			line = describeRule(*part.Always)
		}
		if part.Repeat && scope != Once {
			line += ", once more"
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Reach says where and for how long a yes of the given scope holds.
func (e *Entry) Reach(scope Scope) string {
	switch scope {
	case Once:
		return fmt.Sprintf("one time, within %.0f minutes", onceLife.Minutes())
	case Session:
		return fmt.Sprintf("in this session and workspace, for up to %.0f hours", sessionLife.Hours())
	case Project:
		return "in this project and its worktrees"
	}
	return "in every workspace, by a rule added to " + e.ConfigFile
}

// Warnings says what a yes would give beyond the obvious.
func (e *Entry) Warnings() (warnings []string) {
	if slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Editable && p.Needs.Widens() && !p.Opens }) {
		warnings = append(warnings, "the agent can edit this program or the code that it runs, so whatever it puts there gets the same access")
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if slices.ContainsFunc(e.Parts, func(p Part) bool { return fsys.WithinAny(dir, p.Needs.Dirs) }) {
			return append(warnings, dir+" is on your PATH, so you would run what is put there, outside the sandbox")
		}
	}
	return warnings
}

// Line is one line of a card. Its text is already escaped.
type Line struct {
	Label, Text string
	Style       term.Style
}

// Card is a request as the person sees it.
type Card []Line

// LabelWidth is the column at which a card's texts start.
const LabelWidth = 13

// Card describes the request, with what each answer would grant. The parts in
// question come after the whole command, so that a long one cannot push them
// off the screen.
func (e *Entry) Card() Card {
	var card Card
	add := func(label string, style term.Style, text string) {
		card = append(card, Line{label, safetext.Line(text), style})
	}
	add("request", term.Yellow, e.ID+" needs approval")
	add("directory", term.Plain, e.Dir)
	if e.Workspace != e.Dir {
		add("workspace", term.Plain, e.Workspace)
	}
	whole := len(e.Parts) == 1 && e.Parts[0].Text == e.Command && e.Parts[0].Dir == e.Dir && !strings.Contains(e.Command, "\n")
	if !whole {
		label := "command"
		for line := range strings.SplitSeq(strings.TrimRight(e.Command, "\n"), "\n") {
			add(label, term.Plain, line)
			label = "        |"
		}
	}
	for _, part := range e.Parts {
		if whole {
			add("command", term.Bold, part.Text)
		} else {
			add("asks for", term.Bold, part.Text)
		}
		if part.Dir != e.Dir && part.Dir != "" {
			add("in", term.Plain, part.Dir)
		}
		add("why", term.Plain, part.Reason+" (rule "+part.Rule+")")
	}
	card = append(card, e.writesCard()...)
	for _, warning := range e.Warnings() {
		add("warning", term.Red, warning)
	}
	var previous []string
	for _, scope := range e.Scopes() {
		add(string(scope), term.Cyan, e.Reach(scope)+":")
		gives := e.Gives(scope)
		if slices.Equal(gives, previous) {
			card[len(card)-1].Text += " the same"
			continue
		}
		for _, line := range gives {
			add("", term.Plain, line)
		}
		previous = gives
	}
	return card
}

// Rows lays the card out for a terminal that is columns wide, or unwrapped for
// 0. Wrapped text stays in its own column, so it cannot pose as another field.
func (c Card) Rows(painter term.Painter, columns int) []string {
	var rows []string
	for _, line := range c {
		label := line.Label
		for _, text := range Wrap(line.Text, columns-LabelWidth) {
			rows = append(rows, painter.Paint(term.Faint, fmt.Sprintf("  %-*s", LabelWidth-2, label))+painter.Paint(line.Style, text))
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
