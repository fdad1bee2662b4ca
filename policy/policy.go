// Package policy decides whether a command may run, and words the refusal.
//
//	p := policy.New(settings, place)
//	decision, err := p.Line(policy.Line{Source: "git push --force", Dir: dir, Env: os.Environ()})
//	if decision.Verdict != policy.Allow {
//		fmt.Print(decision.Steering(policy.Steer{}))
//	}
//
// It runs no command that it judges. It reads the disk, and asks git what a
// command would lose. The rules catch accidents; they are not a boundary.
//
// It enforces nothing, and leaves these to its caller: reading configuration
// files, asking a person and remembering the answer, and judging again what
// only running reveals, with [Policy.Command] and [Policy.Process]. To run a
// command under all of gsh's guards, start `gsh --result FILE -c COMMAND`.
package policy

import (
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/lists"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
	"gsh/policy/internal/walk"
)

// Place describes where commands run. Its paths are absolute and hold no links.
type Place struct {
	// Workspace is empty when there is none. Roots adds its other work trees to it.
	Workspace string
	Roots     []string
	// GitDir and CommonDir are empty outside a repository.
	GitDir, CommonDir, Home string
	// Temp lists the scratch folders, and Writable what the configuration opens.
	Temp, Writable []string
	// Opened lists the folders that grants open to every command. New adds those of the rules.
	Opened []string
	// Unconfined is set when commands may write anywhere.
	Unconfined bool
	// OwnFiles lists gsh's configuration and state, and Readable the secrets that
	// every command may read.
	OwnFiles, Readable []string
	// These say which other guards stand behind the rules.
	Sandboxed, NetworkClosed, Gated bool
	// Person is set when a person, not an agent, types the commands.
	Person bool
	// Created and Changed report what this session did to a path. Hosts returns
	// the user's registries, the repository's remotes and gh's hosts. Each may be nil.
	Created, Changed func(path string) bool
	Hosts            func() []string
	// SandboxValue returns what the sandbox sets a variable to, which is then no
	// command's doing. It may be nil.
	SandboxValue func(name string) string
	// Protected reports whether the sandbox keeps a path in the workspace from
	// being changed. It may be nil.
	Protected func(path string) bool
	// StandIns returns the files that the sandbox shows without their secrets. It may be nil.
	StandIns func() []string
	// HasLogin reports whether the user has one of a Grant's Logins. SSHHost returns
	// the host:port that ssh takes a host, or host:port, to mean. Each may be nil.
	HasLogin func(name string) bool
	SSHHost  func(destination string) string
}

// Policy is a set of rules in a place. It is safe for concurrent use.
type Policy struct {
	settings Settings
	place    facts.Place
	patterns []pattern
	// common is what rules give to every command.
	common Grant
}

// New returns the policy of settings in place. It touches no file.
func New(settings Settings, place Place) *Policy {
	p := &Policy{settings: settings, place: facts.Place(place)}
	for i := range settings.Rules {
		rule := &settings.Rules[i]
		if len(rule.Command) == 0 && rule.Action == Allow {
			p.common = p.common.With(rule.Grant)
		}
		p.patterns = append(p.patterns, patternsOf(rule)...)
	}
	p.place.Opened = lists.Union(p.place.Opened, p.inMode(p.common).Dirs)
	return p
}

// With returns the policy for the processes of a command that has a grant.
func (p *Policy) With(grant Grant) *Policy {
	wider := *p
	wider.common, wider.place.Opened = p.common.With(grant), lists.Union(p.place.Opened, p.inMode(grant).Dirs)
	return &wider
}

// Line is shell source that has not started to run.
type Line struct {
	Source, Dir string
	// Env holds NAME=value pairs, and Args the values of $1 and on.
	Env, Args []string
}

// Line judges all that can be known about a line before it runs. With a syntax
// error it still judges the statements that precede it.
func (p *Policy) Line(line Line) (Decision, error) {
	j := judge{Policy: p}
	err := walk.Line(j.start(line.Dir, line.Env, facts.Typed), line.Source, line.Args)
	return j.decision(), err
}

// Command is a command that the shell is about to run, with its words expanded.
type Command struct {
	Args []string
	// Path is the program's file; it is empty for a builtin or a missing program.
	Path, Dir string
	Env       []string
	// Input is the text of a here-document or here-string.
	Input string
	// ToCaller is set when its output goes straight to gsh's caller.
	ToCaller, FromPipe  bool
	Builtin, Background bool
}

