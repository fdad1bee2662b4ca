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

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/config"
	"gsh/internal/supervisor/userhook"
	"gsh/internal/wire"
	"gsh/policy"
)

// call is one gsh -c, script or interactive line.
type call struct {
	id, command, dir string
	// original is what the caller sent, if a hook rewrote it.
	original string
	// number counts the session's calls, this one included.
	number  int
	started time.Time

	clock    atomic.Pointer[deadline]
	ending   sync.Once
	timedOut bool

	// ran is set once some part of the call may have had an effect.
	ran      atomic.Bool
	finished atomic.Bool
	// returned is set when an interactive shell has come to the end of the line.
	returned atomic.Bool
	// programsLogged bounds the records that one script can add.
	programsLogged atomic.Int32
	// unserved is the first process in a script that ran without its ready-made grant.
	unserved atomic.Pointer[unserved]

	readExtras sync.Once
	extras     approval.CommandGrants

	mu sync.Mutex
	// approved holds the findings that a person has agreed to.
	approved []policy.Finding
	// refusal is the first finding that stopped something.
	refusal *policy.Finding
	// lacking are the commands that ran without a grant which they may need.
	lacking []policy.Finding
	// commands are the latest that the shell has started.
	commands []policy.Finding
	// told holds the notes already given.
	told map[string]bool
}

func newCallID() string { return fmt.Sprintf("%010x", rand.Uint64()>>24) }

func (s *supervisor) newCall(command, dir string) (*call, error) {
	c := &call{id: newCallID(), command: command, dir: dir, started: time.Now()}
	var err error
	if c.number, err = s.here.Session.CountCall(s.here.Workspace.Root); err != nil && s.here.Config.Audit.Required {
		return nil, &LogError{fmt.Errorf("cannot write the session's state: %w; make it writable, or point XDG_STATE_HOME at a folder that is", err)}
	}
	s.call.Store(c)
	return c, nil
}

// admit is checkpoint 1. It logs the call's start, and returns the source to
// run, which a hook may have rewritten.
func (s *supervisor) admit(c *call, line policy.Line) (source string, admitted bool, err error) {
	for _, warning := range s.here.Config.Warnings {
		if s.here.Session.Once(warning) {
			s.warn("%s", warning)
		}
	}
	decision := s.judgeLine(c, &line)
	verdict := s.settle(c, decision, beforeRunning)
	start := s.record(c, audit.Start)
	start.Verdict, start.Original = policy.Allow.String(), c.original
	if !verdict.allowed {
		start.Verdict, start.Rule, start.Reason, start.Part = c.refusal.Verdict.String(), c.refusal.Rule, c.refusal.Reason, c.refusal.Text
	}
	if err := s.append(start); err != nil && verdict.allowed {
		return "", false, err
	}
	if !verdict.allowed {
		s.finish(c, wire.StatusRefused)
	}
	return line.Source, verdict.allowed, nil
}

func (s *supervisor) judgeLine(c *call, line *policy.Line) policy.Decision {
	if limit := s.here.Config.MaxCalls; limit > 0 && c.number > limit && !s.here.Person {
		return only(policy.Finding{
			Verdict: policy.Deny, Text: c.command, Rule: "max-calls", Key: "max-calls",
			Reason:  fmt.Sprintf("this session has made its %d calls, which may mean that it is stuck in a loop", limit),
			Instead: "stop, and tell the user where the work stands; they can raise max_calls or start a new session",
		})
	}
	hooked := s.runHooks(c, line)
	if hooked.Verdict == policy.Deny {
		return only(hooked)
	}
	// The shell reports a syntax error itself, after running what precedes it.
	decision, _ := s.policy.Load().Line(*line)
	if hooked.Verdict == policy.Ask {
		decision.Commands = append(decision.Commands, hooked)
	}
	return decision
}

func (s *supervisor) runHooks(c *call, line *policy.Line) policy.Finding {
	if len(s.here.Config.Hooks) == 0 || s.wrapper.Routine {
		return policy.Finding{Verdict: policy.Allow}
	}
	host := userhook.Host{Env: s.here.Env, Writable: slices.Concat(s.here.Workspace.Roots(), s.here.User.Temp, s.here.Config.Sandbox.AllowedMounts)}
	result := host.Run(s.here.Config.Hooks, userhook.Call{
		Command: c.command, Dir: c.dir, Workspace: s.here.Workspace.Root, Session: s.here.Session.Text, Agent: string(s.caller.Name),
	})
	if result.Command != c.command && result.Verdict != policy.Deny {
		if line.Source == "" {
			result.Verdict, result.Reason = policy.Deny, "a hook rewrote the call, but only gsh -c and interactive lines can be rewritten"
		} else {
			c.original, c.command, line.Source = c.command, result.Command, result.Command
		}
	}
	return policy.Finding{
		Verdict: result.Verdict, Text: c.command, Dir: c.dir, Rule: "hook", Key: "hook\x00" + c.command,
		Reason: result.Reason, Instead: cmp.Or(result.Instead, "ask the user what to do"),
	}
}

func only(finding policy.Finding) policy.Decision {
	return policy.Decision{Finding: finding, Commands: []policy.Finding{finding}}
}

// startClock arranges for end to be called if the call runs out of time.
func (c *call) startClock(settings config.Config, end func()) {
	c.clock.Store(startDeadline(settings, func() {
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

// finish gives a call's closing notes and logs its end. It acts only once.
func (s *supervisor) finish(c *call, status int) {
	if c.finished.Swap(true) {
		return
	}
	s.gate.flush()
	s.here.Session.Flush()
	end := s.record(c, audit.End)
	end.Verdict = policy.Allow.String()
	if c.stopClock() {
		status, end.Rule = wire.StatusTimedOut, "timeout"
		s.say(c.clock.Load().steering(c.command))
	}
	s.offerGrants(c, status)
	c.mu.Lock()
	if c.refusal != nil {
		end.Verdict, end.Rule = c.refusal.Verdict.String(), c.refusal.Rule
	}
	c.mu.Unlock()
	end.Status, end.Duration = &status, time.Since(c.started)
	s.note(end)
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

func (c *call) noteRefusal(finding policy.Finding) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refusal == nil {
		c.refusal = &finding
	}
}
