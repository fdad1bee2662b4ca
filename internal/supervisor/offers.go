//go:build unix

package supervisor

import (
	"fmt"
	"slices"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/decide"
	"gsh/policy"
	"gsh/sandbox"
)

// noteUnmet remembers a command that runs without its needs, for offerGrants.
func (c *call) noteUnmet(ruling decide.Ruling) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ruling.Unmet != nil && !slices.ContainsFunc(c.unmet, func(f policy.Finding) bool { return f.Key == ruling.Unmet.Key }) {
		c.unmet = append(c.unmet, *ruling.Unmet)
	}
}

func (c *call) unmetSoFar() []policy.Finding {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.unmet)
}

// offerGrants tells the agent of a secret or a socket that a command ran
// without: when the call failed, and otherwise once a session. A missing host
// needs no such guess, because the proxy reports it.
func (r *referee) offerGrants(c *call, status int) {
	unmet := c.unmetSoFar()
	for _, finding := range unmet {
		local := finding.Needs.Local()
		if !local.Widens() {
			continue
		}
		if first := r.here.Session.Once(fmt.Sprint("unmet\x00", local)); (first || status != 0) && c.tell("offer") {
			r.sayBlocked(ranWithout(finding.Text, local, "carry on if it did its job without"), r.file(r.request(c, r.decider.Load().RequestFor(finding))))
		}
	}
	if len(unmet) == 0 {
		r.offerToScript(c, status != 0)
	}
}

func ranWithout(command string, needs policy.Grant, instead string) policy.Finding {
	return policy.Finding{Text: command, Reason: "it ran without leave to " + approval.DescribeGrant(needs), Instead: instead}
}

// capFired explains a limit on processes or memory that the call has met.
func (r *referee) capFired(event sandbox.Blocked) {
	c := r.call.Load()
	if !c.tell("blocked\x00" + event.Reason) {
		return
	}
	record := r.record(c, audit.Blocked)
	record.Reason = event.Reason
	r.note(record)
	r.sayBlocked(policy.Finding{Text: c.command, Reason: event.Reason, Instead: "do the work in smaller pieces"},
		"If it needs more, ask the user to raise the cap under [sandbox].")
}

// file files a request, and returns the line of steering text that says how to go ahead.
func (r *referee) file(request approval.Request) string {
	if r.wrapper.Startup {
		return ""
	}
	if key := r.decider.Load().LockOn(request.Findings...); key != "" {
		return "The administrator has locked " + key + ", so this cannot be approved."
	}
	if why := r.decider.Load().Futile(request.Findings...); why != "" {
		return "No approval would help, since " + why + "."
	}
	if r.launcher != nil {
		return r.launcher.fileForProgram(request)
	}
	request.Findings = ledger{r, r.call.Load()}.withForeseen(request.Findings)
	id, err := r.approvals.File(request)
	if err != nil {
		return fmt.Sprintf("No request could be filed: %v", err)
	}
	return "To allow it, " + r.wayForward(r.call.Load(), id)
}
