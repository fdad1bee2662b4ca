//go:build unix

package supervisor

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gsh/internal/approval"
	"gsh/internal/decide"
	"gsh/internal/steering"
	"gsh/internal/supervisor/stall"
	"gsh/internal/supervisor/userhook"
	"gsh/policy"
)

// call is one gsh -c, script or interactive line.
type call struct {
	id, command, dir string
	// original is what the caller sent, if a hook rewrote it.
	original string
	// policy is the hash of the configuration, which may change between the lines at a prompt.
	policy string
	// number counts the session's calls, this one included.
	number  int
	started time.Time

	clock    atomic.Pointer[deadline]
	ending   sync.Once
	timedOut bool
	// startBy bounds the waits before the clock runs, unless it is zero.
	startBy time.Time
	// signalled is set once gsh has been told to end, and unread once it has given up on a caller who does not read.
	signalled, shellEnded, unread atomic.Bool

	// stalledAtEnd is what the call was waiting for when it timed out.
	stalledAtEnd stall.Stall
	// endedPrompt tells of the first editor, pager or password prompt that was ended.
	endedPrompt atomic.Pointer[steering.Note]

	// ran is set once some part of the call may have had an effect.
	ran      atomic.Bool
	finished atomic.Bool
	// succeeded is set when the call has ended with status 0.
	succeeded atomic.Bool
	// asksAtEnd is set when the call has left changes that a person must answer.
	asksAtEnd atomic.Bool
	// returned is set when an interactive shell has come to the end of the line.
	returned atomic.Bool
	// programsLogged bounds the records that one script can add.
	programsLogged atomic.Int32
	// refusals counts the hosts that were refused.
	refusals atomic.Int32
	// usedUDP names a program that tried UDP where there is none.
	usedUDP atomic.Pointer[string]
	// unmetInScript is the first process in a script that ran without its ready-made grant.
	unmetInScript atomic.Pointer[scriptedTool]

	readCommandGrants sync.Once
	// commandGrants last, and lineGrants are for this call alone.
	commandGrants, lineGrants approval.CommandGrants
	// claiming keeps a one-time approval from being spent unseen by a second asker.
	claiming sync.Mutex

	mu sync.Mutex
	// approved holds the findings that a person has agreed to.
	approved []policy.Finding
	// refusal is the first finding that stopped something.
	refusal *policy.Finding
	// request is the id of the first that the call left waiting.
	request string
	// unmet are the commands that ran without a grant which they may need.
	unmet []policy.Finding
	// foreseen are the commands of the line that are known to lack one.
	foreseen []policy.Finding
	// commands are the latest that the shell has started.
	commands []policy.Finding
	// sought and closedSockets are the hidden files and the host's sockets that processes have tried.
	sought, closedSockets []string
	// putOff are the notes that are given only if the call fails.
	putOff []func()
	// pnpmStores holds, by folder, the store that the user's own pnpm expects there.
	pnpmStores map[string]string
	// reached holds the hosts that it has connected to.
	reached []string
	// told holds the notes already given.
	told map[string]bool
}

func newCallID() string { return fmt.Sprintf("%010x", rand.Uint64()>>24) }

func (r *referee) newCall(command, dir string) (*call, error) {
	c := &call{id: newCallID(), command: command, dir: dir, started: time.Now(), policy: r.decider.Load().Config.Audit.Policy}
	if limit := r.here.Config.Timeout; limit > 0 && !r.here.Person {
		c.startBy = c.started.Add(limit)
	}
	var err error
	for again := true; again; again = r.makeRoom(err) {
		c.number, err = r.here.Session.CountCall(r.here.Workspace.Root)
	}
	if err != nil && r.here.Config.Audit.Required {
		return nil, &LogError{fmt.Errorf("cannot write the session's state: %w; make it writable, or point XDG_STATE_HOME at a folder that is", err)}
	}
	r.call.Store(c)
	return c, nil
}

func (r *referee) hookHost() userhook.Host {
	box := r.here.Config
	return userhook.Host{Env: r.here.Env, Writable: slices.Concat(r.here.Workspace.Roots(), r.here.User.Temp, box.Sandbox.AllowedMounts, box.Common().Dirs)}
}

// runHooks returns nil when the user has none. A hook may rewrite the line.
func (r *referee) runHooks(c *call, line *policy.Line) *decide.HookVerdict {
	if len(r.here.Config.Hooks) == 0 {
		return nil
	}
	result := r.hookHost().Run(r.here.Config.Hooks, userhook.Call{
		Command: c.command, Dir: c.dir, Workspace: r.here.Workspace.Root, Session: r.here.Session.Text, Agent: string(r.caller),
	})
	if result.Command != c.command && result.Verdict != policy.Deny {
		if line.Source == "" {
			result.Verdict, result.Reason = policy.Deny, "a hook rewrote the call, but only gsh -c and interactive lines can be rewritten"
		} else {
			c.original, c.command, line.Source = c.command, result.Command, result.Command
		}
	}
	return &decide.HookVerdict{Verdict: result.Verdict, Reason: result.Reason, Instead: result.Instead}
}

// startClock arranges for end to be called if the call runs out of time.
func (c *call) startClock(limit timeLimit, end func()) {
	c.clock.Store(startDeadline(limit, func() {
		Guarded(func() {
			c.ending.Do(func() {
				c.timedOut = true
				end()
			})
		})
	}))
}

// stopClock reports whether the call timed out, once its processes are gone.
func (c *call) stopClock() (timedOut bool) {
	c.clock.Load().stop()
	c.ending.Do(func() {})
	return c.timedOut
}

// tell reports whether this is the first time that the call gives a note.
func (c *call) tell(key string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.told[key] {
		return false
	}
	if c.told == nil {
		c.told = map[string]bool{}
	}
	c.told[key] = true
	return true
}

func (c *call) hasTold(key string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.told[key]
}

func (c *call) noteRequest(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.request = cmp.Or(c.request, id)
}

func (c *call) noteRefusal(finding policy.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refusal == nil {
		c.refusal = &finding
	}
}
