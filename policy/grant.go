package policy

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/packs"
	"gsh/policy/internal/scene"
)

// With returns all that either grant gives.
func (g Grant) With(other Grant) Grant {
	return Grant{
		Timeout: max(g.Timeout, other.Timeout), NoSandbox: g.NoSandbox || other.NoSandbox,
		Read: union(g.Read, other.Read), Write: union(g.Write, other.Write),
		Network: union(g.Network, other.Network), Env: union(g.Env, other.Env),
	}
}

// Local returns a grant without its hosts.
func (g Grant) Local() Grant {
	g.Network = nil
	return g
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}

func except(list []string, given func(string) bool) []string {
	var rest []string
	for _, item := range list {
		if !given(item) {
			rest = append(rest, item)
		}
	}
	return rest
}

// lacking returns the part of wanted that a command with a grant does not have.
func (p *Policy) lacking(wanted, granted Grant) Grant {
	if !p.place.Sandboxed || granted.NoSandbox || !wanted.Widens() {
		return Grant{}
	}
	granted = granted.With(p.common)
	hosts := slices.Concat(granted.Network, p.settings.AllowedHosts)
	open, _ := hostpattern.ParseList(hosts) // the configuration has checked them
	return p.inMode(Grant{
		NoSandbox: wanted.NoSandbox,
		Read: except(wanted.Read, func(path string) bool {
			return slices.Contains(granted.Read, path) || slices.Contains(granted.Write, path) || scene.WithinAny(path, p.place.Readable)
		}),
		Write: except(wanted.Write, func(path string) bool { return slices.Contains(granted.Write, path) }),
		Env:   except(wanted.Env, func(name string) bool { return slices.Contains(granted.Env, name) }),
		Network: except(wanted.Network, func(host string) bool {
			target, err := hostpattern.ParseTarget(host, 443)
			return !p.place.NetworkClosed || slices.Contains(hosts, host) || err == nil && open.Allows(target)
		}),
	})
}

// granted returns what allow rules give a command. A rule for a program does
// not reach it through a runner, which could put anything in its place.
func (p *Policy) granted(chain []link, core int) Grant {
	grant := Grant{Read: p.common.Read, Write: p.common.Write, Env: p.common.Env}
	if chain[core].Builtin || chain[core].Host != scene.Local {
		return Grant{}
	}
	for i, l := range chain[:core+1] {
		for _, m := range l.matches {
			if m.rule.Action == Allow && (!m.rule.Grant.Widens() || m.inherits(chain[:i+1])) {
				grant = grant.With(m.rule.Grant)
			}
		}
	}
	return p.inMode(grant)
}

// inherits reports whether the last call is the tool that a rule means, started
// by nothing that the agent could have rewritten.
func (pt *pattern) inherits(chain []link) bool {
	last := len(chain) - 1
	return !packs.StartsOtherProgram(chain[last].Call) && (pt.byPath() || !editable(chain[last].Call)) &&
		!slices.ContainsFunc(chain[:last], func(l link) bool { return !l.Builtin && editable(l.Call) })
}

// editable reports whether commands in the sandbox can change a call's program.
func editable(c *scene.Call) bool {
	path := c.Path
	if path == "" {
		path = c.LookPath(c.Args[0])
	}
	return path != "" && (c.Zone(c.Entry(path)) != scene.Outside || c.Zone(scene.Real(scene.Abs(c.Dir, path))) != scene.Outside)
}

