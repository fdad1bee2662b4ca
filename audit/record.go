// Package audit keeps a workspace's log: JSON Lines that many processes append
// to at once, redacted, rotated, and chained by hash so that an edited or
// missing line shows.
//
// The chain has no secret. It reveals accidents and careless edits, not the
// work of someone who can write the files and recomputes every later hash.
//
// It records only what its caller appends. It does not choose the folder, keep
// other programs away from it, or sync it to disk. Redaction knows secrets by
// name, place and shape, and misses those with none of these marks.
package audit

import "time"

// formatVersion is the "v" of every record, and of the head file.
const formatVersion = 1

// Event says what a record is about.
type Event string

// The events.
const (
	Start    Event = "start"    // a call was judged; written before anything runs
	End      Event = "end"      // a call finished, or was refused
	Verdict  Event = "verdict"  // a command was refused in the middle of a call
	Approval Event = "approval" // a person answered, revoked or trusted, or an approval was used
	File     Event = "file"     // a file was changed
	Blocked  Event = "blocked"  // the sandbox stopped a program from reaching a path or host
	Connect  Event = "connect"  // a call's connections to one host, added up
	Listen   Event = "listen"   // a call's server can be reached from the host
	Tool     Event = "tool"     // an agent's own tool is about to change files
	Undo     Event = "undo"     // a person took changes back
	Prompt   Event = "prompt"   // the user asked their agent for something
	Repair   Event = "repair"   // the log mended itself after a crash
)

// Record is one line of the log. Empty fields are left out.
type Record struct {
	// Time is the moment of the append when it is zero.
	Time      time.Time `json:"time"`
	Event     Event     `json:"event"`
	Call      string    `json:"call"`
	Session   string    `json:"session"`
	Agent     string    `json:"agent"`
	Workspace string    `json:"workspace"`
	Dir       string    `json:"dir"`
	Command   string    `json:"command"`
	// Original is what the caller sent, when a hook rewrote it to Command.
	Original string `json:"original"`
	// Part is the piece of Command that the verdict is about.
	Part string `json:"part"`
	// Verdict is "allow", "ask" or "deny".
	Verdict string `json:"verdict"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
	// Status and Duration belong to End.
	Status   *int          `json:"status"`
	Duration time.Duration `json:"-"`
	// Op is what was done to Path, such as "write" or "rename", and To is a
	// rename's destination. Count is above 1 when a record stands for several.
	Op    string `json:"op"`
	Path  string `json:"path"`
	To    string `json:"to"`
	Count int    `json:"count"`
	// Host is the host and port that was blocked or reached, or at which the host
	// reaches a server that listens on Port.
	Host string `json:"host"`
	Port int    `json:"port"`
	// Sent and Received are the bytes of a Connect. Its Count is the number of new
	// connections, its Grant the host pattern that allowed them, and its Rule where that stands.
	Sent     int64 `json:"sent"`
	Received int64 `json:"received"`
	// Request is an approval's id, By says who answered, Scope how long the
	// answer holds, and Grant what it gives beyond running Command.
	Request string `json:"request"`
	By      string `json:"by"`
	Scope   string `json:"scope"`
	Grant   string `json:"grant"`
	// Prompt is the user's text.
	Prompt string `json:"prompt"`
	// User and Machine are the account and the host that wrote the record, Version
	// is gsh's, and Policy a hash of its configuration. Append fills in those that are empty.
	User    string `json:"user"`
	Machine string `json:"machine"`
	Version string `json:"version"`
	Policy  string `json:"policy"`
}

// Refused reports whether the record is of something that gsh did not let happen.
func (r Record) Refused() bool {
	return r.Event == Blocked || r.Verdict == "deny" || r.Verdict == "ask"
}
