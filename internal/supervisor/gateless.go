//go:build unix

package supervisor

import (
	"gsh/internal/decide"
	"gsh/internal/git"
	"gsh/internal/steering"
	"gsh/internal/wire"
)

// configToLend returns git's config file if a command must have it writable.
//
// Without a gate nothing can write the file on git's behalf. So the git commands
// that record settings run as granted programs, and what they wrote is checked afterwards.
func (g *guard) configToLend(request *wire.Request) string {
	if g.gate.listener != 0 || request.Path == "" {
		return ""
	}
	return g.decider.Load().ConfigFor(request.Path, request.Args)
}

// lendConfig returns a function that takes back what may not stay, and reports whether there was any.
func (g *guard) lendConfig(file string) (takeBack func() bool, err error) {
	loan, err := git.LendConfig(file)
	return func() bool {
		refusal := loan.Settle()
		if refusal != nil {
			g.sayBlocked(decide.ConfigTakenBack(file, refusal), steering.NoOtherRoute)
		}
		return refusal != nil
	}, err
}

// isCallsOwn recognises the variables that tie a process to its call.
func isCallsOwn(name string) bool { return name == wire.AddressVariable || name == "GSH_MARK" }
