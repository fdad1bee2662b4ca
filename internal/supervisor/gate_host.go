//go:build unix

package supervisor

import (
	"path/filepath"
	"slices"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/decide"
	"gsh/internal/sensitive"
	"gsh/internal/steering"
	"gsh/internal/supervisor/monitor"
	"gsh/policy"
)

// gateHost is the guard, as the monitor needs it.
type gateHost struct{ *guard }

func (h gateHost) Screen(process policy.Process) bool {
	process.Path, process.Args = h.unmasked(process.Path, "", process.Args)
	h.lendPnpmStore(h.call.Load(), process.Args, process.Dir)
	passes, timeout := h.decider.Load().Passes(process)
	h.call.Load().clock.Load().extend(timeout)
	return passes
}

func (h gateHost) Judge(process policy.Process, ancestors [][]string) bool {
	process.Path, process.Args = h.unmasked(process.Path, "", process.Args)
	ancestors = h.wrapper.below(ancestors, h.here.Env)
	c, author := h.call.Load(), h.wrapper.author(nil)
	ruling := h.decide(c, decide.Process{Process: process, Ancestors: ancestors}, author)
	if len(ruling.Remedy) > 0 {
		h.refuseForOrigin(c, ruling.Remedy[0], ancestors)
		return false
	}
	chain := make([]string, len(ancestors))
	for i, args := range ancestors {
		chain[i] = quoteWords(args)
	}
	allowed := h.settle(c, ruling, momentOf(author), chain...).allowed
	if allowed && ruling.Unmet != nil {
		c.unmetInScript.CompareAndSwap(nil, &scriptedTool{*ruling.Unmet, ancestors})
	}
	return allowed
}

func (h gateHost) Decide(action decide.Action) decide.Ruling {
	if change, isChange := action.(decide.Change); isChange && sensitive.IsEnvFile(filepath.Base(change.File.Path)) {
		h.profile.Home.Claim(change.File.Path)
	}
	return h.decide(h.call.Load(), action, h.wrapper.author(nil))
}

func (h gateHost) Permit(ruling decide.Ruling) bool {
	c := h.call.Load()
	// A program that goes on to its next file meets the same refusal.
	if c.hasTold("refused\x00" + ruling.Key) {
		return false
	}
	when := momentOf(h.wrapper.author(nil))
	if when == whileRunning && h.gate.listener != 0 {
		when = midway
	}
	return h.settle(c, ruling, when).allowed
}

func (h gateHost) Moving(from, to string) { h.here.Session.Move(from, to, h.here.Workspace.Root) }

func (h gateHost) Changing(change monitor.Change) {
	if !change.Folder {
		for _, warning := range h.decider.Load().Rules.Change(policy.Change{
			Path: change.Path, Created: change.Created, Lost: change.Lost, Writer: change.Writer, Ancestors: change.Process.Chain,
		}) {
			h.warnOnce(warning)
		}
	}
	// A .env file that is written by a program which may read the real one holds the same secrets.
	isDotenv := func(path string) bool { return sensitive.IsEnvFile(filepath.Base(path)) }
	isCopy := isDotenv(change.Path) && slices.ContainsFunc(h.decider.Load().Grant.Read, isDotenv)
	h.here.Session.Touch(change.Path, change.Created && !isCopy)
}

func (h gateHost) Explain(block monitor.Block) {
	if !block.Matters && h.didWithout(h.call.Load()) {
		return
	}
	if l := h.launcher; l != nil && l.agent.Name != agent.Other && !block.Matters {
		return // its profile has all the state that a known agent should change
	}
	closing := steering.NoOtherRoute
	if block.Text = block.Subject(); block.Needs.Widens() {
		closing = h.requestForOrigin(h.call.Load(), block.Chain, block.Rule, block.Reason, block.Needs)
	}
	h.sayBlocked(block.Finding, closing)
}

func (h gateHost) Warn(key, text string) { h.warnOnce(policy.Warning{Key: key, Text: text}) }

func (h gateHost) Log(records ...audit.Record) {
	own := h.record(h.call.Load(), audit.Blocked)
	for i := range records {
		r := &records[i]
		r.Time, r.Call, r.Session, r.Agent, r.Workspace = own.Time, own.Call, own.Session, own.Agent, own.Workspace
	}
	if h.launcher != nil {
		records = h.launcher.asEdit(records)
	}
	h.note(records...)
}
