package config

import (
	"slices"
	"strings"

	"gsh/policy"
)

func (c *Config) locks(key string) bool {
	table, _, _ := strings.Cut(key, ".")
	return slices.Contains(c.Locked, key) || slices.Contains(c.Locked, table)
}

// LockAgainst returns the administrator's locked key that a grant would get
// round, or "" when there is none. Neither a rule nor an approval may give
// such a grant.
func (c *Config) LockAgainst(grant policy.Grant) string {
	if len(c.Locked) == 0 {
		return ""
	}
	for _, gift := range [...]struct {
		given bool
		keys  []string
	}{
		{false, []string{"sandbox.enabled", "sandbox.namespace_restrictions"}},
		{len(grant.Write) > 0, []string{"sandbox.allowed_mounts", "sandbox.filesystem_mode"}},
		{len(grant.Read) > 0, []string{"sandbox.read", "sandbox.hide"}},
		{len(grant.Env) > 0, []string{"sandbox.pass_env"}},
		{len(grant.Network) > 0, []string{"network.allow"}},
		{false, []string{"sandbox.network_isolation"}},
	} {
		// A command on the host has everything.
		if i := slices.IndexFunc(gift.keys, c.locks); i >= 0 && (gift.given || grant.NoSandbox) {
			return gift.keys[i]
		}
	}
	return ""
}

// GrantedHosts returns the hosts that rules give to every command.
func (c *Config) GrantedHosts() []string {
	var hosts []string
	for _, rule := range c.Policy.Rules {
		if len(rule.Command) == 0 && rule.Action == policy.Allow {
			hosts = append(hosts, rule.Grant.Network...)
		}
	}
	return hosts
}
