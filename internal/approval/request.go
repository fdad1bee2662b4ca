package approval

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"gsh/internal/config"
	"gsh/internal/draft"
	"gsh/internal/sys/safetext"
	"gsh/policy"
)

// Request is what one call wants approved. Its findings share one prompt.
type Request struct {
	Workspace, Session, Dir, Command string
	// Project and RulesLocked are as in [Entry], and Agent names the caller.
	Project, Agent string
	RulesLocked    bool
	Findings       []policy.Finding
	// For is the command that gets what the first finding needs, when that is on
	// behalf of one of its descendants.
	For *policy.Finding
	// Writes are changes to protected files, which the yes itself makes.
	Writes []draft.Change
}

// Answer is how a request ended for the call that made it.
type Answer struct {
	Approved bool
	// Waiting is set when the request is filed and `gsh approve ID` can still grant it.
	Waiting bool
	// Say is the person's sentence for the agent. While Waiting it comes from
	// an earlier no to the same thing.
	ID, Say, By string
}

// Rejection is File's error for something that the person has said no to.
type Rejection struct{ Say string }

func (r *Rejection) Error() string {
	if r.Say == "" {
		return "the user has already said no to this"
	}
	return "the user has already said no to this: " + r.Say
}

const (
	pollInterval = 25 * time.Millisecond
	// maxWaiting bounds a workspace's requests; the oldest make room.
	maxWaiting = 100
	maxText    = 64 << 10
)

// File leaves a request for access, such as a host, without waiting. The same
// request gets the same id. The error is a *Rejection while a no stands.
func (s *Store) File(r Request) (id string, err error) {
	err = s.change(suffix(r.Workspace), func(entries []*Entry) error {
		if no := lastRejection(entries, r, true); no != nil {
			return &Rejection{no.Say}
		}
		entry, err := s.file(entries, r, true, s.spentBy(r))
		if err == nil {
			id = entry.ID
		}
		return err
	})
	return id, err
}

// Ask files the request. While someone runs `gsh watch` it waits for their
// answer, though not for ever.
func (s *Store) Ask(ctx context.Context, r Request) (Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	var id string
	for {
		answer, entry, err := s.advance(r, id, false)
		if err != nil || !answer.Waiting || ctx.Err() != nil || !s.Watched() {
			return answer, err
		}
		id = entry.ID
		for polls := 0; polls < 20 && ctx.Err() == nil && !entry.changed(); polls++ {
			time.Sleep(pollInterval)
		}
	}
}

// advance settles the request if it can be, and otherwise makes sure that it is
// filed. id is the entry that the caller has been waiting on, if any, and
// attended is set when the caller itself is about to ask a person.
func (s *Store) advance(r Request, id string, attended bool) (answer Answer, waiting *Entry, err error) {
	err = s.change(suffix(r.Workspace), func(entries []*Entry) error {
		granted, by, err := s.claim(entries, r)
		if err != nil || len(granted) == len(r.Findings) {
			answer = Answer{Approved: err == nil, ID: id, By: by}
			return err
		}
		own, no := find(entries, func(e *Entry) bool { return e.ID == id }), lastRejection(entries, r, false)
		if own != nil && own.State == Rejected {
			no = own
		}
		// A no reaches the calls that waited for it, or else the next one.
		// After that the question may be put again, since minds change.
		if no != nil && (no == own || !no.Told) {
			answer, no.Told = Answer{ID: no.ID, Say: no.Say, By: no.By}, true
			return s.save(no)
		}
		var spent []Part
		if !attended && !s.watched() {
			// The call is about to fail, and its repeat will need again what it has
			// used up. Otherwise a line with two questions could never be run.
			spent = s.spentBy(r)
		}
		if waiting, err = s.file(entries, r, false, spent); err != nil {
			return err
		}
		answer = Answer{Waiting: true, ID: waiting.ID}
		if no != nil {
			answer.Say = no.Say
		}
		waiting.seen, err = os.Stat(waiting.path)
		return err
	})
	return answer, waiting, err
}

// changed reports whether the entry has been answered or removed since advance returned it.
func (e *Entry) changed() bool {
	now, err := os.Stat(e.path)
	return err != nil || now.Size() != e.seen.Size()
}

func lastRejection(entries []*Entry, r Request, lasting bool) *Entry {
	asked := subject(r)
	for _, e := range slices.Backward(entries) {
		sameLine := !lasting && e.Command == r.Command && e.Dir == r.Dir
		if e.State == Rejected && !e.Cleared && e.Lasting == lasting && (e.Subject == asked || sameLine) {
			return e
		}
	}
	return nil
}

func (s *Store) file(entries []*Entry, r Request, lasting bool, spent []Part) (*Entry, error) {
	asked := subject(r)
	waiting := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.State != Waiting })
	if same := find(waiting, func(e *Entry) bool { return e.Subject == asked && e.Session == r.Session }); same != nil {
		_ = os.Chtimes(same.path, time.Time{}, s.now()) // at worst it looks older than it is
		return same, nil
	}
	for _, old := range waiting[:max(len(waiting)+1-maxWaiting, 0)] {
		os.Remove(old.path)
	}
	entry, err := s.newEntry(r, lasting, spent)
	if err == nil {
		err = s.save(entry)
	}
	if err == nil && s.OnFiled != nil {
		s.OnFiled(entry)
	}
	return entry, err
}

func storedText(text string) string { return safetext.Shorten(text, maxText) }

func (s *Store) newEntry(r Request, lasting bool, spent []Part) (*Entry, error) {
	id, err := s.newID()
	if err != nil {
		return nil, err
	}
	entry := &Entry{
		Version: formatVersion, ID: id, State: Waiting, Subject: subject(r), Lasting: lasting, RulesLocked: r.RulesLocked,
		Workspace: r.Workspace, Project: r.Project, Session: r.Session, Agent: r.Agent, Dir: r.Dir, Command: storedText(r.Command),
		ConfigFile: config.UserFile(s.user, os.Environ()), Filed: s.now(), Expires: s.now().Add(waitingLife),
		Writes: r.Writes, path: s.path(id, r.Workspace),
	}
	// What is tied neither to a command nor to the line could not be found again.
	entry.Single = lasting && len(r.Command) <= maxText && !slices.ContainsFunc(r.Findings, func(f policy.Finding) bool { return len(f.Args) == 0 && !opens(f) })
	for i, f := range r.Findings {
		if slices.ContainsFunc(entry.Parts, func(p Part) bool { return p.covers(r, f) }) {
			continue
		}
		part := s.partOf(r, f)
		if i == 0 && r.For != nil {
			part.For = digest(r.For.Key, r.For.Dir)
		}
		entry.Parts = append(entry.Parts, part)
	}
	entry.Parts = append(entry.Parts, spent...)
	return entry, nil
}

func (s *Store) partOf(r Request, f policy.Finding) Part {
	part := Part{
		Identity: identity(r, f), Text: storedText(cmp.Or(f.Text, r.Command)), Dir: cmp.Or(f.Dir, r.Dir),
		Rule: f.Rule, Reason: storedText(f.Reason), Needs: f.Needs, Editable: f.Editable, Opens: opens(f),
	}
	rule := f.Always
	if rule.Action == policy.Allow && (len(rule.Command) > 0 || rule.Grant.Widens()) && config.CheckWritable(rule, s.user) == nil {
		part.Always = &rule
	}
	return part
}
