// Package decide is gsh's one decider. The three checkpoints, the gate's file
// changes, the proxy, the agents' hooks and `gsh check` describe what is about
// to happen as an [Action], and ask [Decider.Decide]:
//
//	ruling := decider.Decide(decide.Command{Args: args, Dir: dir}, decide.Call{Approvals: approvals})
//
// It knows the rules, the modes, the administrator's locks and the grants. It
// has no socket or terminal: its caller asks the person, logs and enforces.
package decide

import (
	"slices"

	"gsh/internal/agent"
	"gsh/internal/config"
	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

// Setting is all that a Decider goes by.
type Setting struct {
	Config    *config.Config
	Workspace workspace.Workspace
	Place     policy.Place
	// ConfigHome is the user's XDG config folder.
	ConfigHome string
	// Profile returns what the sandbox enforces. Only an action on a file needs it.
	Profile func() *sandbox.Profile
	// Backend is set when the sandbox is known to be Landlock, which cannot give all that the others can.
	Backend sandbox.Backend
	// Standing is the part of the rules' grants that the sandbox was built with.
	Standing policy.Grant
	// Signing returns how the user's git signs. It may be nil.
	Signing func() git.Signing
	// Origins knows which content of a protected file is the user's.
	Origins draft.Origins
	// Grant is what the sandbox already has, when it is a granted program's.
	Grant policy.Grant
	// AgentSettings are the files in which a launched agent may save its preferences.
	AgentSettings []agent.SettingsFile
	// Preview is set when changes go to throwaway layers. Nobody is asked then,
	// and nothing is granted.
	Preview bool
}

// Decider decides in one setting, which never changes. It is safe for concurrent use.
type Decider struct {
	Setting
	// Rules answers the questions that are no decisions, such as which builtins matter.
	Rules *policy.Policy
}

// New returns the decider of a setting. It touches no file.
func New(setting Setting) *Decider {
	rules, place := setting.Config.Policy, setting.Place
	rules.AllowedHosts = slices.Concat(rules.AllowedHosts, setting.Config.GrantedHosts())
	d := &Decider{Setting: setting}
	place.Protected = d.isProtected
	place.StandIns = func() (paths []string) {
		for _, standIn := range setting.Profile().StandIns {
			paths = append(paths, standIn.Path)
		}
		return paths
	}
	d.Rules = policy.New(rules, place).With(setting.Grant)
	return d
}

// Action is something that is about to happen: a [Line], [Command], [Open],
// [Process], [Change], [Draft], [Checkout], [Signature], [Connection], [ToolUse] or [Subcommand].
type Action interface {
	// judge applies the rules and the mode.
	judge(d *Decider, call Call) Ruling
}

// Call is what the decider knows of the call that an action belongs to.
type Call struct {
	Author Author
	// Approvals is nil when none count, as in `gsh check`.
	Approvals Approvals
}

// Author says who wrote the text that is running.
type Author int

// The authors. Only the caller's text can be asked about, or gets a wider sandbox.
const (
	Caller       Author = iota // the model or the person
	StartupFile                // the user, in a file such as ~/.bashrc
	AgentWrapper               // the agent's own program, to which modes do not apply
)

// Ruling is the decider's answer. Its Verdict is Ask only while Questions are
// open. Its Grant is what the action gets if it goes ahead, and is what the
// sandbox is built from.
type Ruling struct {
	policy.Decision
	// Questions are the findings that a person has yet to approve. Waived are
	// those that a preview lets pass.
	Questions, Waived []policy.Finding
	// Unmet is a command that goes ahead without its Needs, since it often can.
	Unmet *policy.Finding
	// Foreseen holds the commands of a Line that would be Unmet.
	Foreseen []policy.Finding
	// Remedy is the request that would let a refused action succeed when the
	// call is repeated. A running sandbox cannot be widened.
	Remedy []policy.Finding
	// SyntaxError is set for a Line that was judged only up to that error.
	SyntaxError error
	// File says more about a ruling on a Change or a Checkout.
	File FileRuling

	// widens is set for an action that can be given a sandbox of its own, and
	// starts for one that starts a program there.
	widens, starts bool
}

// FileRuling is the part of a Ruling that only files have. The Text of each of
// its findings is a path, and Needs is set where a grant would help.
type FileRuling struct {
	// Doing says what was refused, as in "removing".
	Doing string
	// BySandbox is set when the gate should let the call go on, since the
	// sandbox refuses it with a clearer error.
	BySandbox bool
	// Hidden is set when the sandbox hides the path.
	Hidden bool
	// Draft is set when a refused change may be made to a copy, and judged as a
	// [Draft]. For git's config, Settings are what it would add.
	Draft    bool
	Settings []git.Setting
	// Rewrite, if set, makes an allowed change that the process cannot make itself.
	Rewrite func() error
}

// Decide rules on an action. It runs nothing that it judges.
func (d *Decider) Decide(action Action, call Call) Ruling {
	if call.Approvals == nil {
		call.Approvals = noApprovals{}
	}
	d = d.inCall(call)
	ruling, folders := d.judgeWithFolders(action, call)
	if call.Author == AgentWrapper {
		ruling.excuse(policy.Finding.ByMode)
	}
	if _, isLine := action.(Line); isLine {
		ruling.Foreseen = d.foreseen(ruling)
	}
	own := ruling.Finding
	for _, folder := range folders {
		folder.Grant = own.Grant
		ruling.add(folder)
	}
	if ruling.Verdict == policy.Ask {
		d.applyApprovals(&ruling, call)
	}
	if d.Preview {
		ruling.Grant, ruling.Warnings = policy.Grant{}, nil
	} else if ruling.Verdict == policy.Deny {
		ruling.Grant = policy.Grant{}
	} else if ruling.widens {
		d.applyGrants(&ruling, own, call)
	}
	return ruling
}

// ruleOn returns the ruling whose verdict is the first of the strictest findings.
func ruleOn(findings ...policy.Finding) Ruling {
	ruling := Ruling{Decision: policy.Decision{Finding: policy.Finding{Verdict: policy.Allow}}}
	for _, finding := range findings {
		ruling.add(finding)
	}
	return ruling
}

func (r *Ruling) add(finding policy.Finding) {
	if r.Commands = append(r.Commands, finding); finding.Verdict < r.Verdict {
		r.Finding = finding
	}
}

// excuse withdraws the objections that pass a test, and leaves the others standing.
func (r *Ruling) excuse(test func(policy.Finding) bool) {
	findings := r.Commands
	if r.Commands = nil; test(r.Finding) {
		r.Verdict = policy.Allow
	}
	for _, finding := range findings {
		if test(finding) {
			finding.Verdict = policy.Allow
		}
		r.add(finding)
	}
}
