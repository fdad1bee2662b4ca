//go:build unix

package supervisor

import (
	"slices"

	"gsh/audit"
	"gsh/internal/decide"
	"gsh/policy"
)

// ledger is a call's approvals, as the decider sees them. It remembers a yes for
// the rest of the call, so that the later checkpoints do not ask again.
type ledger struct {
	*referee
	c *call
}

func (l ledger) Given() []policy.Finding {
	l.c.mu.Lock()
	defer l.c.mu.Unlock()
	return slices.Clip(l.c.approved)
}

func (l ledger) Claim(findings []policy.Finding) {
	l.c.claiming.Lock()
	defer l.c.claiming.Unlock()
	granted, by, err := l.approvals.Claim(l.request(l.c, decide.Unanswered(findings, l)))
	if err != nil && l.c.tell("approvals") {
		l.warn("cannot read the approvals: %v", err)
	}
	l.add(granted, by)
}

func (l ledger) GrantFor(command policy.Finding) policy.Grant {
	l.c.readCommandGrants.Do(func() { l.c.commandGrants = l.approvals.CommandGrants(l.request(l.c, nil)) })
	return l.c.commandGrants.For(command).With(l.c.lineGrants.For(command))
}

// begin spends what has been approved for one run of the call's line.
func (l ledger) begin() {
	grant, err := l.approvals.ClaimLine(l.request(l.c, nil))
	if err != nil {
		l.warn("cannot read the approvals: %v", err)
	}
	l.c.lineGrants = grant.Commands
	l.open(grant.Opened)
	for _, part := range grant.Parts {
		l.logYes(policy.Finding{Text: part.Text, Dir: part.Dir, Rule: part.Rule, Reason: part.Reason}, grant.By)
	}
}

// open gives a grant to the rest of the call.
func (l ledger) open(grant policy.Grant) {
	if grant.Widens() {
		l.c.mu.Lock()
		defer l.c.mu.Unlock()
		l.c.approved = append(l.c.approved, decide.ForLine(grant))
	}
}

// withForeseen adds to a request what else the line is known to lack, so that one yes is enough.
func (l ledger) withForeseen(findings []policy.Finding) []policy.Finding {
	l.c.mu.Lock()
	foreseen := l.c.foreseen
	l.c.mu.Unlock()
	var asked policy.Grant
	for _, finding := range findings {
		asked = asked.With(finding.Needs)
	}
	for _, finding := range decide.Unanswered(foreseen, l) {
		if !asked.Includes(finding.Needs) {
			findings = append(slices.Clip(findings), finding)
		}
	}
	return findings
}

func (l ledger) add(findings []policy.Finding, by string) {
	for _, finding := range findings {
		l.c.mu.Lock()
		l.c.approved = append(l.c.approved, finding)
		l.c.mu.Unlock()
		if finding.Text != "" {
			l.logYes(finding, by)
		}
	}
}

func (l ledger) logYes(finding policy.Finding, by string) {
	record := l.findingRecord(l.c, audit.Approval, finding)
	record.Verdict, record.By = policy.Allow.String(), by
	l.note(record)
}
