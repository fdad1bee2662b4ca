//go:build unix

// Package review shows what was done in a workspace. It joins the log, which
// knows of sessions and prompts, with the undo store, which knows of files.
package review

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/cli/logview"
	"gsh/internal/site"
	"gsh/internal/undo"
)

// Workspace is one workspace's history.
type Workspace struct {
	*site.Site
	Store   undo.Store
	History *undo.History
}

// Open reads the history of a site that is configured.
func Open(here *site.Site) (*Workspace, error) {
	w := &Workspace{Site: here, Store: undo.StoreOf(here.User, here.Workspace, here.Config.Undo)}
	return w, w.Reload()
}

// Reload reads the history again.
func (w *Workspace) Reload() (err error) {
	if w.History, err = w.Store.History(); err == nil {
		w.supplySessions()
	}
	return err
}

// supplySessions takes from the log what journals of version 1 do not record.
func (w *Workspace) supplySessions() {
	lacking := map[string]*undo.Entry{}
	for i := range w.History.Entries {
		if entry := &w.History.Entries[i]; entry.Session == "" && entry.Kind != undo.ByUndo {
			lacking[entry.ID] = entry
		}
	}
	if len(lacking) == 0 {
		return
	}
	for r := range w.records("") {
		if entry, found := lacking[r.Call]; found && r.Session != "" {
			entry.Session = r.Session
			if delete(lacking, r.Call); len(lacking) == 0 {
				return
			}
		}
	}
}

// Selector is how a person names a span. Its parts narrow one another.
type Selector struct {
	// ID is one call, and excludes the rest.
	ID string
	// BySession picks the session that Session starts the id of, or else the latest.
	BySession bool
	Session   string
	// Prompts picks the session's last ones.
	Prompts int
	Since   time.Time
	// From is the first call.
	From string
}

// IsZero reports whether nothing was named.
func (s Selector) IsZero() bool { return s == Selector{} }

// Span is a part of the history.
type Span struct {
	// Session and Call are empty for all, and Since is zero for the beginning.
	Session, Call string
	Since         time.Time
	// Entries are those that have not been undone, newest first. A Call's is there regardless.
	Entries []undo.Entry
	// Undone counts the others.
	Undone int
	// Title says what it is, as in "the last 2 prompts".
	Title string
}

func (w *Workspace) logDir() string { return w.User.StateOf(w.Workspace) }

func (w *Workspace) records(text string) iter.Seq[audit.Record] {
	return logview.Records(w.logDir(), text)
}

// ofEntries yields one field of each entry.
func (w *Workspace) ofEntries(field func(undo.Entry) string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_ = slices.ContainsFunc(w.History.Entries, func(e undo.Entry) bool { return !yield(field(e)) })
	}
}

// Select finds the span that a selector names.
func (w *Workspace) Select(by Selector) (span Span, err error) {
	if by.ID != "" {
		call, err := w.findCall(by.ID)
		span = Span{Call: call.ID, Since: call.Started, Title: call.ID}
		if entry, found := w.History.Find(call.ID); found {
			span.Entries = []undo.Entry{entry}
		}
		return span, err
	}
	var titles []string
	if by.BySession || by.Prompts > 0 {
		if span.Session, err = w.findSession(by.Session); err != nil {
			return span, err
		}
		titles = []string{"session " + span.Session}
	}
	narrow := func(since time.Time, title string) {
		if titles = append(titles, title); since.After(span.Since) {
			span.Since = since
		}
	}
	if by.Prompts > 0 {
		since, count, err := w.findPrompts(span.Session, by.Prompts)
		if err != nil {
			return span, err
		}
		if titles = nil; count == 1 {
			narrow(since, "the last prompt")
		} else {
			narrow(since, fmt.Sprintf("the last %d prompts", count))
		}
	}
	if by.From != "" {
		call, err := w.findCall(by.From)
		if err != nil {
			return span, err
		}
		narrow(call.Started, "the calls from "+call.ID+" on")
	}
	if !by.Since.IsZero() {
		narrow(by.Since, "the calls since "+by.Since.Format(time.DateTime))
	}
	span.Title = strings.Join(titles, ", ")
	for _, entry := range w.History.Entries {
		if entry.Kind == undo.ByUndo || !span.includes(entry.Session, entry.Started) {
			continue
		} else if entry.Undone {
			span.Undone++
		} else {
			span.Entries = append(span.Entries, entry)
		}
	}
	return span, nil
}

