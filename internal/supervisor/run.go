//go:build unix

package supervisor

import (
	"gsh/internal/agent"
	"gsh/internal/supervisor/stall"
	"gsh/internal/sys/signals"
	"gsh/internal/wire"
	"gsh/sandbox"
)

// Run supervises a shell, and returns its exit status unless it dies by the
// signal that ended the shell. An error means that nothing ran, and is a
// *LogError when the state folder was the cause.
func Run(shell Shell) (int, error) {
	result, err := openResult(shell)
	if err != nil {
		return 0, err
	}
	arrival := takeArrival()
	state, err := run(shell, arrival, result)
	if err != nil {
		arrival.turnBack(err)
		result.note(Failure(err))
		state = sandbox.State{Code: wire.StatusNoGuards}
	}
	if result.write(statusOf(state)); state.Signal != 0 {
		return signals.Die(state.Signal), nil
	}
	return state.Code, err
}

func run(shell Shell, arrival move, result *result) (state sandbox.State, err error) {
	here, err := arrival.site()
	if err != nil {
		return state, err
	}
	defer func() { err = insideAgentSandbox(err, here.Env) }()
	wrapped, caller := unwrap(shell, here), agent.Calling(here.Env)
	takeAgentsUmask(here.Env)
	if err := here.Configure(); err != nil {
		return state, err
	}
	// A terminal alone proves nothing, since some agents type into one.
	login := shell.Invocation.Login && caller == "" && shell.prompts()
	here.Person = (shell.plain() && caller == "" || login && here.Config.HumanLogin || shell.Human) && onTerminal()
	g, err := newGuard(here, 2)
	if err != nil {
		return state, err
	}
	g.reach, g.ownersLogin, g.result = shell.Reach, login, result
	result.follow(here.User.StateOf(here.Workspace))
	timesItself := g.meetAgent(wrapped)
	if shell.prompts() {
		return newInteractive(g, arrival).run(shell)
	}
	return g.runShell(shell, oneCall{g, timesItself, g.underLaunch() && !shell.Invocation.HasCommand && shell.Invocation.Script == ""})
}

// oneCall is the role of a supervisor whose shell runs one command or script.
type oneCall struct {
	*guard
	// agentTimesIt is set when the agent ends its own calls, as `gsh setup` has arranged.
	agentTimesIt bool
	// keptOpen is set for a launched agent's shell that reads command after command from a pipe.
	keptOpen bool
}

func (o oneCall) begin(c *call, _ *wire.Start) {
	limit := timeLimitOf(&o.here.Config)
	if o.agentTimesIt && !o.here.Config.TimeoutSet {
		limit.allowed = limit.ceiling
	}
	if !o.here.Person && !o.keptOpen {
		c.startClock(limit, func() {
			c.stalledAtEnd = stall.Find(o.everyProcess)
			o.process.End(endGrace)
		})
	}
}

func (oneCall) reply(*wire.Request) (wire.Reply, bool) { return wire.Reply{}, false }

// endsJobs holds after a signal, which would leave whatever the shell was
// waiting for with no deadline.
func (oneCall) endsJobs(signalled bool) bool { return signalled }
