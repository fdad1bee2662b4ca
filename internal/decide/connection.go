package decide

import (
	"path/filepath"
	"slices"

	"gsh/internal/network/hostpattern"
	"gsh/internal/sensitive"
	"gsh/policy"
	"gsh/sandbox"
)

// Connection is a destination that the call's hosts do not cover. Those hosts
// are the decider's standing answer, so the proxy asks about no others.
type Connection struct {
	sandbox.Blocked
	Dir string
	// Unmet holds the call's commands that run without their needs.
	Unmet []policy.Finding
	// Current holds the hosts that a new call would start with. A job may be older than a yes.
	Current []string
}

func (c Connection) judge(d *Decider, call Call) Ruling {
	finding := network.because(c.Reason).deny("connection to " + c.Host)
	switch {
	case d.Preview:
		finding.Reason, finding.Instead = "a preview has no network", "preview only the part that changes files"
		return ruleOn(finding)
	case c.Allow == "": // no pattern would open it
		finding.Instead = c.Instead
		return ruleOn(finding)
	}
	if c.isLocal() {
		finding.Instead = "do not take the server for down; if the task needs none of its data, start one of your own"
	}
	if current := (policy.Grant{Network: c.Current}); c.isCoveredBy(current) {
		return allowing(current)
	}
	ruling := ruleOn(finding)
	if ruling.Remedy = c.request(d); d.LockOn(ruling.Remedy...) != "" {
		return ruling
	}
	call.Approvals.Claim(Unanswered(ruling.Remedy, call.Approvals))
	for _, part := range ruling.Remedy {
		// What else a part gives cannot reach a running sandbox.
		if given, approved := approvalOf(part, call.Approvals); approved && opensOnlyHosts(given) && c.isCoveredBy(given) {
			return allowing(given)
		}
	}
	return ruling
}

// opensOnlyHosts overlooks the logins of registries, which a download can often do without.
func opensOnlyHosts(grant policy.Grant) bool {
	grant.Logins = slices.DeleteFunc(slices.Clone(grant.Logins), func(login string) bool { return slices.Contains(sensitive.DownloadLogins, login) })
	return !grant.Local().Widens()
}

// LoginRequest returns the finding whose approval lets every command download with a registry's login.
func LoginRequest(login sensitive.Login, dir string) policy.Finding {
	needs := policy.Grant{Logins: []string{login}}
	return policy.Finding{
		Verdict: policy.Allow, Text: "download with the login of " + login, Dir: dir, Rule: network.id, Key: network.id + "\x00login " + login,
		Reason: "gsh would add the login to downloads from its registry. Commands can neither read it nor publish with it",
		Needs:  needs, Always: policy.Rule{Action: policy.Allow, Grant: needs},
	}
}

func allowing(grant policy.Grant) Ruling {
	return Ruling{Decision: policy.Decision{Finding: policy.Finding{Verdict: policy.Allow, Grant: grant}}}
}

// request returns the findings whose approval opens the host.
func (c Connection) request(d *Decider) []policy.Finding {
	covers := func(finding policy.Finding) bool { return c.isCoveredBy(finding.Needs) }
	if firstUse := d.Rules.FirstUse(); slices.ContainsFunc(firstUse, covers) {
		return firstUse
	}
	if at := slices.IndexFunc(c.Unmet, covers); at >= 0 {
		return c.Unmet[at : at+1]
	}
	if at := slices.IndexFunc(c.Unmet, func(f policy.Finding) bool { return d.IsSSHWithoutFiles(f, c.Host) }); at >= 0 {
		return d.RequestFor(c.Unmet[at])
	}
	needs := policy.Grant{Network: []string{c.Allow}}
	host, reason := c.Host, network.reason
	if c.isLocal() {
		host, reason = c.Allow, c.Reason // which names the program there
	}
	return []policy.Finding{{
		Verdict: policy.Allow, Text: "connect to " + host, Dir: c.Dir, Rule: network.id, Key: network.id + "\x00" + c.Allow,
		Reason: reason, Needs: needs, Always: policy.Rule{Action: policy.Allow, Grant: needs},
	}}
}

func (c Connection) isLocal() bool {
	target, _ := hostpattern.ParseTarget(c.Host, 443)
	return target.IsLoopback()
}

// isCoveredBy goes by what is missing, which may be the address of an allowed name.
func (c Connection) isCoveredBy(grant policy.Grant) bool {
	target, err := hostpattern.ParseTarget(c.Allow, 443)
	patterns, _ := hostpattern.ParseList(grant.Network) // a bad pattern covers nothing
	return err == nil && patterns.Opens(target)
}

// IsSSHWithoutFiles reports whether a refused connection looks like a command's
// ssh running without ~/.ssh. Opening the host alone would not help: the keys
// are hidden, and the name may be an alias from the hidden configuration.
func (d *Decider) IsSSHWithoutFiles(unmet policy.Finding, hostPort string) bool {
	target, err := hostpattern.ParseTarget(hostPort, 443)
	lacksKeys := slices.Contains(unmet.Needs.Logins, sensitive.SSH) || slices.Contains(unmet.Needs.Read, filepath.Join(d.Place.Home, ".ssh"))
	return err == nil && target.Port != 80 && target.Port != 443 && lacksKeys
}

// RequestFor returns the request that meets a command's needs. For a part of the
// first-use request it is the whole, so that one yes covers registries, remotes and gh.
func (d *Decider) RequestFor(unmet policy.Finding) []policy.Finding {
	firstUse := d.Rules.FirstUse()
	if slices.ContainsFunc(firstUse, func(part policy.Finding) bool { return part.Rule == unmet.Rule }) {
		return firstUse
	}
	return []policy.Finding{unmet}
}
