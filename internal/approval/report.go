package approval

import (
	"time"

	"gsh/internal/approval/explain"
)

// Report is a request or a grant as programs see it: in --json, and on the notifier's input.
type Report struct {
	ID        string    `json:"id"`
	State     State     `json:"state"`
	Workspace string    `json:"workspace"`
	Session   string    `json:"session"`
	Agent     string    `json:"agent"`
	Dir       string    `json:"dir"`
	Command   string    `json:"command"`
	Filed     time.Time `json:"filed"`
	Expires   time.Time `json:"expires,omitzero"`
	// Scopes are the answers that a waiting request can take, and Scope the one that was given.
	Scopes []Scope `json:"scopes,omitempty"`
	Scope  Scope   `json:"scope,omitempty"`
	By     string  `json:"by,omitempty"`
	// Gives says in words what the yes permits, or what a plain yes would.
	Gives []string     `json:"gives"`
	Parts []PartReport `json:"parts"`
	// Writes are the changes to protected files that the yes makes.
	Writes []WriteReport `json:"writes,omitempty"`
}

// WriteReport is one file of a Report's Writes. Patch holds the lines that its card shows.
type WriteReport struct {
	Path  string   `json:"path"`
	Patch []string `json:"patch"`
}

// PartReport is one question of a Report.
type PartReport struct {
	Text     string         `json:"text"`
	Rule     string         `json:"rule"`
	Reason   string         `json:"reason"`
	Needs    []explain.Need `json:"needs"`
	Editable bool           `json:"editable"`
}

// Report describes the entry.
func (e *Entry) Report() Report {
	report := Report{
		ID: e.ID, State: e.State, Workspace: e.Workspace, Session: e.Session, Agent: e.Agent, Dir: e.Dir, Command: e.Command,
		Filed: e.Filed, Expires: e.Expires, Scope: e.Scope, By: e.By, Gives: []string{}, Parts: []PartReport{},
	}
	switch e.State {
	case Waiting:
		report.Scopes, report.Gives = e.Scopes(), e.Gives(e.PlainScope())
	case Approved:
		report.Gives = e.Gives(e.Scope)
	}
	for _, part := range e.Parts {
		report.Parts = append(report.Parts, PartReport{part.Text, part.Rule, part.Reason, explain.Gifts(part.Needs), part.Editable})
	}
	for _, change := range e.Writes {
		report.Writes = append(report.Writes, WriteReport{change.Path, append([]string{}, change.Lines()...)})
	}
	return report
}

// Reports describes entries. It is never nil.
func Reports(entries []*Entry) []Report {
	reports := make([]Report, len(entries))
	for i, entry := range entries {
		reports[i] = entry.Report()
	}
	return reports
}