func (s Span) includes(session string, at time.Time) bool {
	return (s.Session == "" || s.Session == session) && !at.Before(s.Since)
}

// findCall looks in the store, and then in the log, which also has the calls that changed nothing.
func (w *Workspace) findCall(prefix string) (undo.Call, error) {
	id, err := logview.Unique(prefix, w.ofEntries(func(e undo.Entry) string { return e.ID }))
	if entry, found := w.History.Find(id); found || err != nil {
		return entry.Call, err
	}
	started := map[string]time.Time{}
	for r := range w.records(prefix) {
		started[r.Call] = r.Time
	}
	if id, err = logview.Unique(prefix, maps.Keys(started)); id == "" && err == nil {
		err = fmt.Errorf("no saved call has the ID %q; it may have changed no file, or have expired; see `gsh undo --list`", prefix)
	}
	return undo.Call{ID: id, Started: started[id]}, err
}

func (w *Workspace) findSession(prefix string) (string, error) {
	if prefix == "" {
		latest, err := logview.LatestSession(w.logDir())
		if at := slices.IndexFunc(w.History.Entries, func(e undo.Entry) bool { return e.Session != "" }); err != nil && at >= 0 {
			return w.History.Entries[at].Session, nil
		}
		return latest, err
	}
	id, err := logview.Unique(prefix, w.ofEntries(func(e undo.Entry) string { return e.Session }), logview.Sessions(w.logDir(), prefix))
	if id == "" && err == nil {
		err = fmt.Errorf("no session in this workspace has the ID %q; `gsh log` names each session", prefix)
	}
	return id, err
}

// findPrompts returns when the first of a session's last prompts was given, and
// how many that makes. Those that have been undone do not count, so that
// repeating `gsh undo --prompt` steps back.
func (w *Workspace) findPrompts(session string, wanted int) (since time.Time, count int, err error) {
	var times []time.Time // newest first
	for r := range w.records(session) {
		if r.Event == audit.Prompt && r.Session == session {
			times = append(times, r.Time)
		}
	}
	if len(times) == 0 {
		return since, 0, fmt.Errorf("session %s has no prompt in the log; `gsh setup` has an agent report them", session)
	}
	skipped := 0
	for i, at := range times {
		stands, undone := false, false
		for _, e := range w.History.Entries {
			if e.Kind != undo.ByUndo && e.Session == session && !e.Started.Before(at) && (i == 0 || e.Started.Before(times[i-1])) {
				stands, undone = stands || !e.Undone, undone || e.Undone
			}
		}
		if stands {
			break
		} else if undone && i < len(times)-1 {
			skipped = i + 1
		}
	}
	count = min(wanted, len(times)-skipped)
	return times[skipped+count-1], count, nil
}

// Gaps returns a sentence for each reason that a span's entries may not be all there were.
func (w *Workspace) Gaps(span Span) (gaps []string) {
	var latest time.Time
	for session, at := range w.Store.Evicted() {
		if span.Call == "" && span.includes(session, at) && at.After(latest) {
			latest = at
		}
	}
	if !latest.IsZero() {
		gaps = append(gaps, "some calls from "+latest.Format(time.DateTime)+" or earlier are no longer in the undo store, and are left out")
	}
	return append(gaps, w.Damage()...)
}

// Damage returns a sentence for each journal that cannot be read.
func (w *Workspace) Damage() (sentences []string) {
	for _, problem := range w.History.Damaged {
		sentences = append(sentences, fmt.Sprintf("one call is left out, since %s cannot be read: %v; delete it to end this warning", problem.Path, problem.Cause))
	}
	return sentences
}

// Name returns a path relative to the workspace, where it lies there.
func (w *Workspace) Name(path string) string { return strings.TrimPrefix(path, w.Workspace.Root+"/") }