// addNeeds sets what a command lacks: what its objections name, its ready-made
// grant, and the hosts in its arguments.
func (j *judge) addNeeds(f *Finding, needs Grant, chain []link, core int) {
	c := chain[core].Call
	var offer *packs.Offer
	direct := true
	for i, l := range chain[core:] {
		if l.Host != scene.Local || !j.place.Sandboxed {
			break
		}
		needs = needs.With(Grant{Network: packs.RemoteHosts(l.Call)})
		if offer == nil {
			if offer, direct = packs.OfferFor(l.Call), i == 0; offer != nil {
				needs = needs.With(j.offered(offer, l.Call))
			}
		}
	}
	if f.Needs = j.lacking(needs, f.Grant); !f.Needs.Widens() {
		if f.Always.Action == Allow && !j.place.Sandboxed {
			f.Always.Grant = Grant{Read: needs.Read, Write: needs.Write}
		}
		return
	}
	f.Editable = editable(c) || packs.StartsOtherProgram(c) || offer != nil && (offer.RunsProject || !direct)
	switch {
	case f.Verdict == Ask:
		if len(f.Args) != len(c.Args) { // the grant has to go to the runner
			f.Always = exactly(c)
		}
	case offer == nil:
		f.Rule, f.Reason = "network", "the network is closed to this host"
		f.Always = Rule{Action: Allow}
	case f.Editable || len(offer.Commands) == 0 && !offer.UsualHosts:
		f.Rule, f.Reason, f.Always = offer.ID, offer.Reason, alike(c)
		if offer.UsualHosts && len(offer.Commands) > 0 {
			f.Rule, f.Reason, f.Always = "grant-command", "it names another program to run, so it does not get the tool's logins", Rule{}
		}
	default:
		f.Rule, f.Reason = offer.ID, offer.Reason
		f.Always = Rule{Action: Allow, Command: offer.Commands}
	}
	if f.Always.Action == Allow {
		f.Always.Grant = f.Needs
	}
}

// offered returns what a ready-made grant gives, of the things that exist here.
// Without a call it names every variable.
func (p *Policy) offered(offer *packs.Offer, c *scene.Call) Grant {
	inHome := func(names []string) (paths []string) {
		for _, name := range names {
			if path := filepath.Join(p.place.Home, name); scene.Exists(path) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	grant := Grant{Read: inHome(offer.Read), Write: inHome(offer.Write), Network: strings.Fields(offer.Hosts), NoSandbox: offer.NoSandbox}
	grant.Env = except(strings.Fields(offer.Env), func(name string) bool { return c != nil && !p.place.HasVariable(name) })
	if offer.UsualHosts && p.place.Hosts != nil {
		grant.Network = union(grant.Network, p.place.Hosts())
	}
	if offer.EnvFiles && c != nil {
		grant.Read = union(grant.Read, packs.EnvFiles(c))
	}
	return grant
}

// FirstUse returns the one request that opens the user's registries and the
// repository's remotes, and gives gh and git their logins. It leaves out what
// is granted already.
func (p *Policy) FirstUse() []Finding {
	var findings []Finding
	for i := range packs.Offers {
		offer := &packs.Offers[i]
		if offer.ID != packs.DevelopmentID {
			continue
		}
		text, wanted, granted := "reach package registries and git remotes", p.offered(offer, nil), Grant{}
		if len(offer.Commands) > 0 {
			text, wanted.Network = strings.Join(offer.Commands, ", "), nil
			for _, rule := range p.settings.Rules {
				if rule.Action == Allow && slices.Contains(rule.Command, offer.Commands[0]) {
					granted = granted.With(rule.Grant)
				}
			}
		}
		if needs := p.lacking(wanted, granted); needs.Widens() {
			findings = append(findings, Finding{
				Verdict: Allow, Text: text, Rule: offer.ID, Reason: offer.Reason, Key: offer.ID + keySeparator + text,
				Needs: needs, Always: Rule{Action: Allow, Command: offer.Commands, Grant: needs},
			})
		}
	}
	return findings
}

// deadline returns the time that a call needs. A configured rule's comes first.
func (p *Policy) deadline(c *scene.Call, matches []ruleMatch) time.Duration {
	var configured time.Duration
	for _, m := range matches {
		configured = max(configured, m.rule.Grant.Timeout)
	}
	if configured > 0 || !argv.Known(c.Args[0]) {
		return configured
	}
	return max(p.common.Timeout, packs.Deadline(c))
}
