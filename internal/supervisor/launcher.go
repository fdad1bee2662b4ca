//go:build unix

package supervisor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/agent/setup"
	"gsh/internal/decide"
	"gsh/internal/profile"
	"gsh/internal/site"
	"gsh/internal/site/session"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/signals"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// Launch is a request to run a whole agent.
type Launch struct {
	// Path is the program's, and Argv the command line as the user gave it.
	Path  string
	Argv  []string
	Reach func(args []string) Reach
}

// Landing is how a launched program ended.
type Landing struct {
	sandbox.State
	// Site is that of its session.
	Site *site.Site
	// Acted is set if the session's log holds more than the start and the end.
	Acted bool
	// Lacked has a line for each request that would give the program more next time.
	Lacked []string
	// Warnings are those that were kept off its screen.
	Warnings []string
}

// launcher is the role of `gsh launch`: it guards an agent, and starts a call for each of its shells.
type launcher struct {
	*guard
	agent profile.Launched
	// words name the program in the rules that add to its profile.
	words  string
	wiring setup.Run
	// keys are the variables that its settings name for its keys.
	keys []string
	// calls counts the running ones.
	calls sync.WaitGroup
	acted atomic.Bool

	// editing orders the turns of edits. edit is the id of the present one.
	editing sync.Mutex
	edit    atomic.Pointer[string]

	mu               sync.Mutex
	lacked, warnings []string
}

// RunAgent runs a program in a sandbox of its own until it ends. An error means that it did not start.
func RunAgent(request Launch) (Landing, error) {
	l, err := newLauncher(request)
	if err != nil {
		return Landing{}, err
	}
	c, err := l.newCall(quoteWords(slices.Concat([]string{"gsh", "launch"}, request.Argv)), l.here.Dir)
	if err != nil {
		return Landing{}, err
	}
	c.startBy = time.Time{}
	c.noteStarted(policy.Finding{Verdict: policy.Allow, Text: l.words, Key: l.words, Dir: c.dir, Args: request.Argv})
	conn, err := l.start(c, request)
	if err != nil {
		return Landing{}, err
	}
	_, count := agent.Recognise(request.Argv)
	incoming := signals.Catch()
	if isTerminal(2) {
		l.stderr = noStderr
	}
	l.terminal.handOver(l.process.Pid())
	_ = conn.Send(&wire.Start{Command: request.Path, Args: slices.Concat(request.Argv[:count], l.wiring.Args)}) // its status shows a failure
	go Guarded(func() { l.answer(conn, nil) })
	state := l.await(incoming)
	l.land(c, state)
	l.mu.Lock()
	defer l.mu.Unlock()
	return Landing{State: state, Site: l.here, Acted: l.acted.Load(), Lacked: l.lacked, Warnings: l.warnings}, nil
}

func newLauncher(request Launch) (*launcher, error) {
	here, err := site.Here()
	if err != nil {
		return nil, err
	}
	name, count := agent.Recognise(request.Argv)
	if here.Env.Get(session.Variable) == "" {
		id := string(name) + "-" + newCallID()
		if here, err = site.At(here.Dir, here.Env.With(session.Variable, id), session.ID{Text: id, Declared: true}); err != nil {
			return nil, err
		}
	}
	if here.Workspace.TooWide {
		return nil, fmt.Errorf("%s holds far more than a project, and the agent could write none of it\n  fix: cd to the project's folder, or make one, and launch it there", here.Dir)
	}
	l := &launcher{words: launchWords(name, request.Argv[:count])}
	l.agent = profile.Launched{Profile: agent.ProfileOf(name, here.User.Home, here.Env), Title: l.words, Program: fsys.RealPath(request.Path)}
	if l.wiring, err = setup.ForOneRun(name, request.Argv[count:], here.User, here.Env); err != nil {
		return nil, fmt.Errorf("cannot prepare %s: %w", request.Argv[0], err)
	}
	if l.agent.Wiring = l.wiring.Folder; l.wiring.ReadOnly {
		here.Env = here.Env.With("GSH_MODE", string(policy.ReadOnly))
	}
	if err := here.Configure(); err != nil {
		return nil, err
	}
	if !here.Config.Sandbox.Enabled {
		return nil, errors.New("the sandbox is switched off, so nothing would confine the agent\n  fix: take `enabled = false` out of [sandbox], or use `gsh setup` for the rules alone")
	}
	if l.guard, err = newGuard(here, 2); err != nil {
		return nil, err
	}
	l.launcher, l.caller, l.reach = l, name, request.Reach
	first := newCallID()
	l.edit.Store(&first)
	return l, nil
}

