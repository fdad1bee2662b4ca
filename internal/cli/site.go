package cli

import (
	"gsh/internal/decide"
	"gsh/internal/profile"
	"gsh/internal/site"
	"gsh/internal/wire"
	"gsh/policy"
)

// loadSite is site.Here with the configuration read. A subcommand that must work
// with a broken configuration calls site.Here itself.
func loadSite() (*site.Site, error) {
	here, err := site.Here()
	if err == nil {
		err = here.Configure()
	}
	if err != nil {
		return nil, statusError{err, wire.StatusNoGuards}
	}
	return here, nil
}

// lineAt is source as a call would see it. An agent can run the subcommands
// that judge one, so it must not expand a hidden variable.
func lineAt(here *site.Site, source, dir string) policy.Line {
	return policy.Line{Source: source, Dir: dir, Env: profile.Visible(here.Config.Sandbox, here.Env)}
}

// decideOn is checkpoint 1, with no hooks and no approvals.
func decideOn(here *site.Site, source, dir string) decide.Ruling {
	return here.Decider().Decide(decide.Line{Line: lineAt(here, source, dir)}, decide.Call{})
}
