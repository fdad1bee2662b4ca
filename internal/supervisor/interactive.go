//go:build unix

package supervisor

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/approval/explain"
	"gsh/internal/config"
	"gsh/internal/site"
	"gsh/internal/supervisor/history"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/policy"
	"gsh/sandbox"
)

// lines is what a supervisor keeps between the lines of an interactive shell.
// The shell's own connection is the only one to change it.
type lines struct {
	// login is set for a login shell outside any known agent.
	login bool
	// launched is the configuration that the sandbox was built from, and latest
	// the one last read.
	launched config.Config
	latest   atomic.Pointer[config.Config]

	// arrival brought the shell here, if it has a state. planned is the move
	// that the shell has been offered, and departure the one that it has taken.
	arrival   move
	planned   *move
	departure atomic.Pointer[move]
	// trouble is the warning last given about each subject.
	trouble map[string]string
}

func (l *lines) open(here *site.Site, arrival move) {
	if l.launched, l.arrival = here.Config, arrival; arrival.state == "" {
		l.arrival.roams = here.Workspace.TooWide
	}
	l.latest.Store(&l.launched)
}

// mention warns, unless the last warning about the subject was the same.
// An empty text says that the trouble is over.
func (s *supervisor) mention(subject, text string) {
	if s.lines.trouble == nil {
		s.lines.trouble = map[string]string{}
	}
	if s.lines.trouble[subject] != text && text != "" {
		s.say("gsh: warning: " + safetext.Block(strings.TrimSpace(text)) + "\n")
	}
	s.lines.trouble[subject] = text
}

// beginLine starts the call for one line of an interactive shell.
func (s *supervisor) beginLine(request *wire.Request) wire.Reply {
	failed := func(err error) wire.Reply {
		return wire.Reply{Notice: s.say(Failure(err)), Status: wire.StatusNoGuards}
	}
	if err := s.reconfigure(); err != nil {
		return failed(err)
	}
	c, err := s.newCall(strings.TrimRight(request.Text, "\n"), request.Dir)
	if err != nil {
		return failed(err)
	}
	s.gate.nextCall(c)
	source, admitted, err := s.admit(c, lineOf(request))
	if err != nil {
		return failed(err)
	}
	if !admitted {
		return wire.Reply{}
	}
	if !s.here.Person {
		earlier := s.process.Members()
		c.startClock(*s.lines.latest.Load(), func() { s.expire(c, earlier) })
	}
	return wire.Reply{Outcome: wire.Allowed, Text: source}
}

func (s *supervisor) endLine(c *call, status int) wire.Reply {
	c.returned.Store(true)
	if s.finish(c, status); c.stopClock() {
		status = wire.StatusTimedOut
	}
	return wire.Reply{Outcome: wire.Allowed, Status: status}
}

// reconfigure picks up new rules and approvals. The sandbox stays as it was
// launched, apart from the hosts that it may reach. A person keeps the last
// good rules, so that they can still mend a broken file.
func (s *supervisor) reconfigure() error {
	fresh := *s.here
	err := fresh.Configure()
	if err != nil && s.here.Person {
		s.mention("config", err.Error()+"\n  The earlier configuration stays in force. `gsh rescue` gives you a shell in which to mend it.")
		return nil
	}
	if err != nil {
		return err
	}
	s.mention("config", "")
	s.lines.latest.Store(new(fresh.Config))
	fresh.Config.Sandbox = s.here.Config.Sandbox
	s.policy.Store(fresh.Policy())
	if hosts := slices.Concat(fresh.Config.Network.Allow, fresh.GrantedHosts()); len(hosts) > 0 {
		s.process.AllowHosts(hosts)
	}
	return nil
}

// expire ends what a line started. It spares the earlier jobs, and the shell if
// that gives up the line.
func (s *supervisor) expire(c *call, earlier []int) {
	shell := s.process.Pid()
	var jobs []int
	for _, pid := range earlier {
		if group, err := unix.Getpgid(pid); err == nil && group != shell && group != unix.Getpgrp() {
			jobs = append(jobs, group)
		}
	}
	spared := func(pid int) bool {
		group, _ := unix.Getpgid(pid)
		return pid == shell || slices.Contains(earlier, pid) || slices.Contains(jobs, group)
	}
	_ = s.process.Signal(unix.SIGINT) // abandons the rest of the line
	const pause = 10 * time.Millisecond
	for _, signal := range [...]unix.Signal{unix.SIGTERM, unix.SIGKILL, unix.SIGKILL} {
		var signalled []int
		for range endGrace / pause {
			started := slices.DeleteFunc(s.process.Members(), spared)
			if len(started) == 0 && c.returned.Load() {
				return
			}
			for _, pid := range started {
				if !slices.Contains(signalled, pid) {
					signalled = append(signalled, pid)
					_ = unix.Kill(pid, signal) // it may just have ended
				}
			}
			time.Sleep(pause)
		}
	}
	if !c.returned.Load() {
		s.process.End(endGrace)
	}
}

// explain judges a line for the prompt, with no effect.
func (s *supervisor) explain(request *wire.Request) wire.Reply {
	decision, err := s.policy.Load().Line(lineOf(request))
	reply := wire.Reply{Outcome: wire.Allowed, Text: explain.Text(decision)}
	switch {
	case decision.Verdict == policy.Deny:
		reply.Outcome = wire.Refused
	case decision.Verdict == policy.Ask:
		reply.Outcome = wire.Questioned
	case err != nil:
		reply.Status, reply.Text = wire.StatusSyntax, "gsh: "+safetext.Line(err.Error())+"\n"
	}
	return reply
}

func (s *supervisor) status() wire.Reply {
	settings := s.lines.latest.Load()
	if settings == nil {
		settings = &s.here.Config
	}
	backend, mode := s.profile.Backend, string(settings.Policy.Mode)
	if s.process != nil {
		backend = s.process.Backend()
	}
	switch {
	case backend == sandbox.Off:
		return wire.Reply{Outcome: wire.Questioned, Text: mode + ", no sandbox"}
	case s.here.Config.Sandbox.FilesystemMode == config.FilesystemOff:
		return wire.Reply{Outcome: wire.Questioned, Text: mode + ", files not sandboxed"}
	case s.here.Workspace.TooWide:
		return wire.Reply{Outcome: wire.Allowed, Text: mode + ", sandboxed, no workspace"}
	}
	return wire.Reply{Outcome: wire.Allowed, Text: mode + ", sandboxed"}
}

func (s *supervisor) keepHistory(request *wire.Request) wire.Reply {
	file, reply := history.In(s.here.User.StateOf(s.here.Workspace)), wire.Reply{Outcome: wire.Allowed}
	var err error
	switch {
	case request.Kind == wire.Recall:
		reply.History, err = file.Load()
	case request.Kind == wire.Remember:
		err = file.Add(request.Text)
	case request.Text == "":
		err = file.Clear()
	default:
		err = file.Remove(request.Text)
	}
	if err != nil {
		s.mention("history", "the history is not being saved: "+err.Error())
	}
	return reply
}
