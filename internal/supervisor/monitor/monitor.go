//go:build unix

package monitor

import (
	"fmt"
	"sync"
	"time"

	"gsh/audit"
	"gsh/internal/config"
	"gsh/internal/decide"
	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/undo"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

// Host is the supervisor, as a Monitor needs it.
type Host interface {
	// Screen reports whether a program may start, whoever starts it. Other
	// processes wait meanwhile.
	Screen(policy.Process) bool
	// Judge decides on a program that did not pass Screen, given the arguments
	// of its ancestors, outermost first. It may wait for a person.
	Judge(program policy.Process, ancestors [][]string) bool
	// Decide rules on a change to files, and asks nobody.
	Decide(decide.Action) decide.Ruling
	// Permit puts a ruling's questions to the person. It may wait for them.
	Permit(decide.Ruling) bool
	// Moving is told when something that the call did not make gets another name.
	Moving(from, to string)
	// Changing is told when a workspace file is first about to change.
	Changing(Change)
	// Explain shows the agent a note on what was blocked.
	Explain(Block)
	// Warn shows a warning, unless the session has had one with the same key.
	Warn(key, text string)
	// Log gets records that hold only their own details, not the call's.
	Log(...audit.Record)
}

// Change is a call's first change to a file.
type Change struct {
	Process gate.Process
	// Writer returns the path of what the process runs. It is nil without a gate.
	Writer func() string
	Path   string
	// Created is set for a new file, and Lost when the old content goes.
	Created, Lost bool
	// Folder is set for a new folder, the only change to one that is told.
	Folder bool
}

// Config is what a Monitor works with.
type Config struct {
	Host      Host
	User      workspace.User
	Workspace workspace.Workspace
	Profile   sandbox.Profile
	Undo      config.Undo
	// Call and Command are the call's id and text.
	Call, Command string
	Session       string
	// Started is when the call began; zero for the present.
	Started time.Time
	// LayeredCaches are writable inside, though the profile has them read-only.
	LayeredCaches []string
	// Ended is set when the call is over, and only its jobs are left.
	Ended bool
	// Resident is set for a launched agent, whose changes count as a job's do: nothing waits for its end.
	Resident bool
	// Other answers the system calls that were given to gate.Install.
	Other func(gate.Syscall) gate.Reply
}

// The wait after a job's last change before its journal is sealed. It doubles
// each time, so that a server does not crowd the store with journals.
const firstQuiet, longestQuiet = time.Second, time.Hour

// Monitor watches the processes of one shell. It is safe for concurrent use.
type Monitor struct {
	config   Config
	host     Host
	listener gate.Listener
	// throwaway is set for a preview, whose changes never reach the host.
	throwaway bool
	origins   draft.Origins

	mu      sync.Mutex
	call    *call
	changes int

	// These spare a look at /proc for each file that one process changes. Any exec clears them.
	lastWriter  gate.Process
	lastProgram func() string
}

// call is what a Monitor remembers until the next call.
type call struct {
	id, command string
	scope       *undo.Scope
	journal     *undo.Journal // nil when undo is off
	// changed and made hold the paths that were changed, and created.
	changed, made undo.Seen
	log           fileLog
	blocks        []*Block
	explained     undo.Seen
	unsaved       int
	// sketches and settings are the changes to protected paths that are not real
	// yet, and folders the protected ones that the call has made.
	sketches []*sketch
	settings []draft.Change
	folders  []string
	stamps   map[git.Stamp]git.Stamp
	// question is the ruling on the latest file that could not be saved.
	question decide.Ruling

	ended bool
	quiet time.Duration
	timer *time.Timer
}

// New returns a Monitor. It touches no file until a process changes one.
func New(c Config) *Monitor {
	m := &Monitor{config: c, host: c.Host, throwaway: len(c.Profile.Layers) > 0, origins: draft.OriginsIn(c.User.StateDir)}
	m.listener.OwnView, m.listener.Other = m.throwaway, c.Other
	m.listener.Premade = m.isPremade
	m.begin(c.Call, c.Command)
	m.call.ended = c.Ended || c.Resident
	return m
}

// NextCall starts another call in the same shell.
func (m *Monitor) NextCall(id, command string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.flush()
	m.config.Started = time.Now()
	m.begin(id, command)
}

func (m *Monitor) begin(id, command string) {
	store := undo.StoreOf(m.config.User, m.config.Workspace, m.config.Undo)
	c := &call{id: id, command: command, scope: store.Scope(), quiet: firstQuiet, ended: m.config.Resident}
	if m.config.Undo.Enabled && !m.throwaway {
		c.journal = m.newJournal(store, c)
	}
	m.call = c
}

// Serve answers a gate until its last process has gone, or Stop is called. It
// does not close the descriptor.
func (m *Monitor) Serve(listener int) error { return m.listener.Serve(listener, handler{m}) }

// Stop ends Serve. Processes then wait until another Monitor serves their gate.
func (m *Monitor) Stop() { m.listener.Stop() }

// Flush ends a call: it gives the notes, writes the log and seals the journal.
// What the call's jobs do afterwards is flushed whenever they pause.
func (m *Monitor) Flush() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.flush()
}

