//go:build unix

package supervisor

import (
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/decide"
	"gsh/internal/network/uplink"
	"gsh/internal/site"
	"gsh/internal/sys/signals"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// endGrace is how long processes get between TERM and KILL.
const endGrace = time.Second

// guard watches one launched process and its descendants.
type guard struct {
	*referee
	profile sandbox.Profile
	// process is nil in a warden, whose processes another has launched.
	process *sandbox.Process
	backend sandbox.Backend
	ssh     agentOffer
	uplink  *uplink.Link
	server  server
	gate    gateServer
	// granted holds the pids of the wardens that run this call's granted programs.
	granted sync.Map
	// confine, if set, amends each profile.
	confine func(sandbox.Profile) (sandbox.Profile, error)

	reach func(args []string) Reach
	// ownersLogin is set for a login shell outside any known agent.
	ownersLogin bool
	// logsPrograms is set when the call's text does not show what it runs.
	logsPrograms bool
}

// fewestProcessors leaves room beside the goroutines that wait in system calls. Each
// keeps its processor until Go's monitor takes it away, which can be 20 ms later.
const fewestProcessors = 4

// newGuard takes a site that is configured.
func newGuard(here *site.Site, stderr int) (*guard, error) {
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), fewestProcessors))
	g, setting := &guard{}, here.Setting()
	setting.Profile = func() *sandbox.Profile { return &g.profile }
	g.uplink = uplink.New(networkListener{g})
	var err error
	g.referee, err = newReferee(here, setting, stderr)
	return g, err
}

// shellRole is what differs between the roles that run a shell.
type shellRole interface {
	// begin is called once the call is admitted, and may add to the word that starts the shell.
	begin(c *call, start *wire.Start)
	// reply answers the requests that only this role's own shell may make.
	reply(request *wire.Request) (reply wire.Reply, handled bool)
	// endsJobs reports whether the shell's other processes end with it.
	endsJobs(signalled bool) bool
}

func (g *guard) runShell(shell Shell, role shellRole) (sandbox.State, error) {
	in := shell.Invocation
	g.logsPrograms = !in.HasCommand && !shell.prompts()
	var token string
	g.wrapper.Command, token = agent.CutYes(g.wrapper.Command)
	text := g.wrapper.Command
	if !in.HasCommand {
		text = quoteWords(slices.Concat([]string{"gsh"}, shell.Argv[1:]))
	}
	c, err := g.newCall(text, g.here.Dir)
	if err != nil {
		return sandbox.State{}, err
	}

	if err := g.takeYes(c, token); err != nil {
		return sandbox.State{}, err
	}

	// The shell starts up while the command is judged, and then waits for the word.
	inherited := g.inheritedDescriptors(shell.Argv)
	g.terminal = claimTerminal(shell.prompts() || g.here.Person)
	descriptors, err := g.shellStreams(shell, inherited)
	if err != nil {
		return sandbox.State{}, err
	}
	conn, launchErr := g.launch(launch{role: wire.Shell, script: in.Command, descriptors: descriptors, adjustEnv: withoutLink})

	line := policy.Line{Source: g.wrapper.Command, Dir: c.dir, Args: in.Args}
	if launchErr == nil {
		line.Env = g.process.Env() // gsh's own has secrets, which a refusal could quote
		if backend := g.process.Backend(); backend == sandbox.Landlock {
			g.amend(func(setting *decide.Setting) { setting.Backend = backend })
		}
	}
	if in.NoExec || g.wrapper.Startup {
		line.Source = ""
	}
	source, admitted, err := g.admit(c, line)
	if launchErr != nil && admitted {
		g.finish(c, wire.StatusNoGuards)
		return sandbox.State{}, launchErr
	}
	if !admitted {
		if launchErr == nil {
			g.abandon()
		}
		return sandbox.State{Code: wire.StatusRefused}, err
	}
	if in.NoExec {
		source = g.wrapper.Command
	}

	g.terminal.handOver(g.process.Pid())
	start := wire.Start{
		Args: shell.Argv, Command: g.wrapper.source(in.Command, source), Inherited: inherited,
		Watched: g.wrapper.watched(g.decider.Load().Rules.WatchedBuiltins()),
	}
	if g.here.Person {
		start.Traits = wire.Person
	}
	role.begin(c, &start)
	if g.agentsCall() && (in.HasCommand || in.Script != "") {
		g.watchStalls(c)
	}
	_ = conn.Send(&start) // a shell that failed to start shows in its exit status
	go Guarded(func() { g.attach(conn, role) })
	return g.conclude(c, g.await(signals.Catch()), role), nil
}

