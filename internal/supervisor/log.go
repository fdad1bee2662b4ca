//go:build unix

package supervisor

import (
	"errors"
	"time"

	"gsh/audit"
	"gsh/internal/wire"
	"gsh/policy"
)

const maxProgramsLogged = 200

func (s *supervisor) openLog() (err error) {
	settings := s.here.Config.Audit
	s.log, err = audit.Open(s.here.User.StateOf(s.here.Workspace),
		audit.Options{MaxSize: settings.MaxSize, Backups: settings.Backups, Syslog: settings.Syslog})
	if err != nil && settings.Required {
		return &LogError{err}
	}
	return nil
}

func (s *supervisor) record(c *call, event audit.Event) audit.Record {
	command := c.command
	if s.preview != nil {
		command = quoteWords([]string{"gsh", "preview", command})
	}
	return audit.Record{
		Time: time.Now(), Event: event, Call: c.id, Session: s.here.Session.Text, Agent: string(s.caller.Name),
		Workspace: s.here.Workspace.Root, Dir: c.dir, Command: command,
	}
}

// append writes a record that must be there before something runs.
func (s *supervisor) append(records ...audit.Record) error {
	if records = s.wrapper.logged(records); s.log == nil || len(records) == 0 {
		return nil
	}
	if err := s.log.Append(records...); err != nil && s.here.Config.Audit.Required {
		return &LogError{err}
	}
	if err := s.log.SyslogError(); err != nil && s.here.Session.Once("syslog") {
		s.warn("records are not reaching syslog: %v", err)
	}
	return nil
}

// note writes a record of something that has already happened.
func (s *supervisor) note(records ...audit.Record) {
	if err := s.append(records...); err != nil && s.call.Load().tell("log") {
		s.warn("a record of this call is missing from the audit log: %v", errors.Unwrap(err))
	}
}

func (s *supervisor) findingRecord(c *call, event audit.Event, finding policy.Finding) audit.Record {
	record := s.record(c, event)
	record.Command = ""
	record.Part, record.Verdict, record.Rule, record.Reason = finding.Text, finding.Verdict.String(), finding.Rule, finding.Reason
	if finding.Dir != "" {
		record.Dir = finding.Dir
	}
	return record
}

// logProgram records the first programs that a script starts, since the call's
// own record names only the script.
func (s *supervisor) logProgram(c *call, request *wire.Request) {
	if s.logsPrograms && !request.Has(wire.Builtin|wire.Startup) && c.programsLogged.Add(1) <= maxProgramsLogged {
		s.note(s.findingRecord(c, audit.Verdict, policy.Finding{Verdict: policy.Allow, Text: quoteWords(request.Args), Dir: request.Dir}))
	}
}
