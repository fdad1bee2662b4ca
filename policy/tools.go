package policy

import (
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/lists"
	"gsh/policy/internal/packs"
)

// registries is the name of the ready-made grant that opens hosts to every command.
const registries = "registries"

// Tools lists the names that [Policy.ForTool] knows.
func Tools() []string {
	names := []string{sensitive.Signing}
	for i := range packs.ReadyGrants {
		names = lists.Union(names, toolNames(&packs.ReadyGrants[i]))
	}
	slices.Sort(names)
	return names
}

// toolNames returns a ready-made grant's programs, and what its id calls it.
func toolNames(ready *packs.ReadyGrant) (names []string) {
	switch {
	case ready.EnvFiles, ready.ID == packs.PublishID: // a file is granted by its path, and a release by itself
		return nil
	case len(ready.Commands) == 0 && ready.UsualHosts:
		return []string{registries}
	case len(ready.Commands) == 0:
		return ready.Programs()
	case ready.ID != packs.DevelopmentID:
		names = []string{strings.TrimPrefix(ready.ID, "grant-")}
	}
	for _, command := range ready.Commands {
		program, _, _ := strings.Cut(command, " ")
		names = lists.Union(names, []string{program})
	}
	return names
}

// ForTool returns the request for a tool's ready-made grant, of the things that exist here.
func (p *Policy) ForTool(name string) (finding Finding, known bool) {
	if name == sensitive.Signing { // it goes to every command, since any script may commit
		rule := Rule{Action: Allow, Grant: Grant{Logins: []string{name}}}
		return Finding{
			Verdict: Allow, Text: "tool " + name, Rule: "grant-signing", Key: "grant-signing", Needs: rule.Grant, Always: rule,
			Reason: "your signing key is hidden. gsh would sign commits and tags with it, and show it to no command",
		}, true
	}
	at := slices.IndexFunc(packs.ReadyGrants, func(ready packs.ReadyGrant) bool { return slices.Contains(toolNames(&ready), name) })
	if at < 0 {
		return finding, false
	}
	ready := &packs.ReadyGrants[at]
	rule := Rule{Action: Allow, Command: ready.Commands, Grant: p.givenBy(ready, nil)}
	if len(rule.Command) == 0 && name != registries {
		rule.Command = []string{name}
	}
	return Finding{
		Verdict: Allow, Text: "tool " + name, Rule: ready.ID, Reason: ready.Reason, Key: ready.ID + keySeparator + name,
		Needs: rule.Grant, Always: rule, Editable: ready.RunsProject,
	}, true
}

// GivesLogin reports whether every command may use a login.
func (p *Policy) GivesLogin(name string) bool { return slices.Contains(p.common.Logins, name) }
