package decide

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/policy"
	"gsh/sandbox"
)

// Line is shell source that has not started to run: checkpoint 1.
type Line struct {
	policy.Line
	// Text stands for the call in a refusal, and Number counts the session's
	// calls. They are set for the line that starts a call.
	Text   string
	Number int
	// Hooks is what the user's hooks said, if any ran.
	Hooks *HookVerdict
}

// HookVerdict is the strictest answer of the user's hooks.
type HookVerdict struct {
	Verdict         policy.Verdict
	Reason, Instead string
}

func (l Line) judge(d *Decider, call Call) Ruling {
	if limit := d.Config.MaxCalls; limit > 0 && l.Number > limit && !d.Place.Person {
		return ruleOn(maxCalls.because(fmt.Sprintf("this session has made its %d calls, which may mean that it is stuck in a loop", limit)).deny(l.Text))
	}
	var ruling Ruling
	ruling.Decision, ruling.SyntaxError = d.Rules.Line(l.Line)
	ruling.Warnings = nil // they come when the command runs
	d.foreseeSignature(&ruling, call)
	if l.Hooks != nil && l.Hooks.Verdict != policy.Allow {
		finding := userHook.because(l.Hooks.Reason).deny(l.Text)
		finding.Verdict, finding.Dir, finding.Instead = l.Hooks.Verdict, l.Dir, cmp.Or(l.Hooks.Instead, finding.Instead)
		ruling.add(finding)
	}
	return ruling
}

// Command is a command that the shell is about to run: checkpoint 2.
type Command policy.Command

func (c Command) judge(d *Decider, call Call) Ruling {
	ruling := Ruling{Decision: d.Rules.Command(policy.Command(c)), widens: call.Author == Caller, starts: !c.Builtin}
	if !ruling.widens {
		ruling.Grant = policy.Grant{}
	}
	if d.pushesWithoutLFS(c) {
		ruling.Warnings = append(ruling.Warnings, policy.Warning{
			Key:  "lfs-push",
			Text: "no pre-push hook runs Git LFS here, so this push lacks the large files' content; send it with `git lfs push --all REMOTE`",
		})
	}
	return ruling
}

func (d *Decider) pushesWithoutLFS(c Command) bool {
	if len(c.Args) < 2 || !git.IsProgram(c.Args[0]) || !slices.Contains(c.Args, "push") {
		return false
	}
	repo, found := git.Find(c.Dir)
	words := git.ReadCommandLine(c.Args[1:]).Words
	return found && len(words) > 0 && words[0] == "push" && repo.LacksLFSHook(d.Place.Home, d.ConfigHome)
}

// Open is a file that the shell is about to open: checkpoint 2.
type Open policy.Open

func (o Open) judge(d *Decider, call Call) Ruling {
	ruling := Ruling{Decision: d.Rules.Open(policy.Open(o)), widens: true}
	// A script such as nvm's looks for settings in ~/.npmrc, and its stand-in has them all.
	if ruling.Verdict == policy.Ask && !o.Write && len(Unanswered([]policy.Finding{ruling.Finding}, call.Approvals)) > 0 && d.hasSettingsStandIn(ruling.Needs.Read) {
		return ruleOn()
	}
	return ruling
}

// Process is a program that some descendant is about to start: checkpoint 3.
type Process struct {
	policy.Process
	// Ancestors holds their arguments, outermost first.
	Ancestors [][]string
}

// Passes is a quick look at a process, for the gate, where others wait
// meanwhile. Decide allows whatever passes, whoever starts it.
func (d *Decider) Passes(process policy.Process) (passes bool, timeout time.Duration) {
	return d.Rules.Screen(process)
}

func (p Process) judge(d *Decider, call Call) Ruling {
	ruling := Ruling{Decision: d.Rules.Process(p.Process, p.Ancestors)}
	if ruling.Verdict == policy.Ask && call.approvedOneOf(p.Ancestors) {
		ruling = ruleOn()
	}
	if len(p.Ancestors) == 0 || d.Preview || call.Author != Caller {
		return ruling
	}
	if needs := ruling.Needs; ruling.Verdict == policy.Ask && len(needs.Read)+len(needs.Write) > 0 &&
		d.Rules.With(needs).Process(p.Process, p.Ancestors).Verdict == policy.Allow {
		// A yes now would be of no use: the sandbox would still keep the paths from it.
		ruling.Remedy, ruling.Verdict = []policy.Finding{ruling.Finding}, policy.Deny
	} else if finding, lacks := d.Rules.Unserved(p.Process, p.Ancestors); lacks && d.wouldMiss(finding) && d.LockOn(finding) == "" {
		ruling.Unmet = &finding
	}
	return ruling
}

// IsAmong reports whether a command is one of a process's ancestors. An
// interpreter named in a #! line comes before the command's words.
func IsAmong(words []string, ancestors [][]string) bool {
	return len(words) > 0 && slices.ContainsFunc(ancestors, func(args []string) bool {
		at := len(args) - len(words)
		return at >= 0 && filepath.Base(args[at]) == filepath.Base(words[0]) && slices.Equal(args[at+1:], words[1:])
	})
}

// Subcommand is one of gsh's own, run from inside a call. It would run outside the sandbox.
type Subcommand struct {
	Text string
	// OnlyReads is set when it changes neither what is allowed nor the user's files.
	OnlyReads bool
	// OwnerAtHand is set when the account's owner can prove that they are typing.
	OwnerAtHand bool
}

func (s Subcommand) judge(d *Decider, _ Call) Ruling {
	finding := control.deny(s.Text)
	switch {
	case d.Preview:
		finding.Reason, finding.Instead = "it acts outside the preview's layer", "run it by itself"
	case s.OnlyReads:
		return ruleOn()
	case d.Place.Person || s.OwnerAtHand:
		finding.Verdict = policy.Ask
	}
	return ruleOn(finding)
}

// hasSettingsStandIn reports whether the one path is a tool's settings, which the sandbox shows without their logins.
func (d *Decider) hasSettingsStandIn(paths []string) bool {
	if len(paths) != 1 {
		return false
	}
	_, found := d.SettingsStandIn(paths[0])
	return found
}

// SettingsStandIn returns what commands see in place of a file other than a .env.
func (d *Decider) SettingsStandIn(path string) (_ sandbox.StandIn, found bool) {
	if d.Place.Sandboxed && !sensitive.IsEnvFile(filepath.Base(path)) {
		for _, standIn := range d.Profile().StandIns {
			if standIn.Path == path {
				return standIn, true
			}
		}
	}
	return sandbox.StandIn{}, false
}
