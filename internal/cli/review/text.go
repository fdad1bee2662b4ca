//go:build unix

package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"gsh/internal/git"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/internal/undo"
)

// The rows that one screen has for a section, and the characters for a row.
const maxRows, maxFileRows, maxRow = 6, 20, 160

func row(text string) string { return safetext.Line(safetext.Shorten(strings.TrimSpace(text), maxRow)) }

// Totals sums files up, as in "2 files changed, +3 -1".
func Totals(files []File) string {
	added, removed := 0, 0
	for _, file := range files {
		added, removed = added+file.Added, removed+file.Removed
	}
	return fmt.Sprintf("%s changed, +%d -%d", safetext.Counted(len(files), "file"), added, removed)
}

// FileRows returns a line for each file.
func FileRows(files []File, painter term.Painter) (rows []string) {
	width := 0
	for _, file := range files {
		name := safetext.Line(file.Path)
		if file.From != "" {
			name = safetext.Line(file.From) + " -> " + name
		}
		rows, width = append(rows, name), max(width, min(len(name), 60))
	}
	for i, file := range files {
		var details []string
		if file.Added > 0 {
			details = append(details, painter.Paint(term.Green, fmt.Sprint("+", file.Added)))
		}
		if file.Removed > 0 {
			details = append(details, painter.Paint(term.Red, fmt.Sprint("-", file.Removed)))
		}
		if file.Binary {
			details = append(details, "binary")
		}
		if file.Omitted != "" {
			details = append(details, "("+safetext.Line(file.Omitted)+")")
		}
		if file.EditedSince {
			details = append(details, "(with later edits)")
		}
		rows[i] = strings.TrimRight(fmt.Sprintf("%-8s  %-*s  %s", file.Change, width, rows[i], strings.Join(details, " ")), " ")
	}
	return rows
}

// Brief says in one line what a span changed and left behind. It is empty if that is nothing.
func (s Status) Brief() string {
	var parts []string
	if len(s.Files) > 0 {
		parts = append(parts, Totals(s.Files))
	}
	for _, part := range [...]struct {
		count int
		noun  string
	}{{len(s.Commits), "commit"}, {len(s.Hosts), "host"}, {len(s.Refusals), "refusal"}, {len(s.Waiting), "waiting request"}, {len(s.Jobs), "running job"}} {
		if part.count > 0 {
			parts = append(parts, safetext.Counted(part.count, part.noun))
		}
	}
	return strings.Join(parts, "; ")
}

// Text returns one screen, safe for a terminal.
func (s Status) Text(painter term.Painter) string {
	var out strings.Builder
	section := func(title string, rows []string, limit int, rest string) {
		if len(rows) == 0 {
			return
		}
		if len(rows) > limit+1 {
			rows = append(rows[:limit:limit], painter.Paint(term.Faint, fmt.Sprintf("and %d more; see `%s`", len(rows)-limit, rest)))
		}
		fmt.Fprintf(&out, "\n%s\n  %s\n", painter.Paint(term.Bold, title), strings.Join(rows, "\n  "))
	}
	out.WriteString(s.heading() + "\n")
	prompts := rowsOf(s.Prompts, func(p Prompt) string { return p.Time.Local().Format("15:04") + "  " + p.Text })
	if earlier := len(prompts) - maxRows; earlier > 1 {
		prompts = slices.Insert(prompts[earlier:], 0, painter.Paint(term.Faint, fmt.Sprintf("%d earlier; see `gsh log`", earlier)))
	}
	section("Prompts", prompts, maxRows, "")
	if section(Totals(s.Files), FileRows(s.Files, painter), maxFileRows, "gsh diff --stat"); len(s.Files) == 0 {
		out.WriteString("\nNo file changed\n")
	}
	onBranch := "Git"
	if s.Branch != "" {
		onBranch += ", now on " + row(s.Branch)
	}
	section(onBranch, s.gitRows(), 2*maxRows, "git log")
	section("Cannot be undone", rowsOf(s.Irreversible, func(what string) string { return what }), maxRows, "gsh log")
	section("Hosts reached", rowsOf(s.Hosts, func(h Host) string {
		return fmt.Sprintf("%s  %s, %s sent, %s received", h.Host, safetext.Counted(h.Connections, "connection"), amount(h.Sent), amount(h.Received))
	}), maxRows, "gsh log")
	section("Refused", rowsOf(s.Refusals, func(r Refusal) string {
		text := safetext.Shorten(r.Text, maxRow/2) + "  # " + cmp.Or(r.Rule, r.Reason)
		if r.Count > 1 {
			text += fmt.Sprintf(", %d times", r.Count)
		}
		return text
	}), maxRows, "gsh log --denied")
	section("Waiting for an answer", rowsOf(s.Waiting, func(r Request) string { return "gsh approve " + r.ID + "  # " + r.Text }), maxRows, "gsh approve")
	section("Still running", rowsOf(s.Jobs, func(j Job) string { return fmt.Sprint(j.Pid, "  ", j.Command) }), maxRows, "gsh ps")
	section("Serving at", rowsOf(s.Addresses, func(address string) string { return address }), maxRows, "gsh ps")
	for _, note := range s.Notes {
		fmt.Fprintf(&out, "\nNote: %s\n", safetext.Line(note))
	}
	return out.String()
}

func rowsOf[T any](items []T, text func(T) string) (rows []string) {
	for _, item := range items {
		rows = append(rows, row(text(item)))
	}
	return rows
}

func (s Status) heading() string {
	heading := strings.ToUpper(s.Title[:1]) + s.Title[1:]
	if s.Agent != "" {
		heading += " (" + s.Agent + ")"
	}
	if started, ended := s.Started.Local(), s.Ended.Local(); !started.IsZero() {
		layout := "15:04"
		if started.Format(time.DateOnly) != ended.Format(time.DateOnly) {
			layout = "2006-01-02 15:04"
		}
		heading += ", " + started.Format("2006-01-02 15:04") + " to " + ended.Format(layout)
	}
	heading += ": " + safetext.Counted(s.Calls, "call") + ", " + safetext.Counted(s.Edits, "tool edit")
	if s.Undone > 0 {
		heading += fmt.Sprintf(", %d undone", s.Undone)
	}
	return safetext.Line(heading)
}

func (s Status) gitRows() []string {
	refs := rowsOf(s.Refs, func(ref undo.RefChange) string {
		switch {
		case ref.Before == "":
			return "made " + ref.Name
		case ref.After == "":
			return "deleted " + ref.Name + ", which was " + ref.Before
		}
		return "moved " + ref.Name + " from " + ref.Before + " to " + ref.After
	})
	return append(refs, rowsOf(s.Commits, func(c git.Commit) string { return c.ID[:min(len(c.ID), 8)] + " " + c.Subject })...)
}

func amount(bytes int64) string {
	switch {
	case bytes >= 10<<20:
		return fmt.Sprint(bytes>>20, " MB")
	case bytes >= 10<<10:
		return fmt.Sprint(bytes>>10, " KB")
	}
	return fmt.Sprint(bytes, " B")
}
