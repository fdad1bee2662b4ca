package approval

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/config"
	"gsh/internal/draft"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/workspace"
	"gsh/policy"
)

// Person names whoever runs this process, and the way that they answered.
func Person(via string) string {
	name := "uid " + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	return name + " (" + via + ")"
}

// withEntry runs edit under the lock, with the entry's workspace's configuration.
func (s *Store) withEntry(id string, edit func(entry *Entry, all []*Entry, settings *config.Config) error) (entry *Entry, err error) {
	id = strings.ToLower(strings.Trim(id, " `'\".,"))
	err = s.change(".json", func(all []*Entry) error {
		if entry = find(all, func(e *Entry) bool { return e.ID == id }); entry == nil {
			return fmt.Errorf("no request or grant has the id %.40q; it may have expired. `gsh approve` lists the waiting requests, and `gsh grants` the rest", id)
		}
		settings, err := s.settingsOf(entry)
		if err != nil {
			return err
		}
		return edit(entry, all, settings)
	})
	return entry, err
}

func (s *Store) settingsOf(entry *Entry) (*config.Config, error) {
	var env environ.List
	if _, err := os.Stat(entry.ConfigFile); err == nil {
		env = env.With("GSH_CONFIG", entry.ConfigFile)
	}
	settings, err := config.Load(s.user, workspace.Workspace{Root: entry.Workspace}, env)
	return &settings, err
}

func (e *Entry) checkWaiting() error {
	switch e.State {
	case Waiting:
		return nil
	case Rejected:
		return fmt.Errorf("%s was already rejected by %s, and the first answer stands. To be asked again, run `gsh grants --revoke %[1]s` and have the command repeated", e.ID, e.By)
	}
	return fmt.Errorf("%s was already approved (%s) by %s, and the first answer stands. `gsh grants --revoke %[1]s` takes it back", e.ID, e.Scope, e.By)
}

// Approve says yes to a waiting request. With no scope it takes the plain one.
func (s *Store) Approve(id string, scope Scope, by string) (*Entry, error) {
	return s.withEntry(id, func(e *Entry, all []*Entry, settings *config.Config) error {
		return s.approve(e, all, settings, cmp.Or(scope, e.PlainScope()), by)
	})
}

func (s *Store) approve(e *Entry, all []*Entry, settings *config.Config, scope Scope, by string) error {
	if err := errors.Join(e.checkWaiting(), e.checkScope(scope, settings)); err != nil {
		return err
	}
	if err := e.makeFolders(); err != nil {
		return err
	}
	if err := draft.Apply(e.Writes...); err != nil {
		return err
	}
	e.State, e.Scope, e.By, e.Answered, e.Expires = Approved, scope, by, s.now(), time.Time{}
	switch scope {
	case Once:
		e.Expires = s.now().Add(onceLife)
	case Session:
		e.Expires = s.now().Add(sessionLife)
	case Project:
		if e.Version < 2 { // it has none
			e.Version, e.Project = formatVersion, workspace.Find(e.Workspace, s.user.Home).Project()
		}
	case Always:
		e.Appended = fmt.Sprintf("# Approved on %s for: %s\n%s", s.now().Format(time.DateOnly), safetext.Line(safetext.Shorten(audit.Redact(e.Summary()), 200)), s.formatRules(e))
		if err := config.Append(e.ConfigFile, e.Appended); err != nil {
			return fmt.Errorf("cannot add the rule: %w. Approve it for the project, or add this yourself:\n%s", err, e.Appended)
		}
	}
	err := s.log(e, settings, "approve", policy.Allow.String())
	if err == nil {
		err = s.save(e)
	}
	if err != nil && scope == Always {
		return errors.Join(err, config.Remove(e.ConfigFile, e.Appended))
	} else if err != nil {
		return err
	}
	if scope == Once || slices.ContainsFunc(e.Parts, func(p Part) bool { return p.Repeat }) {
		err = fsys.Replace(s.lineMark(e.Workspace, e.Dir, e.Command), nil)
	}
	err = errors.Join(err, s.writeRules(e, all))
	dropAnswered(e, all)
	return err
}

func (e *Entry) checkScope(scope Scope, settings *config.Config) error {
	lock := ""
	if (scope == Always || scope == Project) && settings.Locks("rule") {
		lock = "rule"
	}
	for _, part := range e.Parts {
		if lock == "" {
			lock = settings.LockAgainst(part.Needs)
		}
		if lock == "" && scope != Once && part.Always != nil {
			lock = settings.LockAgainst(part.Always.Grant)
		}
	}
	switch {
	case lock != "":
		return fmt.Errorf("%s cannot be approved (%s): the administrator's configuration locks %s", e.ID, scope, lock)
	case slices.Contains(e.Scopes(), scope):
		return nil
	case scope == Once:
		return fmt.Errorf("%s cannot be approved once, because it is tied to no one command; use --session", e.ID)
	}
	return fmt.Errorf("%s cannot be approved %s, because no rule can say just that; use --session or --project", e.ID, scope)
}

