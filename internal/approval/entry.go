package approval

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gsh/policy"
)

// Scope says how far a yes reaches.
type Scope string

// The scopes.
const (
	Once    Scope = "once"
	Session Scope = "session"
	Always  Scope = "always"
)

// State says whether a request has been answered, and how.
type State string

// The states.
const (
	Waiting  State = "waiting"
	Approved State = "approved"
	Rejected State = "rejected"
)

// How long each kind of entry is kept.
const (
	waitingLife  = 24 * time.Hour
	onceLife     = time.Hour
	sessionLife  = 24 * time.Hour
	rejectedLife = time.Hour
)

// Entry is a stored request, with its answer once it has one.
type Entry struct {
	Version   int    `json:"version"`
	ID        string `json:"id"`
	State     State  `json:"state"`
	Workspace string `json:"workspace"`
	Session   string `json:"session"`
	Dir       string `json:"dir"`
	Command   string `json:"command"`
	Parts     []Part `json:"parts"`
	// Subject is equal for requests that ask the same thing.
	Subject string `json:"subject"`
	// Lasting marks a request for access alone. No call waits on it, and a yes
	// for one use would only bring it back, so its least scope is the session.
	Lasting bool `json:"lasting,omitempty"`
	// ConfigFile is the user's file of the call that asked, where "always" writes.
	ConfigFile string    `json:"config_file"`
	Filed      time.Time `json:"filed"`
	// Expires is zero for Always.
	Expires time.Time `json:"expires,omitzero"`

	Scope Scope  `json:"scope,omitempty"`
	By    string `json:"by,omitempty"`
	// Say is a rejection's sentence, and Told is set once a call has received it.
	Say  string `json:"say,omitempty"`
	Told bool   `json:"told,omitempty"`
	// Appended is the text that Always added to ConfigFile.
	Appended string `json:"appended,omitempty"`

	path string
	// seen is the file as it was while waiting. An answer always lengthens it.
	seen fs.FileInfo
}

// Part is one question of a request.
type Part struct {
	// Identity is the digest of the finding's key and, for a command, its directory.
	Identity string       `json:"identity"`
	Text     string       `json:"text"`
	Dir      string       `json:"dir"`
	Rule     string       `json:"rule"`
	Reason   string       `json:"reason"`
	Needs    policy.Grant `json:"needs"`
	Editable bool         `json:"editable,omitempty"`
	// For is the digest of Request.For.
	For string `json:"for,omitempty"`
	// Always is the rule that a lasting yes puts in force; nil when no rule can say it.
	Always *policy.Rule `json:"standing,omitempty"`
	// Used is set when a one-time approval has been spent.
	Used bool `json:"used,omitempty"`
}

func digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:16])
}

func dirOf(r Request, f policy.Finding) string {
	if f.Dir != "" {
		return f.Dir
	}
	return r.Dir
}

func identity(r Request, f policy.Finding) string {
	if f.Verdict == policy.Allow {
		return digest(f.Key)
	}
	return digest(f.Key, dirOf(r, f))
}

func subject(r Request) string {
	var parts []string
	for _, f := range r.Findings {
		parts = append(parts, identity(r, f), DescribeGrant(f.Needs))
	}
	return digest(parts...)
}

func (p Part) covers(r Request, f policy.Finding) bool {
	within := func(wanted, given []string) bool {
		return !slices.ContainsFunc(wanted, func(one string) bool { return !slices.Contains(given, one) })
	}
	return !p.Used && p.Identity == identity(r, f) && (p.Needs.NoSandbox || !f.Needs.NoSandbox) &&
		within(f.Needs.Read, p.Needs.Read) && within(f.Needs.Write, p.Needs.Write) &&
		within(f.Needs.Network, p.Needs.Network) && within(f.Needs.Env, p.Needs.Env)
}

// Scopes returns the answers that the request can take, the narrowest first.
func (e *Entry) Scopes() []Scope {
	scopes := []Scope{Once, Session, Always}
	if slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Always == nil }) {
		scopes = scopes[:2]
	}
	if e.Lasting {
		return scopes[1:]
	}
	return scopes
}

// rules returns what a lasting yes puts in force, each rule named after the request.
func (e *Entry) rules() []policy.Rule {
	var rules []policy.Rule
	for _, part := range e.Parts {
		if part.Always == nil || slices.ContainsFunc(rules, func(r policy.Rule) bool { return describeRule(r) == describeRule(*part.Always) }) {
			continue
		}
		rule := *part.Always
		if rule.ID = e.ruleID(); len(rules) > 0 {
			rule.ID += fmt.Sprintf("-%d", len(rules)+1)
		}
		rules = append(rules, rule)
	}
	return rules
}

func (e *Entry) ruleID() string { return "approved-" + e.ID }

// Summary returns the parts of the command that the request is about.
func (e *Entry) Summary() string {
	var texts []string
	for _, part := range e.Parts {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "; ")
}
