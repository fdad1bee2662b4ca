//go:build unix

package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/site"
	"gsh/internal/steering"
	"gsh/internal/supervisor/relay"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
	"gsh/policy"
)

// reporter shows notes to whoever made a call, and writes the log.
type reporter struct {
	here    *site.Site
	caller  agent.Name
	wrapper wrapper
	call    atomic.Pointer[call]
	log     *audit.Log
	// loggedAs, if set, stands in the log for the call's text.
	loggedAs string
	// stderr is where the caller reads steering text, or noStderr.
	stderr int
	// output is nil unless the call is an agent's.
	output *relay.Relay
	// launcher is set when what is guarded is a whole agent.
	launcher *launcher
	result   *result
}

const noStderr = -1

func (r *reporter) openLog() (err error) {
	settings := r.here.Config.Audit
	r.log, err = settings.OpenLog(r.here.User.StateOf(r.here.Workspace))
	if err != nil && settings.Required {
		return &LogError{err}
	}
	return nil
}

// say shows text to whoever made the call. A warden has nobody to show it to,
// and returns it for the asking process to print.
func (r *reporter) say(text string) (unsaid string) {
	if r.launcher != nil && r.stderr == noStderr {
		return r.launcher.withhold(text)
	}
	if r.wrapper.Startup {
		return "" // the agent would take it for a part of its snapshot
	}
	if r.result.note(text); r.stderr == noStderr {
		return text
	}
	if text != "" {
		r.toCaller(func() {
			if r.output == nil || !r.output.Note(text) {
				_ = relay.WriteAll(r.stderr, []byte(text)) // there is nowhere else to say it
			}
		})
	}
	return ""
}

// sayBlocked explains something that failed in a call that went on.
func (r *reporter) sayBlocked(what policy.Finding, closing string) {
	r.say(steering.Note{
		Headline: "blocked", Subject: what.Text, Why: what.Reason, Rule: what.Rule, Instead: what.Instead, Closing: []string{closing},
	}.String())
}

func (r *reporter) warn(format string, args ...any) (unsaid string) {
	return r.say("gsh: warning: " + safetext.Line(fmt.Sprintf(format, args...)) + "\n")
}

func (r *reporter) warnOnce(warning policy.Warning) (unsaid string) {
	if !r.here.Session.Once(warning.Key) {
		return ""
	}
	return r.warn("%s", warning.Text)
}

func (r *reporter) record(c *call, event audit.Event) audit.Record {
	return audit.Record{
		Time: time.Now(), Event: event, Call: c.id, Session: r.here.Session.Text, Agent: string(r.caller),
		Workspace: r.here.Workspace.Root, Dir: c.dir, Command: cmp.Or(r.loggedAs, c.command), Policy: c.policy,
	}
}

// append writes a record that must be there before something runs.
func (r *reporter) append(records ...audit.Record) error {
	if records = r.wrapper.logged(records); r.log == nil || len(records) == 0 {
		return nil
	}
	var err error
	for again := true; again; again = r.makeRoom(err) {
		err = r.log.AppendBy(r.call.Load().giveUpAt(time.Now()), records...)
	}
	if err != nil && r.here.Config.Audit.Required {
		return &LogError{err}
	}
	if err := r.log.SyslogError(); err != nil && r.here.Session.Once("syslog") {
		r.warn("records are not reaching syslog: %v", err)
	}
	return nil
}

// makeRoom gives up the oldest undo history if err says that the disk is full,
// and reports whether the write is worth repeating.
func (r *reporter) makeRoom(err error) bool {
	if err == nil {
		return false
	}
	store := undo.StoreOf(r.here.User, r.here.Workspace, r.here.Config.Undo)
	store.OnFullDisk = func(evicted undo.Eviction) { r.warn("%s", evicted) }
	return store.MakeRoom(err)
}

// note writes a record of something that has already happened.
func (r *reporter) note(records ...audit.Record) {
	if err := r.append(records...); err != nil && r.call.Load().tell("log") {
		r.warn("a record of this call is missing from the audit log: %v", errors.Unwrap(err))
	}
}

func (r *reporter) findingRecord(c *call, event audit.Event, finding policy.Finding) audit.Record {
	record := r.record(c, event)
	record.Command = ""
	record.Part, record.Verdict, record.Rule, record.Reason = finding.Text, finding.Verdict.String(), finding.Rule, finding.Reason
	if finding.Dir != "" {
		record.Dir = finding.Dir
	}
	return record
}