// Reject says no to a waiting request. The agent receives say.
func (s *Store) Reject(id, say, by string) (*Entry, error) {
	return s.withEntry(id, func(e *Entry, _ []*Entry, settings *config.Config) error {
		return s.reject(e, settings, say, by)
	})
}

func (s *Store) reject(e *Entry, settings *config.Config, say, by string) error {
	const maxSay = 2000
	if len(say) > maxSay {
		return fmt.Errorf("the sentence for the agent is %d bytes long, and the limit is %d", len(say), maxSay)
	}
	if err := e.checkWaiting(); err != nil {
		return err
	}
	e.State, e.By, e.Say, e.Expires = Rejected, by, strings.TrimSpace(say), s.now().Add(rejectedLife)
	if err := s.save(e); err != nil {
		return err
	}
	return s.log(e, settings, "reject", policy.Deny.String())
}

// RejectAll clears the waiting requests. That is no judgement on each, so unless
// there is something to say, the no reaches only the calls that wait for it.
func (s *Store) RejectAll(say, by string) (rejected []*Entry, err error) {
	if s.isEmpty() {
		return nil, nil
	}
	err = s.change(".json", func(all []*Entry) error {
		for _, e := range slices.DeleteFunc(all, func(e *Entry) bool { return e.State != Waiting }) {
			settings, err := s.settingsOf(e)
			if err != nil { // one broken project must not keep the rest waiting
				settings = new(config.Default())
			}
			e.Cleared = strings.TrimSpace(say) == ""
			if err := s.reject(e, settings, say, by); err != nil {
				return err
			}
			rejected = append(rejected, e)
		}
		return nil
	})
	return rejected, err
}

// Revoke takes an answer back. For Always it removes the rule from the user's file.
func (s *Store) Revoke(id, by string) (*Entry, error) {
	return s.withEntry(id, func(e *Entry, all []*Entry, settings *config.Config) error {
		if e.State == Waiting {
			return fmt.Errorf("%s has no answer to take back; `gsh reject %[1]s` says no to it", e.ID)
		}
		if e.Scope == Always && e.inForce() {
			if err := config.Remove(e.ConfigFile, e.Appended); err != nil {
				return fmt.Errorf("cannot remove the rule %s from %s: %w; delete it there", e.ruleID(), e.ConfigFile, err)
			}
		}
		if err := s.writeRules(e, slices.DeleteFunc(all, func(other *Entry) bool { return other == e })); err != nil {
			return err
		}
		if err := os.Remove(e.path); err != nil {
			return err
		}
		e.By, e.Say = by, ""
		return s.log(e, settings, "revoke", "")
	})
}

// Grants returns the answers that still have an effect, oldest first.
func (s *Store) Grants() ([]*Entry, error) {
	entries, err := s.List()
	return slices.DeleteFunc(entries, func(e *Entry) bool { return !e.inForce() }), err
}

func (e *Entry) inForce() bool {
	switch e.Scope {
	case Once:
		return slices.ContainsFunc(e.Parts, func(p Part) bool { return !p.Used })
	case Always:
		content, _ := fsys.ReadEdited(e.ConfigFile)
		return strings.Contains(string(fsys.DecodeText(content)), e.ruleID())
	}
	return e.State != Waiting && !e.Cleared
}

func (s *Store) log(e *Entry, settings *config.Config, op, verdict string) error {
	record := audit.Record{
		Event: audit.Approval, Op: op, Verdict: verdict, Request: e.ID, By: e.By, Scope: string(e.Scope), Reason: e.Say,
		Workspace: e.Workspace, Session: e.Session, Dir: e.Dir, Command: e.Command, Part: e.Summary(),
	}
	if len(e.Parts) > 0 {
		record.Rule = e.Parts[0].Rule
	}
	if e.State == Approved {
		record.Grant = strings.Join(e.Gives(e.Scope), "; ")
	}
	return Record(s.user, settings.Audit, record)
}

// Record writes a person's decision to the log of record.Workspace.
func Record(user workspace.User, settings config.Audit, record audit.Record) error {
	log, err := settings.OpenLog(user.StateOf(workspace.Workspace{Root: record.Workspace}))
	if err == nil {
		err = log.Append(record)
	}
	if !settings.Required {
		return nil
	}
	return err
}
