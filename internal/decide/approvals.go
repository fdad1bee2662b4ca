package decide

import (
	"path/filepath"
	"slices"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// Approvals is what a person has said yes to.
type Approvals interface {
	// Given returns the findings that are approved for this call.
	Given() []policy.Finding
	// Claim adds to Given those of the findings that stored approvals cover.
	Claim([]policy.Finding)
	// GrantFor returns what was approved for a command's descendants.
	GrantFor(command policy.Finding) policy.Grant
}

type noApprovals struct{}

func (noApprovals) Given() []policy.Finding              { return nil }
func (noApprovals) Claim([]policy.Finding)               {}
func (noApprovals) GrantFor(policy.Finding) policy.Grant { return policy.Grant{} }

// applyApprovals turns a ruling's Ask into Deny where a yes is locked or could
// not work, and into Allow where every yes has been given.
func (d *Decider) applyApprovals(r *Ruling, call Call) {
	asks := slices.DeleteFunc(append([]policy.Finding{r.Finding}, r.Commands...), func(f policy.Finding) bool { return f.Verdict != policy.Ask })
	open := Unanswered(asks, call.Approvals)
	if d.Preview {
		r.Verdict, r.Waived = policy.Allow, open
		return
	}
	for _, finding := range open {
		if key := d.LockOn(finding); key != "" {
			r.denyQuestion(finding, ", and the administrator has locked "+key)
			return
		}
	}
	if len(open) > 0 && call.Author == Caller {
		call.Approvals.Claim(open)
		open = Unanswered(open, call.Approvals)
	}
	for _, finding := range open {
		if why := d.Futile(finding); why != "" {
			r.denyQuestion(finding, "; no approval would help, since "+why)
			return
		}
	}
	if r.Questions = open; len(open) == 0 {
		r.Verdict = policy.Allow
	}
}

func (r *Ruling) denyQuestion(question policy.Finding, because string) {
	question.Verdict, question.Reason = policy.Deny, question.Reason+because
	r.Commands = slices.DeleteFunc(r.Commands, func(f policy.Finding) bool { return f.Key == question.Key })
	r.add(question)
}

// applyGrants adds what a person has approved to what the rules give.
func (d *Decider) applyGrants(r *Ruling, finding policy.Finding, call Call) {
	if r.Verdict == policy.Allow {
		r.Finding = finding
		r.Verdict = policy.Allow
	}
	if finding.Needs.Widens() && d.LockOn(finding) == "" {
		given, approved := approvalOf(finding, call.Approvals)
		if !approved && slices.ContainsFunc(r.Questions, func(f policy.Finding) bool { return f.Key == finding.Key }) {
			given, approved = finding.Needs, true // it goes ahead only after that yes
		} else if !approved {
			call.Approvals.Claim([]policy.Finding{finding})
			given, approved = approvalOf(finding, call.Approvals)
		}
		if r.Grant = r.Grant.With(given); !approved && d.wouldMiss(finding) {
			r.Unmet = &finding
		}
	}
	if r.starts && d.Config.Policy.Mode != policy.ReadOnly {
		if below := call.Approvals.GrantFor(finding); d.Config.LockAgainst(below) == "" {
			r.Grant = r.Grant.With(below)
		}
	}
	if d.Standing.Includes(r.Grant) {
		r.Grant = policy.Grant{Timeout: r.Grant.Timeout}
	}
}

// wouldMiss reports whether the sandbox keeps any of its needs from a command.
// Landlock cannot hide the workspace's own .env files.
func (d *Decider) wouldMiss(finding policy.Finding) bool {
	needs := finding.Needs
	needs.Read = slices.DeleteFunc(slices.Clone(needs.Read), func(path string) bool {
		return d.Backend == sandbox.Landlock && sensitive.IsEnvFile(filepath.Base(path)) && d.Workspace.Contains(fsys.RealPath(path))
	})
	return needs.Widens()
}

// LockOn returns the locked key that forbids approving one of the findings, or "".
func (d *Decider) LockOn(findings ...policy.Finding) string {
	for _, finding := range findings {
		if key := d.Config.LockAgainst(finding.Needs); key != "" {
			return key
		}
	}
	return ""
}

// Unanswered returns the questions that have no yes, each once.
func Unanswered(questions []policy.Finding, approvals Approvals) (open []policy.Finding) {
	for _, question := range questions {
		repeated := slices.ContainsFunc(open, func(f policy.Finding) bool { return f.Key == question.Key })
		if _, approved := approvalOf(question, approvals); !approved && !repeated {
			open = append(open, question)
		}
	}
	return open
}

// approvedOneOf reports whether the person has overruled a rule's objection to one
// of a process's ancestors. A yes to a mode, or to access alone, says nothing of what that starts.
func (c Call) approvedOneOf(ancestors [][]string) bool {
	return slices.ContainsFunc(c.Approvals.Given(), func(f policy.Finding) bool {
		return f.Verdict == policy.Ask && !f.ByMode() && IsAmong(f.Args, ancestors)
	})
}

// approvalOf returns what the person granted in answer to a finding. A yes that
// was given before all the words were known covers no wider grant than it showed.
func approvalOf(finding policy.Finding, approvals Approvals) (grant policy.Grant, approved bool) {
	for _, earlier := range approvals.Given() {
		if earlier.Key == finding.Key || earlier.Covers(finding) && earlier.Needs.Includes(finding.Needs) {
			return earlier.Needs, true
		}
	}
	return policy.Grant{}, false
}