// start launches the process that will become the program, and serves its gate.
func (l *launcher) start(c *call, request Launch) (*wire.Conn, error) {
	grant := l.grant()
	l.amend(func(setting *decide.Setting) { setting.Grant, setting.AgentSettings = grant, l.agent.Settings })
	l.terminal = claimTerminal(false)
	conn, err := l.launch(launch{
		role: wire.Agent, grant: grant, descriptors: standardAnd(l.inheritedDescriptors(request.Argv)),
		adjustEnv: func(env environ.List) environ.List { return withAll(env, l.wiring.Env) },
	})
	if err != nil {
		return nil, err
	}
	_, admitted, err := l.admit(c, policy.Line{Dir: c.dir})
	if err == nil && !admitted {
		err = errors.New("the launch was refused")
	}
	if err == nil && !l.takeListeners(conn) {
		err = errors.New("the agent's sandbox failed as it started")
		l.finish(c, wire.StatusNoGuards)
	}
	if err != nil {
		l.abandon()
		return nil, err
	}
	if gaps := l.gaps(); len(gaps) > 0 {
		l.say("gsh: not covered here:\n  - " + strings.Join(gaps, "\n  - ") + "\n  `gsh sandbox` lists the other limits.\n")
	}
	return conn, nil
}

func withAll(env, settings environ.List) environ.List {
	for _, entry := range settings {
		name, value, _ := strings.Cut(entry, "=")
		env = env.With(name, value)
	}
	return env
}

// gaps says which of launch's promises this machine or configuration does not keep.
func (l *launcher) gaps() (gaps []string) {
	if l.backend != sandbox.Namespaces {
		gaps = append(gaps, fmt.Sprintf(
			"the %s backend cannot put gsh in place of /bin/bash or /bin/sh, so a command started by such a path has the agent's login and hosts", l.backend))
	}
	if l.backend == sandbox.Landlock && l.gate.listener != 0 {
		gaps = append(gaps, "only the gate protects the agent's settings and the project's hooks, which stops accidents and not intent")
	} else if l.backend == sandbox.Landlock {
		gaps = append(gaps, "nothing protects the agent's settings or the project's hooks")
	}
	if l.gate.listener == 0 {
		gaps = append(gaps, "there is no gate, so what the agent and its MCP servers run and change by themselves is confined, but not judged, logged or saved for undo")
	}
	if l.profile.Network.Open {
		gaps = append(gaps, "network_isolation is off, so the agent reaches any host, and its commands reach its servers")
	}
	if l.profile.Access("/") == sandbox.Writable {
		gaps = append(gaps, `filesystem_mode is "off", so the agent can write outside the workspace`)
	}
	if l.profile.SharePids {
		gaps = append(gaps, "namespace_restrictions is off, so the agent and its commands see each other's processes")
	}
	return gaps
}

// land ends what the program has left running in its sandbox. The jobs of its calls live on.
func (l *launcher) land(c *call, state sandbox.State) {
	l.process.End(endGrace)
	l.terminal.takeBack()
	l.server.stop()
	l.calls.Wait()
	l.noteSought(c, statusOf(state))
	l.process.Release()
	l.gate.stop()
	if state.Code != 0 {
		l.offerVariables(c)
	}
	l.finish(c, statusOf(state))
	wire.Unlink(l.server.name)
}

// nextEdit gives what the agent changes from now on an entry of its own in the
// undo history, so that its edits and its calls are undone in their order.
func (l *launcher) nextEdit() {
	l.editing.Lock()
	defer l.editing.Unlock()
	id := newCallID()
	l.gate.monitor.NextCall(id, l.editText())
	l.edit.Store(&id)
	l.here.Session.Flush()
}

func (l *launcher) editText() string {
	return strings.TrimPrefix(l.words, "gsh launch ") + "'s own tools"
}

// asEdit files the records of changes in the workspace under the present edit.
func (l *launcher) asEdit(records []audit.Record) []audit.Record {
	if !slices.ContainsFunc(records, func(r audit.Record) bool { return r.Event == audit.File && l.here.Workspace.Contains(r.Path) }) {
		return records
	}
	edit := l.record(l.call.Load(), audit.Tool)
	edit.Time, edit.Call, edit.Command = records[0].Time, *l.edit.Load(), l.editText()
	for i := range records {
		records[i].Call = edit.Call
	}
	l.acted.Store(true)
	return slices.Insert(records, 0, edit)
}

// withhold keeps a note off the agent's screen. A warning waits for the end. A
// refusal is in the log, and goes back to a script that asked, for its own stderr.
func (l *launcher) withhold(text string) (unsaid string) {
	const most = 5
	if l.acted.Store(true); !strings.HasPrefix(text, "gsh: warning: ") {
		return text
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.warnings) < most {
		l.warnings = append(l.warnings, text)
	}
	return ""
}
