package policy

import (
	"slices"

	"gsh/policy/internal/facts"
)

// reach says how the last command of a chain could get to a service.
func (p *Policy) reach(chain []link) facts.Reach {
	hasGrant := func(l link) bool {
		return slices.ContainsFunc(l.matches, func(m ruleMatch) bool {
			grant := m.rule.Grant
			grant.Dirs = nil // a folder is no way out
			return m.rule.Action == Allow && grant.Widens()
		})
	}
	switch {
	case chain[len(chain)-1].Host == facts.Remote, p.common.NoSandbox, slices.ContainsFunc(chain, hasGrant):
		return facts.Granted
	case chain[len(chain)-1].Host == facts.Container, !p.place.NetworkClosed, p.allowsOtherHosts():
		return facts.Networked
	}
	return facts.Contained
}

// allowsOtherHosts reports whether every command may reach more than the user's registries and remotes.
func (p *Policy) allowsOtherHosts() bool {
	hosts := slices.Concat(p.settings.AllowedHosts, p.common.Network)
	if len(hosts) == 0 || p.place.Hosts == nil {
		return len(hosts) > 0
	}
	usual := p.place.Hosts()
	return slices.ContainsFunc(hosts, func(host string) bool { return !slices.Contains(usual, host) })
}
