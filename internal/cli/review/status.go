//go:build unix

package review

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/cli/logview"
	"gsh/internal/git"
	"gsh/internal/profile"
	"gsh/internal/undo"
	"gsh/internal/wire"
	"gsh/sandbox"
)

// Status is what was done in a span.
type Status struct {
	Title   string    `json:"title"`
	Session string    `json:"session"`
	Agent   string    `json:"agent"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	// Calls and Edits count shell calls and the edits of an agent's own tools, and Undone those taken back.
	Calls   int      `json:"calls"`
	Edits   int      `json:"edits"`
	Undone  int      `json:"undone"`
	Prompts []Prompt `json:"prompts"`
	Files   []File   `json:"files"`
	// Branch is the one that is checked out now.
	Branch       string           `json:"branch"`
	Commits      []git.Commit     `json:"commits"`
	Refs         []undo.RefChange `json:"refs"`
	Irreversible []string         `json:"irreversible"`
	Hosts        []Host           `json:"hosts"`
	Refusals     []Refusal        `json:"refusals"`
	Waiting      []Request        `json:"waiting"`
	// Jobs and Addresses are those of the whole workspace, now.
	Jobs      []Job    `json:"jobs"`
	Addresses []string `json:"addresses"`
	// Notes say what is missing from the rest.
	Notes []string `json:"notes"`
}

// Prompt is something that the user asked for.
type Prompt struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

// Host is one that was reached.
type Host struct {
	Host        string `json:"host"`
	Connections int    `json:"connections"`
	Sent        int64  `json:"sent"`
	Received    int64  `json:"received"`
}

// Refusal is one kind of thing that gsh did not let happen.
type Refusal struct {
	Text   string `json:"text"`
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// Request is one that waits for an answer.
type Request struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Job is a process that still runs.
type Job struct {
	Pid     int    `json:"pid"`
	HostPid int    `json:"host_pid"`
	Command string `json:"command"`
}

// Status gathers what was done in a span.
func (w *Workspace) Status(span Span) (Status, error) {
	changes, err := w.History.Changes(span.Entries, nil)
	if err != nil {
		return Status{}, err
	}
	s := Status{
		Title: span.Title, Session: span.Session, Undone: span.Undone, Branch: git.At(w.Workspace.Root).Branch(),
		Prompts: []Prompt{}, Files: []File{}, Hosts: []Host{}, Refusals: []Refusal{}, Waiting: []Request{}, Jobs: []Job{},
		Commits: append([]git.Commit{}, changes.Commits...), Refs: append([]undo.RefChange{}, changes.Refs...),
		Irreversible: []string{}, Addresses: []string{}, Notes: append([]string{}, w.Gaps(span)...),
	}
	if !w.Store.Enabled {
		s.Notes = append(s.Notes, "undo is switched off, so changes to files are not known")
	}
	for _, what := range changes.Irreversible {
		s.Irreversible = append(s.Irreversible, audit.Redact(what))
	}
	w.Compare(changes.Files, false, func(file File) { s.Files = append(s.Files, file) })
	s.addLog(w.recordsOf(span))
	waiting, err := approval.Open(w.User).Waiting()
	if err != nil {
		s.Notes = append(s.Notes, "cannot read the requests: "+err.Error())
	}
	for _, request := range waiting {
		if request.Workspace == w.Workspace.Root && (span.Session == "" || request.Session == span.Session) {
			s.Waiting = append(s.Waiting, Request{request.ID, audit.Redact(request.Summary())})
		}
	}
	w.addJobs(&s)
	return s, nil
}

// recordsOf returns a span's records, oldest first.
func (w *Workspace) recordsOf(span Span) (records []audit.Record) {
	// The log keeps milliseconds.
	span.Since = span.Since.Truncate(time.Millisecond)
	for r := range w.records(cmp.Or(span.Call, span.Session)) {
		// Calls write their records in batches, so those are only roughly in order.
		if r.Time.Before(span.Since.Add(-time.Minute)) && r.Event == audit.Start {
			break
		} else if span.includes(r.Session, r.Time) && (span.Call == "" || span.Call == r.Call) {
			records = append(records, r)
		}
	}
	slices.Reverse(records)
	return records
}

func (s *Status) addLog(records []audit.Record) {
	var feed logview.Feed
	for _, r := range records {
		feed.Add(r)
		s.Agent, s.Started, s.Ended = cmp.Or(r.Agent, s.Agent), cmp.Or(s.Started, r.Time), r.Time
		switch r.Event {
		case audit.Start:
			s.Calls++
		case audit.Tool:
			s.Edits++
		case audit.Prompt:
			s.Prompts = append(s.Prompts, Prompt{r.Time, r.Prompt})
		case audit.Connect:
			at := slices.IndexFunc(s.Hosts, func(h Host) bool { return h.Host == r.Host })
			if at < 0 {
				at, s.Hosts = len(s.Hosts), append(s.Hosts, Host{})
			}
			host := s.Hosts[at]
			s.Hosts[at] = Host{r.Host, host.Connections + r.Count, host.Sent + r.Sent, host.Received + r.Received}
		}
	}
	for _, refusal := range logview.Refusals(feed.Take(0)) {
		s.Refusals = append(s.Refusals, Refusal{refusal.Offence(), refusal.Latest.Rule, refusal.Latest.Reason, refusal.Count})
	}
}

func (w *Workspace) addJobs(s *Status) {
	jobs, err := sandbox.Jobs(profile.Keepers(w.User, w.Workspace))
	if err != nil {
		s.Notes = append(s.Notes, "cannot list the jobs: "+err.Error())
	}
	for _, job := range jobs {
		s.Addresses = append(s.Addresses, job.Addresses...)
		if role := wire.Role(job.Args[0]); role != wire.Shell && role != wire.Job && role != wire.Stub && !isReview(job.Args) {
			s.Jobs = append(s.Jobs, Job{job.InnerPid, job.Pid, audit.Redact(strings.Join(job.Args, " "))})
		}
	}
	slices.Sort(s.Addresses)
	s.Addresses = slices.Compact(s.Addresses)
}

// isReview recognises the `gsh status` that an agent is running just now.
func isReview(args []string) bool {
	return len(args) > 1 && filepath.Base(args[0]) == "gsh" && args[1] == "status"
}
