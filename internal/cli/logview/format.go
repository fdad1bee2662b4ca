package logview

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/internal/wire"
)

// Format says how items are written.
type Format struct {
	Painter term.Painter
	// Live leaves out the date and names each item's workspace.
	Live bool
	// Workspaces names each item's workspace, after the date.
	Workspaces bool
	// Verbose adds call and session ids and directories, and never shortens a command.
	Verbose bool

	// session is that of the line before.
	session string
}

const longestText = 400

// Line returns an item as one line of escaped text, without the newline. It names
// the item's session when that is another than the line before's.
func (f *Format) Line(item *Item) string {
	faint := func(text string) string { return f.Painter.Paint(term.Faint, text) }
	layout := time.DateTime
	if f.Live {
		layout = time.TimeOnly
	}
	line := faint(item.Time.Local().Format(layout))
	if f.Live || f.Workspaces {
		line += fmt.Sprintf(" %-12s", safetext.Line(filepath.Base(item.Workspace)))
	}
	if f.Verbose {
		line += " " + faint(fmt.Sprintf("%-8s", safetext.Line(item.Call)))
	}
	word, style := outcome(item)
	took := ""
	if item.Event == audit.End && item.Duration > 0 {
		took = brief(item.Duration)
	}
	line += fmt.Sprintf("  %s %s  %s", f.Painter.Paint(style, fmt.Sprintf("%-8s", safetext.Line(word))), faint(fmt.Sprintf("%6s", took)), f.text(subject(item)))
	notes := f.notes(item)
	if item.Session != "" && (f.Verbose || item.Session != f.session) && !f.Live {
		f.session, notes = item.Session, append(notes, f.text(strings.TrimSpace(item.Agent+" session "+f.shortID(item.Session))))
	}
	if len(notes) > 0 {
		line += faint("  # " + strings.Join(notes, "; "))
	}
	return line
}

// shortID cuts a UUID down to a start that is as good as unique. Some begin with a time.
func (f Format) shortID(id string) string {
	if len(id) == 36 && strings.Count(id, "-") == 4 && !f.Verbose {
		return id[:13]
	}
	return id
}

func (f Format) text(text string) string {
	if !f.Verbose {
		text = safetext.Shorten(text, longestText)
	}
	return safetext.Line(text)
}

func outcome(item *Item) (string, term.Style) {
	switch {
	case item.Event == audit.Approval:
		switch item.Op {
		case "reject":
			return "rejected", term.Red
		case "revoke", "distrust":
			return "revoked", term.Cyan
		case "trust":
			return "trusted", term.Cyan
		}
		return "approved", term.Cyan
	case item.Event == audit.Blocked:
		return "blocked", term.Red
	case item.Verdict == "deny":
		return "denied", term.Red
	case item.Verdict == "ask":
		return "refused", term.Yellow
	case len(item.Blocks) > 0 && item.Event == audit.End:
		return "blocked", term.Red
	case item.Event == audit.Tool:
		return "edit", term.Green
	case item.Event == audit.Start:
		return "started", term.Plain
	case item.Event == audit.Verdict:
		return "ran", term.Faint
	case item.Event == audit.File:
		return cmp.Or(item.Op, "file"), term.Faint
	case item.Event != audit.End || item.Status == nil:
		return string(item.Event), term.Cyan
	case *item.Status == 0:
		return "ok", term.Green
	case *item.Status == wire.StatusTimedOut:
		return "timeout", term.Yellow
	}
	return fmt.Sprintf("exit %d", *item.Status), term.Yellow
}

func subject(item *Item) string {
	switch {
	case item.Event == audit.Start || item.Event == audit.End || item.Event == audit.Tool:
		return strings.TrimRight(item.Command, "\n")
	case item.To != "":
		return item.Path + " -> " + item.To
	}
	return cmp.Or(item.Prompt, item.Host, item.Path, item.Part, item.Command)
}

func (f Format) notes(item *Item) (notes []string) {
	add := func(when bool, text string) {
		if when {
			notes = append(notes, f.text(text))
		}
	}
	explained := item.Refused() || item.Event == audit.Repair
	if item.Event == audit.Approval {
		add(item.Request != "", item.Request)
		add(item.By != "", strings.TrimSpace(item.Scope+" by "+item.By))
		add(item.Op == "reject" && item.Reason != "", `"`+item.Reason+`"`)
		add(f.Verbose && item.Grant != "", item.Grant)
		return notes
	}
	add(explained && item.Reason != "" && item.Rule == "", item.Reason)
	add(explained && item.Rule != "", item.Reason+" (rule "+item.Rule+")")
	add(item.Event == audit.Connect, fmt.Sprintf("%d bytes sent, %d received; allowed by %s", item.Sent, item.Received, item.Rule))
	add(item.Event == audit.Listen, fmt.Sprintf("port %d in the sandbox", item.Port))
	add(item.Original != "", "a hook rewrote: "+item.Original)
	add(item.Request != "", "request "+item.Request)
	if item.Event == audit.Undo {
		add(true, safetext.Counted(item.Count, "change")+" put back, as "+item.Call)
		add(item.Reason != "", item.Reason)
		return notes
	}
	if len(item.Blocks) > 0 && item.Status != nil && !item.Refused() {
		add(true, fmt.Sprint("exit ", *item.Status))
	}
	add(item.By != "", "approved by "+item.By)
	add(item.Files > 0, safetext.Counted(item.Files, "file change"))
	add(item.Count > 1, fmt.Sprintf("%d in all", item.Count))
	add(f.Verbose && item.Dir != "" && item.Dir != item.Workspace, "in "+item.Dir)
	return notes
}

func brief(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
