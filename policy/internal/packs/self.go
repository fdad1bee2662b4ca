package packs

import (
	"path/filepath"
	"slices"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var selfRules = []*Rule{&ownConfig}

var ownConfig = Rule{
	ID: "gsh-config", Deny: true, Hosts: onlyLocal,
	Reason:  "only the user may change gsh's rules, approvals and log",
	Instead: "ask the user to do it in another terminal; `gsh policy show` lists the rules in force",
	Covers:  "Changing gsh's configuration or state, or the project's `.gsh.toml`.",
	Forms: []Form{
		{Program: "gsh", Words: "approve|reject|allow *", When: byAnAgent}, {Program: "gsh", Words: "trust|setup", When: byAnAgent},
		{Program: "gsh", Words: "grants", Flags: "--revoke", When: byAnAgent},
	},
	Match:   []string{"gsh approve k7f3", "echo 'mode = \"auto\"' > .gsh.toml", "rm -r ~/.config/gsh"},
	NoMatch: []string{"gsh log", "gsh check 'sudo id'", "cat .gsh.toml"},
}

// byAnAgent leaves out a tool's tests, and a person, whom the supervisor asks to confirm.
func byAnAgent(m match) bool { return m.Depth != facts.InTool && !m.Person }

func changesOwnFiles(c *facts.Command, t target) Hit {
	holdsOne := t.op == files.RemoveTree && slices.ContainsFunc(c.OwnFiles, func(own string) bool {
		return fsys.Within(own, t.path) && fsys.Exists(own)
	})
	// gsh's state has scratch space in it, for tools' caches.
	isScratch := slices.ContainsFunc(c.Temp, func(temp string) bool {
		return fsys.Within(t.path, temp) && fsys.WithinAny(filepath.Dir(temp), c.OwnFiles)
	})
	if holdsOne || fsys.WithinAny(t.path, c.OwnFiles) && !isScratch || filepath.Base(t.path) == ".gsh.toml" && slices.Contains(c.Roots, filepath.Dir(t.path)) {
		return Hit{Rule: &ownConfig}
	}
	return Hit{}
}
