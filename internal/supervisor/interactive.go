//go:build unix

package supervisor

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/config"
	"gsh/internal/decide"
	"gsh/internal/supervisor/history"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/sandbox"
)

// interactive is the role of a supervisor whose shell prompts for lines, each a
// call of its own. The shell's own connection is the only one to change it.
type interactive struct {
	*guard
	// latest is the configuration last read. The sandbox was built from the site's.
	latest *config.Config

	// arrival brought the shell here, if it has a state. planned is the move
	// that the shell has been offered, and departure the one that it has taken.
	arrival   move
	planned   *move
	departure atomic.Pointer[move]
	// trouble is the warning last given about each subject.
	trouble map[string]string
}

func newInteractive(g *guard, arrival move) *interactive {
	if arrival.state == "" {
		arrival.roams = g.here.Workspace.TooWide
	}
	return &interactive{guard: g, latest: &g.here.Config, arrival: arrival, trouble: map[string]string{}}
}

func (i *interactive) run(shell Shell) (sandbox.State, error) {
	state, err := i.runShell(shell, i)
	if leaving := i.departure.Load(); leaving != nil && state.Signal == 0 {
		return sandbox.State{}, leaving.depart()
	}
	return state, err
}

func (i *interactive) begin(_ *call, start *wire.Start) { start.Resume = i.arrival.state }

func (*interactive) endsJobs(bool) bool { return false }

func (i *interactive) reply(request *wire.Request) (reply wire.Reply, handled bool) {
	switch request.Kind {
	case wire.Line:
		return i.beginLine(request), true
	case wire.Done:
		return i.endLine(i.call.Load(), request.Status), true
	case wire.Review:
		return i.review(request), true
	case wire.Move:
		return i.acceptMove(request.Text), true
	case wire.Recall, wire.Remember, wire.Forget:
		if i.here.Person {
			return i.keepHistory(request), true
		}
	}
	return reply, false
}

// mention warns, unless the last warning about the subject was the same.
// An empty text says that the trouble is over.
func (i *interactive) mention(subject, text string) {
	if i.trouble[subject] != text && text != "" {
		i.say("gsh: warning: " + safetext.Block(strings.TrimSpace(text)) + "\n")
	}
	i.trouble[subject] = text
}

// beginLine starts the call for one line of an interactive shell.
func (i *interactive) beginLine(request *wire.Request) wire.Reply {
	failed := func(err error) wire.Reply {
		return wire.Reply{Notice: i.say(Failure(err)), Status: wire.StatusNoGuards}
	}
	if err := i.reconfigure(); err != nil {
		return failed(err)
	}
	c, err := i.newCall(strings.TrimRight(request.Text, "\n"), request.Dir)
	if err != nil {
		return failed(err)
	}
	i.gate.nextCall(c)
	source, admitted, err := i.admit(c, lineOf(request))
	if err != nil {
		return failed(err)
	}
	if !admitted {
		return wire.Reply{}
	}
	if !i.here.Person {
		earlier := i.process.Members()
		c.startClock(timeLimitOf(i.latest), func() { i.expire(c, earlier) })
	}
	return wire.Reply{Outcome: wire.Allowed, Text: source}
}

func (i *interactive) endLine(c *call, status int) wire.Reply {
	c.returned.Store(true)
	if i.finish(c, status); c.stopClock() {
		status = wire.StatusTimedOut
	}
	return wire.Reply{Outcome: wire.Allowed, Status: status}
}

// reconfigure picks up new rules and approvals. The sandbox stays as it was
// launched, apart from the hosts that it may reach. A person keeps the last
// good rules, so that they can still mend a broken file.
func (i *interactive) reconfigure() error {
	fresh := *i.here
	err := fresh.Configure()
	if err != nil && i.here.Person {
		i.mention("config", err.Error()+"\n  The earlier configuration stays in force. `gsh rescue` gives you a shell in which to mend it.")
		return nil
	}
	if err != nil {
		return err
	}
	i.mention("config", "")
	i.latest = new(fresh.Config)
	fresh.Config.Sandbox = i.here.Config.Sandbox
	i.amend(func(setting *decide.Setting) {
		setting.Config, setting.Place.OwnFiles = &fresh.Config, fresh.Setting().Place.OwnFiles
	})
	if hosts := slices.Concat(fresh.Config.Network.Allow, fresh.Config.GrantedHosts()); len(hosts) > 0 {
		i.process.AllowHosts(hosts)
	}
	return nil
}

// expire ends what a line started. It spares the earlier jobs, and the shell if
// that gives up the line.
func (i *interactive) expire(c *call, earlier []int) {
	shell := i.process.Pid()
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
	_ = i.process.Signal(unix.SIGINT) // abandons the rest of the line
	const pause = 10 * time.Millisecond
	for _, signal := range [...]unix.Signal{unix.SIGTERM, unix.SIGKILL, unix.SIGKILL} {
		var signalled []int
		for range endGrace / pause {
			started := slices.DeleteFunc(i.process.Members(), spared)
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
		i.process.End(endGrace)
	}
}

func (i *interactive) keepHistory(request *wire.Request) wire.Reply {
	file, reply := history.In(i.here.User.StateOf(i.here.Workspace)), wire.Reply{Outcome: wire.Allowed}
	var err error
	switch {
	case request.Kind == wire.Recall:
		var entries []history.Entry
		entries, err = file.Load()
		for _, entry := range entries {
			reply.History, reply.Times = append(reply.History, entry.Command), append(reply.Times, entry.Time)
		}
	case request.Kind == wire.Remember:
		err = file.Add(request.Text)
	case request.Text == "":
		err = file.Clear()
	default:
		err = file.Remove(request.Text)
	}
	if err != nil {
		i.mention("history", "the history is not being saved: "+err.Error())
	}
	return reply
}
