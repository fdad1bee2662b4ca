//go:build unix

package supervisor

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/agent"
	"gsh/internal/decide"
	"gsh/internal/sys/environ"
	"gsh/policy"
)

// A launcher tells the calls that it starts how the agent started their shell.
const (
	launchPrefix = agent.LaunchVariable + "_"
	// setPrefix comes before each variable that the agent has set, and
	// unsetVariable lists those that it has removed, with = between them.
	setPrefix     = launchPrefix + "SET_"
	unsetVariable = launchPrefix + "UNSET"
	umaskVariable = launchPrefix + "UMASK"
	// gatedVariable is set when the launcher's gate saves what the agent's tools change.
	gatedVariable = launchPrefix + "GATED"
)

func (r *reporter) underLaunch() bool { return agent.Launched(r.here.Env) != "" }

// takeAgentsUmask does nothing outside a launch.
func takeAgentsUmask(env environ.List) {
	if mask, err := strconv.Atoi(env.Get(umaskVariable)); err == nil {
		unix.Umask(mask)
	}
}

// withAgentsChanges gives a shell's environment what a launched agent has changed in its own.
func (g *guard) withAgentsChanges(env environ.List, role launch) environ.List {
	if !g.underLaunch() {
		return env
	}
	unset := strings.Split(g.here.Env.Get(unsetVariable), "=")
	env = env.Without(func(name string) bool { return strings.HasPrefix(name, launchPrefix) || slices.Contains(unset, name) })
	if role.grant.Widens() {
		return env // a granted program gets only the harmless ones, from its script
	}
	for _, entry := range g.here.Env {
		if setting, isChange := strings.CutPrefix(entry, setPrefix); isChange {
			if name, value, _ := strings.Cut(setting, "="); !slices.Contains(unset, name) {
				env = env.With(name, value)
			}
		}
	}
	return env
}

// refuseWhatNoYesOpens turns down a file tool that lacks a path, since a launched agent's sandbox cannot be widened.
func (h agentHook) refuseWhatNoYesOpens(ruling *decide.Ruling) {
	at := slices.IndexFunc(ruling.Questions, func(question policy.Finding) bool { return question.Needs.Widens() })
	if h.underLaunch() && ruling.Verdict == policy.Ask && at >= 0 {
		ruling.Finding = ruling.Questions[at]
		ruling.Verdict, ruling.Instead = policy.Deny, "if the task needs it, use a shell command, which the user can approve"
	}
}