// admit is checkpoint 1. It logs the call's start, and returns the source to
// run, which a hook may have rewritten.
func (g *guard) admit(c *call, source policy.Line) (rewritten string, admitted bool, err error) {
	for _, warning := range g.here.Config.Warnings {
		g.warnOnce(policy.Warning{Key: warning, Text: warning})
	}
	g.reportLostWardens()
	g.warnOfCredentials()
	line, author := decide.Line{Line: source, Number: c.number}, decide.Caller
	if g.wrapper.Routine {
		author = decide.AgentWrapper
	} else {
		line.Hooks = g.runHooks(c, &line.Line)
	}
	line.Text = c.command
	if author == decide.Caller && !g.decider.Load().Preview {
		ledger{g.referee, c}.begin()
	}
	ruling := g.decide(c, line, author)
	c.mu.Lock()
	c.foreseen = ruling.Foreseen
	c.mu.Unlock()
	admitted = g.settle(c, ruling, beforeRunning).allowed
	start := g.record(c, audit.Start)
	start.Verdict, start.Original = policy.Allow.String(), c.original
	if !admitted {
		start.Request = c.request
		start.Verdict, start.Rule, start.Reason, start.Part = c.refusal.Verdict.String(), c.refusal.Rule, c.refusal.Reason, c.refusal.Text
	}
	if err := g.append(start); err != nil && admitted {
		return "", false, err
	}
	if !admitted {
		g.finish(c, wire.StatusRefused)
	}
	return line.Source, admitted, nil
}

// abandon ends a shell that was never told to start.
func (g *guard) abandon() {
	_ = g.process.Signal(unix.SIGKILL) // it may have failed by itself
	_, _ = g.process.Wait()
	g.process.Release()
	g.ssh.withdraw()
	wire.Unlink(g.server.name)
}

// conclude settles a call whose shell has ended.
func (g *guard) conclude(c *call, state sandbox.State, role shellRole) sandbox.State {
	c.shellEnded.Store(true)
	defer g.exitIfStuck(c)()
	if g.output != nil {
		g.toCaller(g.output.CatchUp) // still timed, as the command's own writes would be
	}
	timedOut := c.stopClock()
	if role.endsJobs(state.Signal != 0 && !timedOut) {
		g.process.End(endGrace)
	}
	g.terminal.takeBack()
	if timedOut {
		state = sandbox.State{Code: wire.StatusTimedOut}
	} else {
		g.explainLostSandbox(c, state)
	}
	<-g.server.attached
	pipes := g.detachOutput()
	g.noteSought(c, statusOf(state))
	lingering := g.process.Release()
	g.ssh.withdraw()
	g.server.stop()
	g.gate.stop()
	if last := g.call.Load(); last != c {
		g.finish(last, statusOf(state))
	}
	if status := g.finish(c, statusOf(state)); state.Signal == 0 {
		state.Code = status
	}
	if lingering || len(pipes) > 0 {
		g.leaveWarden(pipes)
	} else {
		wire.Unlink(g.server.name)
	}
	return state
}

// finish gives a call's closing notes and logs its end, and returns its status. It acts only once.
func (g *guard) finish(c *call, status int) int {
	if c.finished.Swap(true) {
		return status
	}
	status = g.settleHeld(c, g.settleOutput(c, status))
	c.succeeded.Store(status == 0)
	c.returnPnpmStores()
	g.flush()
	end := g.record(c, audit.End)
	end.Verdict = policy.Allow.String()
	if c.stopClock() {
		status, end.Rule = wire.StatusTimedOut, decide.TimeoutRule
		g.say(timeoutNote(c).String())
	}
	if note := c.endedPrompt.Load(); note != nil {
		g.say(note.String())
	}
	g.explainInterruption(c, status)
	g.offerGrants(c, status)
	g.offerLogins(c, status)
	g.explainUDP(c, status)
	g.explainMissed(c, status)
	c.mu.Lock()
	end.Request = c.request
	if c.refusal != nil {
		end.Verdict, end.Rule = c.refusal.Verdict.String(), c.refusal.Rule
	}
	c.mu.Unlock()
	end.Status, end.Duration = &status, time.Since(c.started)
	g.note(end)
	g.result.end(end)
	return status
}

// flush records what the gate, the keeper and the session still hold.
func (g *guard) flush() {
	g.gate.flush()
	g.uplink.Flush()
	g.here.Session.Flush()
}

func statusOf(state sandbox.State) int {
	if state.Signal != 0 {
		return 128 + int(state.Signal)
	}
	return state.Code
}