func (m *Monitor) flush() {
	c := m.call
	c.ended = true
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
	m.seal()
	for _, block := range c.blocks {
		m.host.Explain(*block)
	}
	c.blocks = nil
	if records := c.log.drain(); len(records) > 0 {
		m.host.Log(records...)
	}
}

// flushWhenQuiet arranges a flush for what a job has just done after its call.
func (m *Monitor) flushWhenQuiet() {
	switch c := m.call; {
	case !c.ended:
	case c.timer != nil:
		c.timer.Reset(c.quiet)
	default:
		c.timer = time.AfterFunc(c.quiet, func() {
			defer func() { _ = recover() }() // the jobs must not lose their gate
			m.mu.Lock()
			defer m.mu.Unlock()
			if m.call == c {
				c.quiet = min(2*c.quiet, longestQuiet)
				m.flush()
			}
		})
	}
}

// handler keeps the gate's callbacks out of Monitor's exported methods.
type handler struct{ *Monitor }

func (h handler) Blind(process gate.Process, cause error) {
	h.host.Warn("gate-blind", fmt.Sprintf("the gate cannot inspect process %d (%v), so rules and undo do not cover it", process, cause))
}

func (h handler) Exec(exec gate.Exec) gate.Reply {
	h.mu.Lock()
	h.settleFinished(exec.Process, "")
	h.lastWriter = 0
	h.mu.Unlock()
	// gsh's own shell has had the command judged already.
	judged := exec.Process.RunsOwnProgram()
	if judged && !git.IsProgram(exec.Path) {
		return gate.Proceed()
	}
	program := policy.Process{Path: exec.Path, Dir: exec.Process.Dir()}
	var err error
	if program.Args, err = exec.Args(); err == nil {
		program.Env, err = exec.Env()
	}
	if err != nil {
		return gate.Proceed() // the kernel cannot read them either
	}
	if len(program.Args) == 0 {
		program.Args = []string{exec.Path}
	}
	passed := judged || h.host.Screen(program)
	checkout, isCheckout := decide.CheckoutOf(program)
	if passed && !isCheckout {
		h.notePush(program)
		return gate.Proceed()
	}
	return gate.Later(func() gate.Reply {
		if !passed && !h.host.Judge(program, exec.Process.Chain()) || isCheckout && !h.permits(checkout, exec.Process) {
			return gate.Refuse()
		}
		h.notePush(program)
		return gate.Proceed()
	})
}

func (m *Monitor) permits(checkout decide.Checkout, process gate.Process) bool {
	ruling := m.host.Decide(checkout)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.block(ruling, process, gate.Rename)
	return ruling.Verdict == policy.Allow
}
