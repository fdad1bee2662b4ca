//go:build unix

package supervisor

import (
	"context"
	"slices"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/policy"
)

// moment is when a decision is made, which sets what a refusal does.
type moment int

const (
	beforeRunning moment = iota // checkpoint 1
	whileRunning                // checkpoints 2 and 3
	inStartupFile               // refusals are only logged
)

// ruling is the end of a decision, after any question to the person.
type ruling struct {
	allowed bool
	// notice is steering text that the supervisor could not show itself.
	notice string
	// skipped is a refusal at start-up, which fails only the one command.
	skipped bool
}

// settle turns a decision into a yes or a no. chain lists the programs that
// led to the command, when the gate found it.
func (s *supervisor) settle(c *call, decision policy.Decision, when moment, chain ...string) ruling {
	if s.wrapper.exempt(decision.Finding) {
		return ruling{allowed: true}
	}
	if when == whileRunning && s.wrapper.leading() {
		when = inStartupFile
	}
	steer := policy.Steer{Ran: when != beforeRunning && c.ran.Load(), Chain: chain}
	if decision.Verdict == policy.Deny {
		return s.refuse(c, decision.Finding, when, steer)
	}
	if s.preview != nil {
		s.preview.waive(c.unapproved(decision))
		decision.Warnings = nil
	} else if asks := c.unapproved(decision); len(asks) > 0 {
		for _, finding := range asks {
			if key := s.here.Config.LockAgainst(finding.Needs); key != "" {
				finding.Verdict = policy.Deny
				finding.Reason += ", and the administrator has locked " + key
				return s.refuse(c, finding, when, steer)
			}
		}
		// A person's time is not the call's.
		defer c.clock.Load().pause()()
		s.asking.Lock()
		defer s.asking.Unlock()
		if refused := s.ask(c, c.unapproved(decision), when, &steer); refused != nil {
			return s.refuse(c, *refused, when, steer)
		}
	}
	result := ruling{allowed: true}
	if when == whileRunning {
		c.clock.Load().extend(decision.Timeout)
		for _, warning := range decision.Warnings {
			result.notice += s.warnOnce(warning)
		}
	}
	return result
}

func (s *supervisor) warnOnce(warning policy.Warning) (unsaid string) {
	if !s.here.Session.Once(warning.Key) {
		return ""
	}
	return s.warn("%s", warning.Text)
}

// ask seeks approval for every finding, and returns one that did not get it.
func (s *supervisor) ask(c *call, findings []policy.Finding, when moment, steer *policy.Steer) *policy.Finding {
	if len(findings) == 0 {
		return nil
	}
	if when == inStartupFile {
		return &findings[0]
	}
	if findings = s.claim(c, findings); len(findings) == 0 {
		return nil
	}
	var answer approval.Answer
	var err error
	if request := s.request(c, findings); s.here.Person {
		answer, err = s.promptPerson(request)
	} else {
		answer, err = s.approvals.Ask(context.Background(), request)
	}
	if err != nil {
		s.warn("cannot ask for approval: %v", err)
		return &findings[0]
	}
	if !answer.Approved {
		steer.Answer = answer.Say
		if answer.Waiting {
			steer.RequestID = answer.ID
		}
		return &findings[0]
	}
	s.approve(c, findings, answer.By)
	return nil
}

func (s *supervisor) request(c *call, findings []policy.Finding) approval.Request {
	return approval.Request{
		Workspace: s.here.Workspace.Root, Session: s.here.Session.Text, Dir: c.dir, Command: c.command, Findings: findings,
	}
}

// claim uses the stored approvals, and returns the findings that they leave open.
func (s *supervisor) claim(c *call, findings []policy.Finding) []policy.Finding {
	granted, by, err := s.approvals.Claim(s.request(c, findings))
	if err != nil {
		s.warn("cannot read the approvals: %v", err)
		return findings
	}
	s.approve(c, granted, by)
	return slices.DeleteFunc(slices.Clone(findings), func(finding policy.Finding) bool {
		return slices.ContainsFunc(granted, func(g policy.Finding) bool { return g.Key == finding.Key })
	})
}

// approve remembers a yes for the rest of the call, so that the later
// checkpoints do not ask again.
func (s *supervisor) approve(c *call, findings []policy.Finding, by string) {
	for _, finding := range findings {
		c.mu.Lock()
		c.approved = append(c.approved, finding)
		c.mu.Unlock()
		record := s.findingRecord(c, audit.Approval, finding)
		record.Verdict, record.By = policy.Allow.String(), by
		s.note(record)
	}
}

func (s *supervisor) refuse(c *call, finding policy.Finding, when moment, steer policy.Steer) ruling {
	if when != beforeRunning {
		s.note(s.findingRecord(c, audit.Verdict, finding))
	}
	if when == inStartupFile {
		return ruling{skipped: true}
	}
	c.noteRefusal(finding)
	// A search of PATH or a retry loop meets the same refusal many times.
	if first := c.tell("refused\x00" + finding.Key); !first && len(steer.Chain) > 0 {
		return ruling{}
	}
	if !s.here.Person {
		steer.Repeats = s.here.Session.Refused(finding.Rule + "\x00" + finding.Key)
	}
	return ruling{notice: s.say(finding.Steering(steer))}
}

// approvalOf returns what the person granted in answer to a finding. A yes that
// was given before all the words were known covers no wider grant than it showed.
func (c *call) approvalOf(finding policy.Finding) (grant policy.Grant, approved bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, earlier := range c.approved {
		if earlier.Key == finding.Key || earlier.Covers(finding) && approval.DescribeGrant(earlier.Needs) == approval.DescribeGrant(finding.Needs) {
			return earlier.Needs, true
		}
	}
	return policy.Grant{}, false
}

// unapproved returns a decision's questions that are still open.
func (c *call) unapproved(decision policy.Decision) []policy.Finding {
	var open []policy.Finding
	add := func(finding policy.Finding) {
		if finding.Verdict != policy.Ask || slices.ContainsFunc(open, func(f policy.Finding) bool { return f.Key == finding.Key }) {
			return
		}
		if _, approved := c.approvalOf(finding); !approved {
			open = append(open, finding)
		}
	}
	add(decision.Finding)
	for _, finding := range decision.Commands {
		add(finding)
	}
	return open
}

// underApproved reports whether one of a process's ancestors is a command that
// the person approved.
func (c *call) underApproved(ancestors [][]string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.approved, func(f policy.Finding) bool { return !f.ByMode() && isAmong(f.Args, ancestors) })
}
