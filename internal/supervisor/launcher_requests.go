//go:build unix

package supervisor

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/approval"
	"gsh/internal/decide"
	"gsh/internal/network/hostpattern"
	"gsh/internal/profile"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// What a launched program lacks is asked for on its own behalf. A yes is a rule
// for the command `gsh launch NAME`, so its commands get none of it.

// launchWords returns that command, given the words that name the program.
func launchWords(name agent.Name, program []string) string {
	if name != agent.Other {
		return "gsh launch " + string(name)
	}
	words := "gsh launch " + filepath.Base(program[0])
	if last := program[len(program)-1]; len(program) > 1 && program[len(program)-2] != "-c" {
		words += " " + last
	}
	// A rule's command is plain words.
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`'"\*?[]$;|&<>()`+"`", r) {
			return '_'
		}
		return r
	}, strings.Join(strings.Fields(words), " "))
}

// grant returns all that the program gets besides its folders.
func (l *launcher) grant() policy.Grant {
	configured := l.agent.Configured(l.here.Env, l.here.Workspace.Root)
	l.keys = configured.Keys
	grant := policy.Grant{Network: slices.Clone(l.agent.Hosts), Env: slices.Concat(l.agent.Variables, configured.Variables)}
	for _, host := range configured.Hosts {
		if _, err := hostpattern.Parse(host); err != nil {
			l.warn("the agent's settings name the host %s, which cannot be opened: %v", host, err)
		} else if lock := l.here.Config.LockAgainst(policy.Grant{Network: []string{host}}); lock != "" {
			l.warn("the agent's settings name the host %s, which is not opened for it: the administrator has locked %s", host, lock)
		} else {
			grant.Network = append(grant.Network, host)
		}
	}
	return grant.With(l.approved(l.here.Config.Policy.Rules))
}

// approved returns what the rules, and the yeses that name no scope, give to the program.
func (l *launcher) approved(rules []policy.Rule) (grant policy.Grant) {
	for _, rule := range slices.Concat(rules, l.approvals.SessionRules(l.here.Workspace.Root, l.words)) {
		if rule.Action == policy.Allow && slices.Contains(rule.Command, l.words) && l.here.Config.LockAgainst(rule.Grant) == "" {
			grant = grant.With(rule.Grant)
		}
	}
	grant.NoSandbox = false
	grant.Dirs = slices.DeleteFunc(slices.Clone(grant.Dirs), func(dir string) bool { return !fsys.IsRealDir(dir) })
	return grant
}

// currentHosts adds those that have been approved while the program runs.
func (g *guard) currentHosts() []string {
	hosts := g.here.CurrentHosts()
	if now := *g.here; g.launcher != nil && now.Configure() == nil {
		hosts = append(hosts, g.launcher.approved(now.Config.Policy.Rules).Network...)
	}
	return hosts
}

// onlyHost takes the place of the first-use request, whose registries and logins are for commands.
func (l *launcher) onlyHost(connection decide.Connection, ruling decide.Ruling) []policy.Finding {
	return []policy.Finding{{
		Verdict: policy.Allow, Text: l.words, Key: connection.Allow, Rule: ruling.Rule, Reason: ruling.Reason,
		Needs: policy.Grant{Network: []string{connection.Allow}},
	}}
}

// fileForProgram files a request for the program's profile, and returns the line that says how to go ahead.
func (l *launcher) fileForProgram(request approval.Request) string {
	var needs policy.Grant
	for _, finding := range request.Findings {
		needs = needs.With(finding.Needs)
	}
	if !needs.Widens() {
		return ""
	}
	if slices.ContainsFunc(needs.Write, func(path string) bool { return fsys.Within(l.here.User.Home, path) }) {
		return "No request is filed, since a yes would open the whole home directory to the program."
	}
	what := approval.DescribeGrant(needs)
	// Each launch is a new session, so a yes for "the session" is kept under the program's name.
	request.Command, request.Session, request.For = l.words, l.words, nil
	request.Findings = []policy.Finding{{
		Verdict: policy.Allow, Text: l.words, Dir: request.Dir, Rule: request.Findings[0].Rule, Reason: request.Findings[0].Reason,
		Key: l.words + "\x00" + what, Needs: needs, Always: policy.Rule{Command: []string{l.words}, Action: policy.Allow, Grant: needs},
	}}
	id, err := l.approvals.File(request)
	if err != nil {
		return "No request could be filed: " + err.Error()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if line := "gsh approve " + id + "  # " + what; !slices.Contains(l.lacked, line) {
		l.lacked = append(l.lacked, line)
	}
	if needs.Local().Widens() {
		return "To allow it, run `gsh approve " + id + "`, then launch the program again."
	}
	return "To allow it, run `gsh approve " + id + "`."
}

// offerVariables follows the failure of an unknown program. Nothing shows which
// variable it missed, so each likely one gets a request of its own.
func (l *launcher) offerVariables(c *call) {
	const most = 3
	if l.agent.Name != agent.Other {
		return
	}
	given, visible := valuesOf(l.process.Env()), valuesOf(profile.Visible(l.here.Config.Sandbox, l.here.Env))
	var hidden, likely []string
	for _, entry := range l.here.Env {
		name, _, _ := strings.Cut(entry, "=")
		_, isGiven := given[name]
		if _, isVisible := visible[name]; isGiven || isVisible || profile.LeadsToSocket(name) {
			continue
		}
		maker, _, _ := strings.Cut(strings.ToLower(name), "_")
		if hidden = append(hidden, name); slices.Contains(agent.ProviderKeys, name) || len(maker) > 2 && strings.Contains(strings.TrimPrefix(l.words, "gsh launch"), maker) {
			likely = append(likely, name)
		}
	}
	if len(likely) == 0 && len(hidden) <= most {
		likely = hidden
	}
	for _, name := range likely[:min(len(likely), most)] {
		l.file(l.request(c, []policy.Finding{{
			Verdict: policy.Allow, Text: l.words, Reason: "it failed, and this variable is hidden from it", Needs: policy.Grant{Env: []string{name}},
		}}))
	}
}
