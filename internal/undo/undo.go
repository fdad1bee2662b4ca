//go:build unix

package undo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// OnEdits says what to do with paths that have changed since the call, or are in use.
type OnEdits int

// The choices.
const (
	Stop      OnEdits = iota // change nothing at all
	Keep                     // leave those paths, and restore the rest
	Overwrite                // restore them too
)

// Result says what an undo did.
type Result struct {
	// ID names the undo's own entry.
	ID string
	// Done has an Obstacle where someone else's work was overwritten.
	Done []Planned
	// Left is what stays as it is, or else what stopped the undo.
	Left []Planned
	// Failed is what could not be put back.
	Failed []Planned
	// Irreversible lists what the calls did that no undo takes back.
	Irreversible []string
	// Unfinished is set when the next undo will try the failures again.
	Unfinished bool
	Sealed
}

// ErrEdited is returned when Stop stopped an undo. Result.Left says why.
var ErrEdited = errors.New("files have changed since")

// Why something stays.
var (
	errSurvivor = errors.New("it may be the only form of what was not saved")
	errNotEmpty = errors.New("it holds other files")
)

func runningError(entry Entry) error {
	return fmt.Errorf("%s is still changing files; wait for it, or end it with `gsh stop`", entry.ID)
}

// Undo takes entries back, and records that as one new entry. It destroys
// nothing: if it cannot keep what it would remove or overwrite, it does not start.
// The caller holds the store's lock.
func (h *History) Undo(request Request) (Result, error) {
	return h.undo(request, Call{ID: "u" + strings.ToLower(rand.Text()[:5]), Command: request.Command, Kind: ByUndo}, false)
}

// Unfinished returns the latest undo that has more to do.
func (h *History) Unfinished() (Entry, bool) {
	at := slices.IndexFunc(h.Entries, func(e Entry) bool { return e.Unfinished })
	if at < 0 {
		return Entry{}, false
	}
	return h.Entries[at], true
}

// Remainder returns the request that finishes an undo. It replays that undo's
// own journal too, and so finds what is half done.
func (h *History) Remainder(undo Entry, onEdits OnEdits) Request {
	request := Request{Entries: []Entry{undo}, Paths: undo.only, OnEdits: max(onEdits, undo.onEdits), Command: undo.Command}
	for _, id := range undo.Undoes {
		if entry, found := h.Find(id); found {
			request.Entries = append(request.Entries, entry)
		}
	}
	return request
}

// Finish carries on with an undo that was interrupted.
func (h *History) Finish(undo Entry, onEdits OnEdits) (Result, error) {
	return h.undo(h.Remainder(undo, onEdits), undo.Call, true)
}

func (h *History) undo(request Request, call Call, isRetry bool) (Result, error) {
	j := h.store.Begin(call)
	j.onEdits, j.spared = request.OnEdits, []string{call.ID}
	for _, entry := range request.Entries {
		if entry.Running {
			return Result{}, runningError(entry)
		} else if entry.ID != call.ID {
			j.opening, j.spared = append(j.opening, record{tag: undoes, path: entry.ID}), append(j.spared, entry.ID)
		}
	}
	r := &restorer{journal: j, opened: map[string]uint32{}, temporary: temporaryName()}
	err := r.prepare(h, request)
	if err != nil {
		r.relock()
		if j.file != nil {
			_ = removeJournal(j.file.Name())
		}
		j.close()
		return Result{Left: r.Left}, err
	}
	r.run()
	var outcome flags
	// A failure gets one more try, so that it cannot hold up older calls for good.
	if r.Unfinished = len(r.Failed) > r.hopeless && !isRetry || r.outOfRoom; r.Unfinished {
		outcome = unfinished
	}
	r.ID, r.Irreversible, r.Done = call.ID, r.remarks, h.withGit(r.Done, r.gitDone)
	r.Sealed, err = j.seal(outcome)
	return r.Result, err
}

// prepare plans, checks and saves all that will be discarded. It changes no file.
func (r *restorer) prepare(h *History, request Request) (err error) {
	for locked := true; locked; {
		if r.plan, err = h.newPlan(request, false); err != nil {
			return err
		}
		locked = r.unlockUnknown()
	}
	r.makeSteps()
	r.verify()
	if err := r.setAside(); err != nil {
		return err
	}
	for _, path := range r.only {
		r.journal.opening = append(r.journal.opening, record{tag: only, path: path})
	}
	if err := r.journal.ensureOpen(); err != nil {
		return fmt.Errorf("cannot record the undo, so nothing was changed: %w", err)
	}
	for path, mode := range r.opened {
		r.journal.note(&record{tag: chmodded, path: path, state: state{kind: folder, mode: mode}})
	}
	r.ordered = r.sorted()
	r.adoptLookalikes()
	r.findOtherNames()
	for _, s := range r.ordered {
		if err := r.keep(s); err != nil {
			return fmt.Errorf("nothing was undone, because no copy can be kept of %s: %w", s.path, err)
		}
	}
	return nil
}

// setAside takes out of the plan what is to stay as it is.
func (r *restorer) setAside() error {
	isHeldUp := func(s *step) bool { return s.lost == nil && s.obstacle() != nil }
	isGitHeldUp := func(s gitStep) bool { return s.lost == nil && s.edited != nil }
	if r.request.OnEdits != Overwrite {
		for _, s := range r.sorted() {
			if line, worthSaying := s.planned(); isHeldUp(s) && (worthSaying || !isHeldUp(s.leaves)) {
				r.Left = append(r.Left, line)
			}
		}
		r.Left = r.history.withGit(r.Left, slices.DeleteFunc(slices.Clone(r.gitSteps), func(s gitStep) bool { return !isGitHeldUp(s) }))
		if len(r.Left) > 0 && r.request.OnEdits == Stop {
			return ErrEdited
		}
		r.drop(r.linked(isHeldUp))
		r.gitSteps = slices.DeleteFunc(r.gitSteps, isGitHeldUp)
	}
	for _, s := range r.sorted() {
		if line, _ := s.planned(); s.lost != nil {
			r.Failed = append(r.Failed, line)
		}
	}
	hasLosses := len(r.Failed) > 0
	r.drop(r.linked(func(s *step) bool { return s.lost != nil }))
	if hasLosses && r.request.OnEdits != Overwrite {
		for _, s := range r.sorted() {
			if s.was.kind == absent && s.now.kind == regular && s.discards() && !strings.Contains(s.path, "/"+temporaryPrefix) {
				r.Left = append(r.Left, Planned{Action: Remove, Path: s.path, Obstacle: errSurvivor})
				delete(r.steps, s.path)
			}
		}
	}
	r.gitSteps = slices.DeleteFunc(r.gitSteps, func(s gitStep) bool {
		if s.lost != nil {
			r.Failed = append(r.Failed, describeGit([]gitStep{s})...)
		}
		return s.lost != nil
	})
	r.hopeless = len(r.Failed)
	return nil
}
