//go:build unix

package supervisor

import (
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/wire"
	"gsh/policy"
)

// beginLine starts the call for one line of an interactive shell.
func (s *supervisor) beginLine(request *wire.Request) wire.Reply {
	if err := s.reconfigure(); err != nil {
		return wire.Reply{Notice: s.say(Failure(err))}
	}
	c, err := s.newCall(strings.TrimRight(request.Text, "\n"), request.Dir)
	if err != nil {
		return wire.Reply{Notice: s.say(Failure(err))}
	}
	s.gate.nextCall(c)
	source, admitted, err := s.admit(c, lineOf(request))
	if err != nil {
		s.say(Failure(err))
	}
	if !admitted {
		return wire.Reply{}
	}
	if !s.here.Person {
		earlier := s.process.Members()
		c.startClock(s.here.Config, func() { s.endLine(earlier) })
	}
	return wire.Reply{Outcome: wire.Allowed, Text: source}
}

// reconfigure picks up new rules and approvals. The sandbox stays as it was
// launched, apart from the hosts that it may reach.
func (s *supervisor) reconfigure() error {
	fresh := *s.here
	if err := fresh.Configure(); err != nil {
		return err
	}
	fresh.Config.Sandbox = s.here.Config.Sandbox
	s.policy.Store(fresh.Policy())
	if hosts := slices.Concat(fresh.Config.Network.Allow, fresh.GrantedHosts()); len(hosts) > 0 {
		s.process.AllowHosts(hosts)
	}
	return nil
}

// endLine ends what a line started, and spares the shell and its earlier jobs.
func (s *supervisor) endLine(earlier []int) {
	_ = s.process.Signal(unix.SIGINT) // abandons a loop of builtins
	for _, signal := range [...]unix.Signal{unix.SIGTERM, unix.SIGKILL} {
		for limit := time.Now().Add(endGrace); time.Now().Before(limit); time.Sleep(10 * time.Millisecond) {
			started := slices.DeleteFunc(s.process.Members(), func(pid int) bool { return slices.Contains(earlier, pid) })
			if len(started) == 0 {
				return
			}
			for _, pid := range started {
				_ = unix.Kill(pid, signal) // it may just have ended
			}
		}
	}
}

// explain judges a line for the prompt, with no effect.
func (s *supervisor) explain(request *wire.Request) wire.Reply {
	decision, err := s.policy.Load().Line(lineOf(request))
	switch {
	case decision.Verdict == policy.Deny:
		return wire.Reply{Outcome: wire.Refused, Text: decision.Steering(policy.Steer{})}
	case decision.Verdict == policy.Ask:
		return wire.Reply{Outcome: wire.Questioned, Text: decision.Steering(policy.Steer{})}
	case err != nil:
		return wire.Reply{Outcome: wire.Allowed, Text: "gsh: " + err.Error() + "\n"}
	}
	return wire.Reply{Outcome: wire.Allowed, Text: "gsh: allowed\n"}
}