// Command judges one command, and the commands inside it.
func (p *Policy) Command(command Command) Decision {
	j := judge{Policy: p, warns: true}
	if len(command.Args) > 0 {
		walk.Command(j.start(command.Dir, command.Env, facts.Typed), walk.Expanded{
			Args: Process{Args: command.Args, Path: command.Path}.wordsByFile(), Path: command.Path, Input: command.Input, FromPipe: command.FromPipe, ToCaller: command.ToCaller,
		})
	}
	decision := j.decision()
	if len(decision.Commands) > 0 && decision.Key != decision.Commands[0].Key {
		decision.Finding = asOuter(decision.Finding, decision.Commands[0])
	}
	if command.Background {
		decision.Timeout = 0
	}
	return decision
}

// asOuter keeps what an inner command may have from reaching the script around it.
func asOuter(inner, outer Finding) Finding {
	needs := Grant{}
	if argv.In(argv.Program(argv.At(outer.Args, 0)), "xargs find fd") {
		needs = Grant{Read: inner.Needs.Read, Write: inner.Needs.Write}
	}
	inner.Grant, inner.Needs = outer.Grant, needs
	return inner
}

// Open is a file that the shell itself is about to open.
type Open struct {
	Path, Dir             string
	Read, Write, Truncate bool
	// Source is set when the shell reads the file to run it.
	Source bool
}

// Open judges a redirection by its target alone.
func (p *Policy) Open(open Open) Decision {
	j := judge{Policy: p, warns: true}
	access, by := files.Access{Path: open.Path, Op: files.Read}, byReading
	switch {
	case open.Write && open.Truncate:
		access.Op, by = files.Overwrite, byWriting
	case open.Write:
		access.Op, by = files.Edit, byWriting
	case open.Source:
		by = bySourcing
	}
	j.redirect(&facts.Command{Place: &p.place, Dir: open.Dir, Earlier: &facts.History{}}, access, by)
	return j.decision()
}

// WatchedBuiltins lists the builtins that Command has to see.
func (p *Policy) WatchedBuiltins() []string {
	watched := []string{"kill"}
	if len(p.patterns) == 0 {
		return watched
	}
	for name := range strings.SplitSeq(walk.Builtins, " ") {
		if name != "kill" && slices.ContainsFunc(p.patterns, func(pt pattern) bool { return pt.rule.Action != Allow && pt.names(name) }) {
			watched = append(watched, name)
		}
	}
	return watched
}

func (p *Policy) enabled(id string) bool {
	return !p.settings.NoBuiltins && !slices.Contains(p.settings.Disabled, id)
}

// Decision is the outcome for a line or a command. Its Finding is the first of
// the strictest.
type Decision struct {
	Finding
	// Commands holds a finding for each command, and for each redirection that
	// needs attention.
	Commands []Finding
	// Timeout is the longest time that a command needs; 0 means the usual.
	Timeout  time.Duration
	Warnings []Warning
}

// Finding is the verdict on one command or redirection.
type Finding struct {
	Verdict Verdict
	// Text names the offending part, and Args holds its words.
	Text, Dir string
	Args      []string
	// Rule is the id of the rule that decided, if one did.
	Rule, Reason, Instead string
	// Key identifies the question. It is the same at every checkpoint, and under
	// any wrapper or redirection.
	Key string
	// Grant is what rules give the command. Needs is what it lacks, and would get
	// with an approval.
	Grant, Needs Grant
	// Always is the rule that allows it from now on. It is zero when no rule can.
	Always Rule
	// Editable is set when Needs would go to code that the agent can change.
	Editable bool

	// program is the command's file, if the shell has named it.
	program string
}

// ByMode reports whether only the mode objects, and no rule.
func (f Finding) ByMode() bool { return strings.HasPrefix(f.Rule, modePrefix) }

// Covers reports whether an approval of f answers a later question. That goes
// beyond equal keys when f was asked before all its words were known.
func (f Finding) Covers(later Finding) bool {
	return f.Key == later.Key || f.Rule == later.Rule && !argv.Known(f.Key) && argv.Could(f.Key, later.Key)
}

// Wanting returns the request for access that one of a command's processes
// turned out to need. It takes the command to be editable; [Policy.IsEditable] knows.
func (f Finding) Wanting(needs Grant, rule, reason string) Finding {
	always := exactly(&facts.Command{Args: f.Args, Dir: f.Dir})
	always.Grant = needs
	return Finding{
		Verdict: Allow, Text: f.Text, Dir: f.Dir, Args: f.Args, Rule: rule, Reason: reason,
		Key: "for" + keySeparator + f.Key, Needs: needs, Always: always, Editable: true,
	}
}

// Warning is a line for the caller, to be shown once a session for each Key.
type Warning struct{ Key, Text string }
