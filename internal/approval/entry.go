package approval

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"
	"time"

	"gsh/internal/decide"
	"gsh/internal/draft"
	"gsh/policy"
)

// Scope says how far a yes reaches.
type Scope string

// The scopes.
const (
	Once    Scope = "once"
	Session Scope = "session"
	Project Scope = "project"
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
	// Project is the same for all of a repository's worktrees.
	Project string `json:"project,omitempty"`
	Session string `json:"session"`
	Agent   string `json:"agent,omitempty"`
	Dir     string `json:"dir"`
	Command string `json:"command"`
	Parts   []Part `json:"parts"`
	// Writes are as in Request.
	Writes []draft.Change `json:"writes,omitempty"`
	// Subject is equal for requests that ask the same thing.
	Subject string `json:"subject"`
	// Lasting marks a request for access alone. No call waits on it, and a plain
	// yes to it is for the session. Single is set if a yes for one use can work too.
	Lasting bool `json:"lasting,omitempty"`
	Single  bool `json:"single,omitempty"`
	// RulesLocked is set when the administrator forbids a yes that outlasts the session.
	RulesLocked bool `json:"rules_locked,omitempty"`
	// ConfigFile is the user's file of the call that asked, where "always" writes.
	ConfigFile string    `json:"config_file"`
	Filed      time.Time `json:"filed"`
	// Asked is when a waiting request was last made. Only Waiting sets it.
	Asked    time.Time `json:"-"`
	Answered time.Time `json:"answered,omitzero"`
	// Expires is zero for Project and Always.
	Expires time.Time `json:"expires,omitzero"`

	Scope Scope  `json:"scope,omitempty"`
	By    string `json:"by,omitempty"`
	// Say is a rejection's sentence, and Told is set once a call has received it.
	Say  string `json:"say,omitempty"`
	Told bool   `json:"told,omitempty"`
	// Cleared marks a no that does not outlast the calls that were waiting.
	Cleared bool `json:"cleared,omitempty"`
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
	// Opens is set when Needs go to every command.
	Opens bool `json:"opens,omitempty"`
	// Repeat marks a one-time approval that the call had spent before it met this
	// request. A yes of any scope gives it once more.
	Repeat bool `json:"repeat,omitempty"`
	// Used is set when a one-time approval has been spent.
	Used bool `json:"used,omitempty"`

	isVersion1 bool
}

func digest(texts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return hex.EncodeToString(sum[:16])
}

func identity(r Request, f policy.Finding) string {
	if f.Verdict == policy.Allow {
		return digest(f.Key)
	}
	return digest(f.Key, cmp.Or(f.Dir, r.Dir))
}

// subject is stored, so it has to stay as it is, with the words for a grant. It
// only groups requests: what a yes permits is decided by covers.
func subject(r Request) string {
	var parts []string
	for _, f := range r.Findings {
		parts = append(parts, identity(r, f), DescribeGrant(f.Needs))
	}
	return digest(parts...)
}

func (p Part) covers(r Request, f policy.Finding) bool {
	// Version 1 approved the paths that a command wrote, where it now asks for their folder.
	if key, isFolder := decide.CutFolderKey(f.Key); isFolder && p.isVersion1 && len(p.Needs.Write) > 0 {
		f.Key, f.Needs = key, policy.Grant{}
	}
	return !p.Used && p.Identity == identity(r, f) && p.Needs.Includes(f.Needs)
}

// Holds reports whether a yes to the entry would answer all of a request.
func (e *Entry) Holds(r Request) bool {
	return !slices.ContainsFunc(r.Findings, func(f policy.Finding) bool {
		return !slices.ContainsFunc(e.Parts, func(p Part) bool { return p.covers(r, f) })
	})
}

// opens reports whether all that a finding needs would go to every command.
func opens(f policy.Finding) bool { return f.Needs.Widens() && decide.Opens(f).Includes(f.Needs) }

func (p Part) opensAll(needs policy.Grant) bool {
	return p.Opens && !p.Repeat && p.Needs.Includes(needs)
}

// Scopes returns the answers that the request can take, the narrowest first.
func (e *Entry) Scopes() []Scope {
	var scopes []Scope
	if !e.Lasting || e.Single {
		scopes = append(scopes, Once)
	}
	if scopes = append(scopes, Session); e.RulesLocked {
		return scopes
	}
	if scopes = append(scopes, Project); slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Always == nil && !p.Repeat }) {
		return scopes
	}
	return append(scopes, Always)
}

// PlainScope is the scope of a yes that names none.
func (e *Entry) PlainScope() Scope {
	if e.Lasting {
		return Session
	}
	return Once
}

// Rules returns what a lasting yes puts in force, each rule named after the request.
func (e *Entry) Rules() []policy.Rule {
	var rules []policy.Rule
	for _, part := range e.Parts {
		if part.Always != nil && !part.Repeat && !slices.ContainsFunc(rules, func(r policy.Rule) bool { return reflect.DeepEqual(r, *part.Always) }) {
			rules = append(rules, *part.Always)
		}
	}
	for i := range rules {
		if rules[i].ID = e.ruleID(); i > 0 {
			rules[i].ID += fmt.Sprintf("-%d", i+1)
		}
	}
	return rules
}

const rulePrefix = "approved-"

func (e *Entry) ruleID() string { return rulePrefix + e.ID }

// MadeRule reports whether a rule comes from a yes.
func MadeRule(rule policy.Rule) bool { return strings.HasPrefix(rule.ID, rulePrefix) }

// Summary returns the parts of the command that the request is about.
func (e *Entry) Summary() string {
	var texts []string
	for _, part := range e.Parts {
		if !slices.Contains(texts, part.Text) {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "; ")
}
