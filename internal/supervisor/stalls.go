//go:build unix

package supervisor

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/agent"
	"gsh/internal/steering"
	"gsh/internal/supervisor/stall"
	"gsh/internal/wire"
)

const (
	// A call is looked at often while it is young, and less as it goes on.
	soonestLook, latestLook = 300 * time.Millisecond, 2 * time.Second
	// How long a call is idle before it is told. A test may well listen on a port and wait a little.
	inputPatience, serverPatience = 3 * time.Second, 6 * time.Second
)

// watchStalls looks at an agent's call until it ends, and tells it why it waits.
func (g *guard) watchStalls(c *call) {
	var watcher stall.Watcher
	printed := int64(0)
	var look func()
	look = func() {
		if c.shellEnded.Load() {
			return
		}
		found := watcher.Look(g.everyProcess())
		if !c.shellEnded.Load() && !c.clock.Load().paused() {
			// A program that still prints is being fed.
			if found.Kind != stall.Input || g.output.Read() == printed {
				g.answerStall(c, found)
			}
			printed = g.output.Read()
		}
		time.AfterFunc(min(max(soonestLook, time.Since(c.started)/8), latestLook), func() { Guarded(look) })
	}
	time.AfterFunc(soonestLook, func() { Guarded(look) })
}

// everyProcess adds the granted programs, such as a server that may read .env, to the call's own.
func (g *guard) everyProcess() []int {
	pids := g.process.Members()
	for warden := range g.granted.Range {
		pids = append(pids, stall.Descendants(warden.(int))...)
	}
	return pids
}

func (g *guard) answerStall(c *call, found stall.Stall) {
	note := stallNote(c, found)
	switch found.Kind {
	case stall.None:
		return
	case stall.Editor, stall.Password:
		if !c.tell(fmt.Sprint("ended ", found.Pid)) {
			_ = unix.Kill(found.Pid, unix.SIGKILL) // it may just have ended
			return
		}
		_ = unix.Kill(found.Pid, unix.SIGTERM)
		// An editor clears the screen as it leaves, so the note waits for the call's end.
		note.Closing = []string{"It was ended."}
		c.endedPrompt.CompareAndSwap(nil, &note)
		return
	case stall.Input:
		if found.For < inputPatience {
			return
		}
		note.Closing = []string{"The call goes on, in case input is on its way."}
	case stall.Serving, stall.Watching:
		// pi has no time limit, and shows its model nothing until the call ends.
		if limit := g.here.Config.Timeout; g.caller == agent.Pi && limit > 0 && found.For >= limit {
			c.clock.Load().expireNow()
		}
		if found.For < serverPatience {
			return
		}
		note.Closing = []string{"The call goes on. If it is meant to keep running, or is a test that waits, carry on."}
	}
	if c.tell(note.Headline) {
		g.say(note.String())
	}
}

// stallNote says what a call waits for, and what to do instead.
func stallNote(c *call, found stall.Stall) steering.Note {
	// A program that has set its title leaves empty arguments behind.
	note := steering.Note{Subject: strings.TrimSpace(strings.Join(found.Args, " "))}
	if len(found.Args) == 0 || wire.Role(found.Args[0]) == wire.Shell || wire.Role(found.Args[0]) == wire.Job {
		note.Subject = c.command
	}
	const inBackground = "start it in the background, as in `CMD >/tmp/out.log 2>&1 &`"
	switch found.Kind {
	case stall.None:
	case stall.Input:
		note.Headline, note.Why = "waiting for input", "it is reading standard input, and nothing arrives there"
		note.Instead = "name the file that it should read, pipe its input in, pass a flag such as `--yes`, or add `</dev/null`"
	case stall.Password:
		note.Headline, note.Why = "waiting for a password", "no person is here to type one"
		note.Instead = "use the tool's option for running without a prompt, or ask the user to log in or to run the command"
	case stall.Editor:
		note.Headline, note.Why = "waiting for keys", "an editor or a pager needs a person, and none is here"
		note.Instead = "read with `cat` or `sed -n`, edit with your own tools, and give git `-m`, `--no-edit` or `--no-pager`"
	case stall.Serving:
		note.Headline, note.Why = "serving in the foreground", fmt.Sprintf("it is idle and listens on port %d, so the call may never end by itself", found.Port)
		note.Instead = inBackground + "; later calls can reach it"
	case stall.Watching:
		note.Headline, note.Why = "watching in the foreground", "it is idle and watches files for changes, so the call may never end by itself"
		note.Instead = "run it once, without its watch mode, or " + inBackground
	}
	return note
}

// timeoutNote explains an expiry. A call that was stalled gains nothing from more time.
func timeoutNote(c *call) steering.Note {
	note := c.clock.Load().note(c.command)
	if found := c.stalledAtEnd; found.Kind != stall.None {
		cause := stallNote(c, found)
		if found.Kind == stall.Serving || found.Kind == stall.Watching {
			cause.Instead += ". If it is a test that waits, `timeout SECONDS CMD` gives it longer"
		}
		note.Why, note.Instead = cause.Why, cause.Instead
		if program, _, _ := strings.Cut(cause.Subject, " "); !strings.HasPrefix(c.command, program) {
			note.Via = []string{cause.Subject}
		}
	}
	return note
}
