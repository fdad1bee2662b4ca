//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/approval"
	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/signals"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// endGrace is how long processes get between TERM and KILL.
const endGrace = time.Second

// supervisor guards one launched process and its descendants.
type supervisor struct {
	here      *site.Site
	caller    agent.Caller
	policy    atomic.Pointer[policy.Policy]
	log       *audit.Log
	approvals *approval.Store
	reach     func(args []string) Reach

	// stderr is where the agent reads steering text, or noStderr in a warden.
	stderr int
	// terminal is nil unless the launched process has been given the terminal.
	terminal *terminal
	// interactive is set when each line is a call of its own.
	interactive bool
	lines       lines
	// logsPrograms is set when the call's text does not show what it runs.
	logsPrograms bool

	wrapper wrapper
	profile sandbox.Profile
	process *sandbox.Process
	server  server
	gate    gateKeeper
	// preview is nil unless the call runs on throwaway layers.
	preview *rehearsal

	call atomic.Pointer[call]
	// asking lets one question at a time reach the person.
	asking sync.Mutex
}

const noStderr = -1

// Run supervises a shell, and returns its exit status unless it dies by the
// signal that ended the shell. An error means that nothing ran, and is a
// *LogError when the state folder was the cause.
func Run(shell Shell) (int, error) {
	arrival := takeArrival()
	status, err := run(shell, arrival)
	if err != nil {
		arrival.turnBack(err)
	}
	return status, err
}

func run(shell Shell, arrival move) (int, error) {
	here, err := arrival.site()
	if err != nil {
		return 0, err
	}
	wrapped := unwrap(shell, here)
	s, err := newSupervisor(here, 2)
	if err != nil {
		return 0, insideAgentSandbox(err, here.Env)
	}
	s.meetAgent(wrapped)
	s.reach = shell.Reach
	s.recognisePerson(shell)
	s.lines.open(here, arrival)
	state, err := s.runShell(shell)
	if leaving := s.lines.departure.Load(); leaving != nil && state.Signal == 0 {
		return 0, leaving.depart()
	}
	if state.Signal != 0 {
		return signals.Die(state.Signal), nil
	}
	return state.Code, insideAgentSandbox(err, here.Env)
}

func newSupervisor(here *site.Site, stderr int) (*supervisor, error) {
	if err := here.Configure(); err != nil {
		return nil, err
	}
	s := &supervisor{here: here, caller: agent.Detect(here.Env), approvals: approval.Open(here.User), stderr: stderr}
	s.policy.Store(here.Policy())
	return s, s.openLog()
}

func (s *supervisor) runShell(shell Shell) (sandbox.State, error) {
	in := shell.Invocation
	s.interactive = shell.prompts()
	s.logsPrograms = !in.HasCommand && !s.interactive
	c, err := s.newCall(s.describe(shell), s.here.Dir)
	if err != nil {
		return sandbox.State{}, err
	}

	// The shell starts up while the command is judged, and then waits for the word.
	inherited := s.inheritedDescriptors(shell.Argv)
	s.terminal = claimTerminal(s.interactive || s.here.Person)
	conn, launchErr := s.launch(launch{role: wire.Shell, script: in.Command, descriptors: standardAnd(inherited), adjustEnv: withoutLink})

	line := policy.Line{Source: s.wrapper.Command, Dir: c.dir, Args: in.Args}
	if launchErr == nil {
		line.Env = s.process.Env() // gsh's own has secrets, which a refusal could quote
	}
	if in.NoExec || s.wrapper.Startup {
		line.Source = ""
	}
	source, admitted, err := s.admit(c, line)
	if launchErr != nil && admitted {
		s.finish(c, wire.StatusNoGuards)
		return sandbox.State{}, launchErr
	}
	if !admitted {
		if launchErr == nil {
			s.abandon()
		}
		return sandbox.State{Code: wire.StatusRefused}, err
	}
	if in.NoExec {
		source = s.wrapper.Command
	}
	source = s.wrapper.source(in.Command, source)

	s.terminal.handOver(s.process.Pid())
	if !s.interactive && !s.here.Person {
		c.startClock(s.here.Config, func() { s.process.End(endGrace) })
	}
	// A shell that failed to start shows in its exit status.
	start := wire.Start{
		Args: shell.Argv, Command: source, Watched: s.wrapper.watched(s.policy.Load().WatchedBuiltins()), Inherited: inherited, Resume: s.lines.arrival.state,
	}
	if s.here.Person {
		start.Traits = wire.Person
	}
	_ = conn.Send(&start)
	go Guarded(func() { s.attach(conn) })
	return s.conclude(c, s.await(signals.Catch()))
}

// abandon ends a shell that was never told to start.
func (s *supervisor) abandon() {
	_ = s.process.Signal(unix.SIGKILL) // it may have failed by itself
	_, _ = s.process.Wait()
	s.process.Release()
	wire.Unlink(s.server.name)
}

// conclude settles a call whose shell has ended.
func (s *supervisor) conclude(c *call, state sandbox.State) (sandbox.State, error) {
	timedOut := c.stopClock()
	if state.Signal != 0 && !timedOut && !s.interactive || s.preview != nil {
		// Whatever the shell was waiting for would be left with no deadline.
		s.process.End(endGrace)
	}
	s.terminal.takeBack()
	if timedOut {
		state = sandbox.State{Code: wire.StatusTimedOut}
	}
	s.server.awaitAttach()
	lingering := s.process.Release()
	s.server.stop()
	s.gate.stop()
	if last := s.call.Load(); last != c {
		s.finish(last, statusOf(state))
	}
	s.finish(c, statusOf(state))
	if lingering {
		s.leaveWarden()
	} else {
		wire.Unlink(s.server.name)
	}
	return state, nil
}

func statusOf(state sandbox.State) int {
	if state.Signal != 0 {
		return 128 + int(state.Signal)
	}
	return state.Code
}

// describe returns the text that stands for a call in the log.
func (s *supervisor) describe(shell Shell) string {
	if shell.Invocation.HasCommand {
		return s.wrapper.Command
	}
	return quoteWords(slices.Concat([]string{"gsh"}, shell.Argv[1:]))
}

// say shows text to whoever made the call. A warden has nobody to show it to,
// and returns it for the asking process to print.
func (s *supervisor) say(text string) (unsaid string) {
	if s.wrapper.Startup {
		return "" // the agent would take it for a part of its snapshot
	}
	if s.stderr == noStderr {
		return text
	}
	for rest := []byte(text); len(rest) > 0; {
		// os.Stderr would turn a closed pipe into a fatal SIGPIPE.
		n, err := unix.Write(s.stderr, rest)
		if err != nil && !errors.Is(err, unix.EINTR) {
			break
		}
		rest = rest[max(n, 0):]
	}
	return ""
}

func (s *supervisor) warn(format string, args ...any) (unsaid string) {
	return s.say("gsh: warning: " + safetext.Line(fmt.Sprintf(format, args...)) + "\n")
}
