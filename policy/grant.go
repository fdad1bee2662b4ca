package policy

import (
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/packs"
)

// With returns all that either grant gives.
func (g Grant) With(other Grant) Grant {
	return Grant{
		Timeout: max(g.Timeout, other.Timeout), NoSandbox: g.NoSandbox || other.NoSandbox,
		Read: lists.Union(g.Read, other.Read), Write: lists.Union(g.Write, other.Write),
		Dirs: lists.Union(g.Dirs, other.Dirs), Network: lists.Union(g.Network, other.Network), Env: lists.Union(g.Env, other.Env),
		Logins: lists.Union(g.Logins, other.Logins),
	}
}

// Includes reports whether a grant names all that another does. Time does not count.
func (g Grant) Includes(other Grant) bool {
	both := g.With(other)
	both.Timeout = g.Timeout
	return reflect.DeepEqual(both, g) // With leaves a list alone when it has nothing to add
}

// Local returns a grant without its hosts.
func (g Grant) Local() Grant {
	g.Network = nil
	return g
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

// needs returns the part of wanted that a command with a grant does not have.
func (p *Policy) needs(wanted, granted Grant) Grant {
	if !p.place.Sandboxed || granted.NoSandbox || !wanted.Widens() {
		return p.inMode(Grant{Dirs: wanted.Dirs}) // the rules ask about them, sandbox or not
	}
	granted = granted.With(p.common)
	hosts := slices.Concat(granted.Network, p.settings.AllowedHosts)
	open, _ := hostpattern.ParseList(hosts) // the configuration has checked them
	return p.inMode(Grant{
		NoSandbox: wanted.NoSandbox, Dirs: wanted.Dirs,
		Read: except(wanted.Read, func(path string) bool {
			return slices.Contains(granted.Read, path) || slices.Contains(granted.Write, path) || fsys.WithinAny(path, p.place.Readable)
		}),
		Write:  except(wanted.Write, func(path string) bool { return slices.Contains(granted.Write, path) }),
		Env:    except(wanted.Env, func(name string) bool { return slices.Contains(granted.Env, name) }),
		Logins: except(wanted.Logins, func(login string) bool { return p.givesLogin(granted, login) }),
		Network: except(wanted.Network, func(host string) bool {
			target, err := hostpattern.ParseTarget(host, 443)
			return !p.place.NetworkClosed || slices.Contains(hosts, host) || err == nil && open.Allows(target)
		}),
	})
}

// givesLogin also holds for a grant that shows the login's file, as those of earlier releases do.
func (p *Policy) givesLogin(granted Grant, login sensitive.Login) bool {
	return slices.Contains(granted.Logins, login) ||
		fsys.WithinAny(filepath.Join(p.place.Home, sensitive.HomeOf(login)), slices.Concat(granted.Read, p.place.Readable))
}

// LacksLogin reports whether the user has a login that not every command may use.
func (p *Policy) LacksLogin(name string) bool {
	return p.place.HasLogin != nil && p.place.HasLogin(name) && p.needs(Grant{Logins: []string{name}}, Grant{}).Widens()
}

// granted returns what allow rules give a command. A rule for a program does
// not reach it through a runner, which could put anything in its place.
func (p *Policy) granted(chain []link, core int) Grant {
	grant := Grant{Read: p.common.Read, Write: p.common.Write, Dirs: p.common.Dirs, Env: p.common.Env, Logins: p.common.Logins}
	if chain[core].Builtin || chain[core].Host != facts.Local {
		return Grant{}
	}
	for i, l := range chain[:core+1] {
		for _, m := range l.matches {
			if m.rule.Action == Allow && (!m.rule.Grant.Widens() || m.inherits(chain[:i+1]) && !hidesOtherProgram(chain[i:])) {
				grant = grant.With(m.rule.Grant)
			}
		}
	}
	return p.inMode(grant)
}

// inherits reports whether the last command is the tool that a rule means, started
// by nothing that the agent could have rewritten.
func (pt *pattern) inherits(chain []link) bool {
	last := len(chain) - 1
	return !packs.StartsOtherProgram(chain[last].Command) && (pt.byPath() || !editable(chain[last].Command)) &&
		!slices.ContainsFunc(chain[:last], func(l link) bool { return !l.Builtin && editable(l.Command) })
}

// hidesOtherProgram reports whether an unknown wrapper would hand its grant to
// something else than the installed tool that it names.
func hidesOtherProgram(chain []link) bool {
	return chain[0].Guessed && slices.ContainsFunc(chain[1:], func(l link) bool { return editable(l.Command) || packs.StartsOtherProgram(l.Command) })
}

// editable reports whether commands in the sandbox can change a command's program.
func editable(c *facts.Command) bool {
	path := c.Path
	if path == "" {
		path = c.LookPath(c.Args[0])
	}
	return path != "" && (c.Zone(c.Entry(path)) != facts.Outside || c.Zone(facts.Real(facts.Abs(c.Dir, path))) != facts.Outside)
}

// IsEditable reports whether commands in the sandbox can change what the command
// of a finding runs: its program, its script, or the project's tasks.
func (p *Policy) IsEditable(f Finding) bool {
	if len(f.Args) == 0 {
		return false
	}
	c := p.commandOf(Process{Args: f.Args, Path: f.program, Dir: f.Dir})
	if editable(c) || packs.RunsProject(c) {
		return true
	}
	inReach := func(word string) bool {
		path := facts.Real(facts.Abs(c.Dir, word))
		return fsys.Exists(path) && c.Zone(path) != facts.Outside
	}
	return (argv.IsInterpreter(c.Program) || argv.IsShell(c.Program)) && slices.ContainsFunc(c.Rest(), inReach)
}

// addNeeds sets what a command lacks: what its objections name, its ready-made
// grant, and the hosts in its arguments.
func (j *judge) addNeeds(f *Finding, needs Grant, chain []link, core int) {
	c := chain[core].Command
	var ready *packs.ReadyGrant
	direct := true
	for i, l := range chain[core:] {
		if l.Host != facts.Local || !j.place.Sandboxed {
			break
		}
		needs = needs.With(Grant{Network: packs.RemoteHosts(l.Command)})
		if ready == nil {
			if ready, direct = packs.ReadyGrantFor(l.Command), i == 0; ready != nil {
				needs = needs.With(j.givenBy(ready, l.Command))
			}
		}
	}
	if f.Needs = j.needs(needs, f.Grant); !f.Needs.Widens() {
		if f.Always.Action == Allow && !j.place.Sandboxed {
			f.Always.Grant = Grant{Read: needs.Read, Write: needs.Write}
		}
		return
	}
	f.Editable = editable(c) || packs.StartsOtherProgram(c) || ready != nil && (ready.RunsProject || !direct)
	switch {
	case f.Verdict == Ask:
		if len(f.Args) != len(c.Args) { // the grant has to go to the runner
			f.Always = exactly(c)
		}
	case ready != nil && ready.ID == packs.PublishID: // a rule for the tool would reach its install scripts
		f.Rule, f.Reason, f.Always = ready.ID, ready.Reason, exactly(c)
	case ready == nil:
		f.Rule, f.Reason = "network", "this host is not among those that are allowed"
		f.Always = Rule{Action: Allow}
	case c.Guessed && len(ready.Commands) > 0 && !editable(c) && !hidesOtherProgram(chain[core:]) && argv.At(c.Args, 1) == chain[core+1].Args[0]:
		// The wrapper may be anything, so it takes one yes of its own. That covers all of the tool's commands.
		f.Rule, f.Reason, f.Always = ready.ID, ready.Reason, Rule{Action: Allow}
		for _, command := range ready.Commands {
			f.Always.Command = append(f.Always.Command, c.Args[0]+" "+command)
		}
	case f.Editable || len(ready.Commands) == 0 && !ready.UsualHosts:
		f.Rule, f.Reason, f.Always = ready.ID, ready.Reason, alike(c)
		if ready.Logins != "" && len(ready.Commands) > 0 {
			f.Rule, f.Reason, f.Always = "grant-command", "it names another program to run, so it does not get the tool's logins", Rule{}
		}
	default:
		f.Rule, f.Reason = ready.ID, ready.Reason
		f.Always = Rule{Action: Allow, Command: ready.Commands}
	}
	if f.Always.Action == Allow {
		f.Always.Grant = f.Needs
	}
}

// givenBy returns what a ready-made grant gives, of the things that exist here.
// Without a command it names every variable.
func (p *Policy) givenBy(ready *packs.ReadyGrant, c *facts.Command) Grant {
	inHome := func(names []string) (paths []string) {
		for _, name := range names {
			if path := filepath.Join(p.place.Home, name); fsys.Exists(path) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	grant := Grant{Read: inHome(ready.Read), Write: inHome(ready.Write), Network: strings.Fields(ready.Hosts), NoSandbox: ready.NoSandbox}
	grant.Env = except(strings.Fields(ready.Env), func(name string) bool { return c != nil && !p.place.HasVariable(name) })
	// Go on macOS trusts no file of roots, so the proxy could not add gh's login there.
	proxied := p.place.NetworkClosed && (runtime.GOOS != "darwin" || !slices.Contains(ready.Commands, "gh"))
	if ready.Logins != "" && p.place.HasLogin != nil && (proxied || len(ready.Read) == 0) {
		grant.Read, grant.Env = nil, nil
		grant.Logins = except(strings.Fields(ready.Logins), func(login string) bool {
			// An install finds out by itself which registry it reaches.
			return c != nil && slices.Contains(sensitive.DownloadLogins, login) || !p.place.HasLogin(login)
		})
	}
	if ready.UsualHosts && p.place.Hosts != nil {
		grant.Network = lists.Union(grant.Network, p.place.Hosts())
	}
	if ready.EnvFiles && c != nil {
		grant.Read = lists.Union(grant.Read, packs.EnvFiles(c))
	}
	return grant
}

// FirstUse returns the one request that opens the user's registries and the
// repository's remotes, and gives gh and git their logins. It leaves out what
// is granted already.
func (p *Policy) FirstUse() []Finding {
	var findings []Finding
	for i := range packs.ReadyGrants {
		ready := &packs.ReadyGrants[i]
		if ready.ID != packs.DevelopmentID {
			continue
		}
		text, wanted, granted := "reach package registries and git remotes", p.givenBy(ready, nil), Grant{}
		if len(ready.Commands) > 0 {
			text, wanted.Network = strings.Join(ready.Commands, ", "), nil
			for _, rule := range p.settings.Rules {
				if rule.Action == Allow && slices.Contains(rule.Command, ready.Commands[0]) {
					granted = granted.With(rule.Grant)
				}
			}
		}
		if needs := p.needs(wanted, granted); needs.Widens() {
			findings = append(findings, Finding{
				Verdict: Allow, Text: text, Rule: ready.ID, Reason: ready.Reason, Key: ready.ID + keySeparator + text,
				Needs: needs, Always: Rule{Action: Allow, Command: ready.Commands, Grant: needs},
			})
		}
	}
	return findings
}

// deadline returns the time that a command needs. A configured rule's comes first.
func (p *Policy) deadline(c *facts.Command, matches []ruleMatch) time.Duration {
	var configured time.Duration
	for _, m := range matches {
		configured = max(configured, m.rule.Grant.Timeout)
	}
	if configured > 0 || !argv.Known(c.Args[0]) {
		return configured
	}
	return max(p.common.Timeout, packs.Deadline(c))
}
