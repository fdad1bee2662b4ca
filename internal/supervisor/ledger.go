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
	l.c.readCommandGrants.Do(func() { l.c.commandGrants = l.approvals.CommandGrants(l.here.Workspace.Root, l.here.Session.Text) })
	return l.c.commandGrants.For(command)
}

func (l ledger) add(findings []policy.Finding, by string) {
	for _, finding := range findings {
		l.c.mu.Lock()
		l.c.approved = append(l.c.approved, finding)
		l.c.mu.Unlock()
		record := l.findingRecord(l.c, audit.Approval, finding)
		record.Verdict, record.By = policy.Allow.String(), by
		l.note(record)
	}
}
