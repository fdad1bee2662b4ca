package config

import (
	"os"
	"slices"
	"strings"

	"gsh/policy"
)

// Locks reports whether the administrator has made a key final.
func (c *Config) Locks(key string) bool {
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
		{len(grant.Write)+len(grant.Dirs) > 0, []string{"sandbox.allowed_mounts", "sandbox.filesystem_mode"}},
		{len(grant.Read) > 0, []string{"sandbox.read", "sandbox.hide"}},
		{slices.ContainsFunc(grant.Read, isSocket), []string{"sandbox.sockets"}},
		{len(grant.Env) > 0, []string{"sandbox.pass_env"}},
		{len(grant.Logins) > 0, []string{"credential", "sandbox.read", "sandbox.hide"}},
		{len(grant.Network) > 0, []string{"network.allow"}},
		{false, []string{"sandbox.network_isolation"}},
	} {
		// A command on the host has everything.
		if i := slices.IndexFunc(gift.keys, c.Locks); i >= 0 && (gift.given || grant.NoSandbox) {
			return gift.keys[i]
		}
	}
	return ""
}

func isSocket(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

// GrantedHosts returns the hosts that rules give to every command.
func (c *Config) GrantedHosts() []string { return c.Common().Network }

// Common returns what rules give to every command.
func (c *Config) Common() (grant policy.Grant) {
	for _, rule := range c.Policy.Rules {
		if len(rule.Command) == 0 && rule.Action == policy.Allow {
			grant = grant.With(rule.Grant)
		}
	}
	return grant
}
