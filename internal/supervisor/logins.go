//go:build unix

package supervisor

import (
	"fmt"
	"slices"

	"gsh/internal/decide"
	"gsh/internal/network/credential"
	"gsh/internal/network/hostpattern"
	"gsh/internal/sensitive"
	"gsh/policy"
)

// offerLogins follows a call that reached a registry without the login that the
// user has for it. Whichever program it was, the registry may have refused it.
func (g *guard) offerLogins(c *call, status int) {
	c.mu.Lock()
	reached := c.reached
	c.mu.Unlock()
	if len(reached) == 0 {
		return
	}
	in := g.profileInput()
	for _, login := range sensitive.DownloadLogins {
		sources := in.Owner().Get(login).Sources
		at := slices.IndexFunc(reached, func(host string) bool {
			target, err := hostpattern.ParseTarget(host, 443)
			return err == nil && slices.ContainsFunc(sources, func(s credential.Source) bool { return s.IsFor(target) })
		})
		if at < 0 || in.HasLogin(login) || !g.decider.Load().Rules.LacksLogin(login) {
			continue
		}
		finding := decide.LoginRequest(login, c.dir)
		if first := g.here.Session.Once(fmt.Sprint("unmet\x00", finding.Needs)); (first || status != 0) && c.tell("offer") {
			without := ranWithout("the login for "+reached[at], finding.Needs, "carry on if the registry let it in")
			g.sayBlocked(without, g.file(g.request(c, []policy.Finding{finding})))
		}
	}
}
