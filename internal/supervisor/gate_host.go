//go:build unix

package supervisor

import (
	"path/filepath"
	"strings"

	"gsh/audit"
	"gsh/internal/supervisor/monitor"
	"gsh/policy"
)

// gateHost answers the monitor's questions with the call's policy.
type gateHost struct{ *supervisor }

func (h gateHost) processOf(program monitor.Program) policy.Process {
	path, args := h.unmasked(program.Path, "", program.Args)
	return policy.Process{Args: args, Env: program.Env, Path: path, Dir: program.Dir}
}

func (h gateHost) Screen(program monitor.Program) bool {
	passes, timeout := h.policy.Load().Screen(h.processOf(program))
	h.call.Load().clock.Load().extend(timeout)
	return passes
}

func (h gateHost) Judge(program monitor.Program, ancestors [][]string) bool {
	ancestors = h.wrapper.below(ancestors, h.here.Env)
	c, process := h.call.Load(), h.processOf(program)
	if !h.allows(c, process, ancestors) {
		return false
	}
	h.noteUnserved(c, process, ancestors)
	return true
}

func (h gateHost) allows(c *call, process policy.Process, ancestors [][]string) bool {
	decision := h.policy.Load().Process(process, ancestors)
	if decision.Verdict == policy.Ask && c.underApproved(ancestors) {
		return true
	}
	chain := make([]string, len(ancestors))
	for i, args := range ancestors {
		chain[i] = quoteWords(args)
	}
	if decision.Verdict == policy.Ask && len(chain) > 0 && h.lacksOnlyPaths(process, ancestors, decision.Needs) {
		h.sendBack(c, decision.Finding, ancestors)
		return false
	}
	return h.settle(c, decision, whileRunning, chain...).allowed
}

// sendBack refuses a process that would fail in any case, and asks for its origin.
func (h gateHost) sendBack(c *call, finding policy.Finding, ancestors [][]string) {
	if !c.tell("refused\x00" + finding.Key) {
		return
	}
	h.note(h.findingRecord(c, audit.Verdict, finding))
	c.noteRefusal(finding)
	if c.ranWithout(finding.Needs) {
		return // offerGrants names the tool's own grant
	}
	c.tell("offer")
	h.say(steering("blocked", finding.Text+", under "+quoteWords(ancestors[0]), finding.Reason+" (rule "+finding.Rule+")",
		strings.ReplaceAll(finding.Instead, "`", ""), h.requestForOrigin(c, ancestors, finding.Rule, finding.Reason, finding.Needs)))
}

func (h gateHost) Changing(change monitor.Change) {
	if !change.Folder {
		writer := func() string { return filepath.Base(change.Process.Program()) }
		for _, warning := range h.policy.Load().Change(policy.Change{Path: change.Path, Created: change.Created, Lost: change.Lost, Writer: writer}) {
			h.warnOnce(warning)
		}
	}
	h.here.Session.Touch(change.Path, change.Created)
}

func (h gateHost) Explain(block monitor.Block) {
	c, closing := h.call.Load(), "Do not look for another route to the same effect."
	if len(block.Grant) > 0 {
		closing = h.requestForOrigin(c, block.Chain, block.Rule, block.Why, policy.Grant{Write: block.Grant})
	}
	h.say(steering("blocked", block.Subject(), block.Why+" (rule "+block.Rule+")", block.Instead, closing))
}

func (h gateHost) Warn(key, text string) { h.warnOnce(policy.Warning{Key: key, Text: text}) }

func (h gateHost) Log(records ...audit.Record) {
	own := h.record(h.call.Load(), audit.Blocked)
	for i := range records {
		r := &records[i]
		r.Time, r.Call, r.Session, r.Agent, r.Workspace = own.Time, own.Call, own.Session, own.Agent, own.Workspace
	}
	h.note(records...)
}
