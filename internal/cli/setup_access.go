package cli

import (
	"fmt"
	"slices"

	"gsh/internal/approval"
	"gsh/policy"
)

// offer is one half of the first-use request, which setup puts as a question of its own.
type offer struct {
	closed, flag, about string
	accepted            bool
	findings            []policy.Finding
}

// offerNetwork puts now the request that nearly every session would file.
func (r *setupRun) offerNetwork() error {
	if box := r.here.Config.Sandbox; !box.Enabled || !box.NetworkIsolation {
		return nil
	}
	all := r.here.Decider().Rules.FirstUse()
	isForTool := func(finding policy.Finding) bool { return len(finding.Always.Command) > 0 }
	for _, o := range []offer{
		{
			"The network is closed", "--allow-registries", "let every command reach your package registries and git remotes",
			r.allowNetwork || r.allowRegistries, slices.DeleteFunc(slices.Clone(all), isForTool),
		},
		{
			"No key is used", "--allow-keys", "let git and gh use your keys and logins",
			r.allowNetwork || r.allowKeys, slices.DeleteFunc(slices.Clone(all), func(f policy.Finding) bool { return !isForTool(f) }),
		},
	} {
		if err := r.makeOffer(o); err != nil {
			return err
		}
	}
	return nil
}

func (r *setupRun) makeOffer(o offer) error {
	switch key := r.here.Decider().LockOn(o.findings...); {
	case key != "" && o.accepted:
		return fmt.Errorf("cannot %s: the administrator's configuration locks %s", o.about, key)
	case key != "" || len(o.findings) == 0:
		return nil
	case !o.accepted && (r.answers == nil || r.dryRun):
		r.line("%s until you approve it. %s would %s now.", o.closed, o.flag, o.about)
		return nil
	}
	r.line("This would %s, in every project:", o.about)
	for _, finding := range o.findings {
		indent := "  "
		for _, row := range approval.Wrap(finding.Text+": "+approval.DescribeGrant(finding.Needs), 76) {
			r.line("%s%s", indent, row)
			indent = "    "
		}
	}
	if r.dryRun || !o.accepted && !r.agrees("Allow this now? Otherwise gsh asks at its first use.") {
		return nil
	}
	request := r.here.Request("gsh setup")
	request.Findings = o.findings
	entry, err := approval.Open(r.here.User).Allow(request, approval.Always, approval.Person("gsh setup"))
	if err == nil {
		r.line("Allowed, in %s. `gsh grants --revoke %s` takes it back.", r.here.Config.UserFile, entry.ID)
	}
	return err
}
