package decide

import (
	"slices"

	"gsh/internal/agent"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// ToolUse is an agent's own tool that is about to read or write files.
type ToolUse struct {
	// Event's Dir is a real path.
	agent.Event
	Env environ.List
}

func (t ToolUse) judge(d *Decider, _ Call) Ruling {
	// The tool runs in the agent's own process, so no sandbox stands behind the rules.
	bare := d.Setting
	bare.Place.Sandboxed, bare.Place.NetworkClosed, bare.Place.Gated = false, false, false
	rules, ruling := New(bare).Rules, ruleOn()
	for _, use := range t.Files {
		if t.Agent.KeepsNotesAt(use.Path, d.Place.Home, t.Env) {
			continue
		}
		opening := rules.Open(policy.Open{Path: use.Path, Dir: t.Dir, Read: use.Read, Write: use.Write, Truncate: use.Replace})
		finding := opening.Finding
		others := []policy.Finding{d.hiddenByConfig(fsys.RealPath(use.Path))}
		if !use.Write {
			others = append(others, rules.Show(use.Path, !use.Shown || use.Part))
		}
		for _, other := range others {
			// A search shows no more of a binary file than that it matches.
			if other.Verdict < finding.Verdict && (use.Shown || other.Rule != "binary-output") {
				finding = other
			}
		}
		ruling.Warnings = append(ruling.Warnings, opening.Warnings...)
		finding.Text = t.Tool + " " + use.Path
		ruling.add(finding)
	}
	return ruling
}

// hiddenByConfig keeps from the tools what the configuration hides from commands.
func (d *Decider) hiddenByConfig(path string) policy.Finding {
	for _, entry := range d.Config.Sandbox.Hide {
		pattern := sensitive.Pattern(entry)
		// A search may not have reached a file that a pattern covers.
		if fsys.Within(path, fsys.RealPath(entry)) && d.Profile().Access(path) == sandbox.Hidden ||
			!pattern.IsLiteral() && pattern.Covers(path) && !slices.Contains(d.Config.Sandbox.Read, path) {
			return hidden.because("the configuration hides " + entry).deny(path)
		}
	}
	return policy.Finding{Verdict: policy.Allow}
}
