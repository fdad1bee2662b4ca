//go:build unix

package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"gsh/internal/git"
)

// step takes one path back to what it held.
type step struct {
	path string
	was  version
	now  *present
	// from is where the thing that belongs here is now, if it was moved. A folder comes with its content.
	from *present
	// leaves is the step that takes away what is here now.
	leaves *step
	// edited and lost are as for a node. open names a process that is writing the file.
	edited, lost error
	open         string
	// node is nil where nothing was.
	node *node
}

// discards reports whether the step gets rid of something that is there now.
func (s *step) discards() bool {
	return s.now.kind != absent && s.leaves == nil && !s.onlyMode()
}

// onlyMode reports whether what is there now stays, with another mode.
func (s *step) onlyMode() bool {
	return s.from == nil && s.leaves == nil && s.was.kind == s.now.kind && (s.was.kind == folder || s.was.source == s.now.source && s.was.size == s.now.size)
}

// writes reports whether the step makes a file from saved content.
func (s *step) writes() bool { return s.was.kind == regular && s.from == nil && !s.onlyMode() }

// Request is what to take back.
type Request struct {
	Entries []Entry
	// Paths, if any, are the real paths to which it is limited. git's state is then left alone.
	Paths   []string
	OnEdits OnEdits
	// Command is how the undo is listed.
	Command string
}

// plan is what it takes to undo some entries.
type plan struct {
	*replay
	request Request
	// byFile is set when a moved folder is to be taken apart, and not moved whole.
	byFile bool
	places map[string]*node
	// strays are nodes in a folder that was not there.
	strays []stray
	whole  map[*node]bool
	steps  map[string]*step
	// lookalikes are the paths where another file stays, since it has the right content.
	lookalikes []*step
	// only are the request's paths, and those that were moved to or from them.
	only     []string
	gitSteps []gitStep
}

type stray struct {
	*node
	path string
}

func (h *History) newPlan(request Request, byFile bool) (*plan, error) {
	r, err := h.newReplay(request.Entries)
	if err != nil {
		return nil, err
	}
	p := &plan{replay: r, request: request, byFile: byFile || len(request.Paths) > 0, places: map[string]*node{}, whole: map[*node]bool{}}
	if len(request.Paths) == 0 {
		p.unregisterWorktrees()
	}
	p.place(p.root, "/")
	for i := 0; i < len(p.strays); i++ {
		p.placeStray(p.strays[i])
	}
	return p, nil
}

// unregisterWorktrees has git forget the worktrees that are about to go, or it would refuse to add them again.
func (p *plan) unregisterWorktrees() {
	for path, now := range maps.Clone(p.now) {
		if now.kind != regular || now.node == nil || now.node.kind != absent || now.node.edited != nil || !strings.HasSuffix(path, "/.git") {
			continue
		}
		if repo := git.At(parentOf(path)); repo.Verified && parentOf(repo.GitDir) == p.history.store.scope.repo.CommonDir+"/worktrees" {
			p.clear(p.at(repo.GitDir), func(*node) bool { return true })
			maps.DeleteFunc(p.git.values, func(key gitKey, _ *gitValue) bool { return key.dir == repo.GitDir })
		}
	}
}

// place notes that a node, and what it holds, belongs at path.
func (p *plan) place(n *node, path string) {
	p.places[path] = n
	if n.kind == folder && n.present != nil && n.present.path != path && n.present.kind == folder {
		if p.whole[n] = p.canMoveWhole(n, path); !p.whole[n] {
			p.expand(n)
		}
	}
	for name, child := range n.children {
		if below := strings.TrimSuffix(path, "/") + "/" + name; n.kind == folder || child.kind == absent {
			p.place(child, below)
		} else {
			p.strays = append(p.strays, stray{child, below})
		}
	}
}

// placeStray leaves where it is now what someone else has put into a call's folder.
func (p *plan) placeStray(s stray) {
	if s.present != nil {
		s.path = s.present.path
	}
	if occupant := p.places[s.path]; occupant != nil && occupant.kind != absent {
		s.markEdited(errChanged)
	} else {
		p.place(s.node, s.path)
	}
}

func (p *plan) canMoveWhole(n *node, path string) bool {
	isOpaque := !p.history.store.scope.Covers(n.present.path, true) && !p.history.store.scope.Covers(path, true)
	if p.byFile && !isOpaque || len(n.children) > 0 || p.presentAt(path).kind != absent || !onOneMount(p.replay, n.present, path) {
		return false
	}
	// Nothing may belong below the name that it leaves.
	above := p.root
	for name := range strings.SplitSeq(n.present.path[1:], "/") {
		if above = above.children[name]; above == nil || above.kind != folder {
			return above != nil && len(above.children) == 0
		}
	}
	return false
}

func onOneMount(r *replay, from *present, to string) bool {
	for above := range upward(parentOf(to)) {
		if found := r.presentAt(above); found.kind == folder {
			return found.mount == from.mount
		}
	}
	return true
}

// makeSteps compares the tree as it was with today's.
func (p *plan) makeSteps() {
	p.steps = map[string]*step{}
	for path, n := range p.places {
		if p.isMoved(n, path) {
			s := p.stepAt(path)
			s.from, p.stepAt(n.present.path).leaves = n.present, s
		}
	}
	for path := range p.places {
		p.presentAt(path)
	}
	for path, now := range maps.Clone(p.now) {
		if p.steps[path] != nil || now.node == nil && p.places[path] == nil {
			continue
		}
		switch s := p.stepAt(path); {
		case now.kind == unknown && s.was.kind == unknown, s.was.kind == special && s.node.present == now && now.kind == special:
			delete(p.steps, path)
		case !p.sameContent(&s.was, &now.version) || relinked(s.was.state, now.state) && p.canRelink(s.was, now):
		default:
			if now.kind == regular && !now.shared && !now.id.is(s.was.id) {
				p.lookalikes = append(p.lookalikes, s)
			}
			if s.was.source = now.source; s.was.mode == now.mode {
				delete(p.steps, path)
			}
		}
	}
	for path, s := range p.steps {
		if s.was.kind == special && s.from == nil {
			if s.was = (version{}); s.now.kind == absent {
				delete(p.steps, path)
			}
		}
		if s.now.node == nil && s.discards() {
			s.edited = errChanged
		}
	}
	if len(p.request.Paths) > 0 {
		p.limit()
	} else {
		p.gitSteps = p.git.steps()
	}
}

// canRelink reports whether a file that has the right content is worth making again, for its hard links.
func (p *plan) canRelink(was version, now *present) bool {
	return was.source.storage != inPlace && was.exists() && !p.originOf(was.id).is(p.originOf(now.id))
}

// isMoved reports whether a node only has to get its old name back.
func (p *plan) isMoved(n *node, path string) bool {
	switch {
	case n.present == nil || n.present.path == path || n.kind == absent || n.kind == unknown:
		return false
	case n.kind == folder:
		return p.whole[n]
	}
	return onOneMount(p.replay, n.present, path) && p.sameContent(&n.version, &n.present.version) &&
		(!relinked(n.state, n.present.state) || !p.canRelink(n.version, n.present))
}

func (p *plan) stepAt(path string) *step {
	s := p.steps[path]
	if s == nil {
		s = &step{path: path, now: p.presentAt(path), node: p.places[path]}
		if s.now.node != nil {
			s.edited = s.now.node.edited
		}
		if s.node != nil {
			s.was, s.edited = s.node.version, cmp.Or(s.node.edited, s.edited)
		}
		p.steps[path] = s
	}
	return s
}

// linked returns the steps that pass a test, with those that a rename or a database ties to them.
func (p *plan) linked(test func(*step) bool) map[*step]bool {
	partners := map[*step][]*step{}
	tie := func(s, other *step) {
		if other != nil && other != s {
			partners[s], partners[other] = append(partners[s], other), append(partners[other], s)
		}
	}
	for _, s := range p.steps {
		// A SQLite database is damaged by a log from another moment.
		if database, isLog := strings.CutSuffix(s.path, "-wal"); isLog {
			tie(s, p.steps[database])
			tie(s, p.steps[database+"-shm"])
		}
		if s.node == nil || s.node.present == nil || s.was.kind == absent || s.was.kind == folder && s.from == nil {
			continue
		}
		tie(s, p.steps[s.node.present.path])
	}
	found := map[*step]bool{}
	var add func(*step)
	add = func(s *step) {
		if !found[s] {
			found[s] = true
			for _, other := range partners[s] {
				add(other)
			}
		}
	}
	for _, s := range p.steps {
		if test(s) {
			add(s)
		}
	}
	return found
}

func (p *plan) drop(steps map[*step]bool) {
	maps.DeleteFunc(p.steps, func(_ string, s *step) bool { return steps[s] })
}

// limit keeps the steps for the request's paths, and for the folders that those need.
func (p *plan) limit() {
	asked := pathSetOf(p.request.Paths)
	chosen := p.linked(func(s *step) bool {
		return asked.holds(s.path) || s.was.kind == folder && s.node.present != nil && asked.holds(s.node.present.path)
	})
	p.only = slices.Clone(p.request.Paths)
	for _, s := range slices.Collect(maps.Keys(chosen)) {
		if !asked.holds(s.path) {
			p.only = append(p.only, s.path)
		}
		for above := range upward(parentOf(s.path)) {
			if maker := p.steps[above]; maker != nil && s.was.kind != absent && maker.now.kind == absent && maker.from == nil {
				chosen[maker] = true
			}
		}
	}
	maps.DeleteFunc(p.steps, func(_ string, s *step) bool { return !chosen[s] })
}

// verify finds what cannot come back, and what is in use.
func (p *plan) verify() {
	var names map[string]string
	for _, s := range p.steps {
		if s.was.kind == unknown || s.writes() {
			s.lost = p.whyLost(s)
		}
		if s.now.kind == regular && s.discards() && isBeingWritten(s.path) {
			if names == nil {
				names = holders()
			}
			s.open = cmp.Or(names[s.path], "another process")
		}
	}
}

func (p *plan) whyLost(s *step) error {
	if s.was.kind == unknown {
		return cmp.Or(s.node.lost, errNotSaved)
	}
	switch storage := s.was.source.storage; {
	case storage == nowhere && s.was.size > 0, storage != nowhere && !s.was.exists():
		// An undo hands a large file back, and the undo of that has it again.
		saved, found := p.find(s.was.state)
		if !found {
			return errNotSaved
		}
		s.was.source = saved
	case storage == linked:
		switch kept := glance(s.was.source.path); {
		case kept.modified == s.was.modified, s.node.isCut:
		case !s.was.shared: // a process that had it open went on writing
			s.was.size, s.was.summed = kept.size, false
		case kept.size <= s.was.size:
			return errors.New("it was changed afterwards under another name")
		}
	case storage == inline:
		if _, err := s.was.copyTo(io.Discard, p.buffer); err != nil {
			return errDamaged
		}
	}
	return nil
}

// sorted returns the steps, a folder before its content.
func (p *plan) sorted() []*step {
	return slices.SortedFunc(maps.Values(p.steps), func(a, b *step) int { return strings.Compare(a.path, b.path) })
}

// Action is what an undo does at a path.
type Action string

// The actions.
const (
	Restore  Action = "restore"
	Remove   Action = "remove"
	MoveBack Action = "move"
	// Lost is for what cannot be brought back.
	Lost Action = "lost"
)

// Planned is something that an undo would change.
type Planned struct {
	Action Action
	// Path is empty for git's state, which Git then describes. From is for MoveBack.
	Path, From, Git string
	// Obstacle is why it is Lost, or why the undo would stop.
	Obstacle error
}

func (s *step) obstacle() error {
	if s.open != "" {
		return fmt.Errorf("it is open for writing in %s", s.open)
	}
	return s.edited
}

// planned describes a step, unless another says it all.
func (s *step) planned() (_ Planned, worthSaying bool) {
	switch {
	case s.lost != nil:
		return Planned{Action: Lost, Path: s.path, Obstacle: s.lost}, true
	case s.from != nil:
		return Planned{Action: MoveBack, Path: s.path, From: s.from.path, Obstacle: s.obstacle()}, true
	case s.was.kind == absent:
		return Planned{Action: Remove, Path: s.path, Obstacle: s.obstacle()}, s.leaves == nil
	}
	return Planned{Action: Restore, Path: s.path, Obstacle: s.obstacle()}, true
}

// Plan tells what Undo would do, and what it cannot take back.
func (h *History) Plan(request Request) (planned []Planned, irreversible []string, err error) {
	p, err := h.newPlan(request, false)
	if err != nil {
		return nil, nil, err
	}
	p.makeSteps()
	p.verify()
	for _, s := range p.sorted() {
		if line, worthSaying := s.planned(); worthSaying {
			planned = append(planned, line)
		}
	}
	return h.withGit(planned, p.gitSteps), p.remarks, nil
}

// withGit adds the lines for git's state, in place of those for git's own files.
func (h *History) withGit(lines []Planned, steps []gitStep) []Planned {
	count := len(lines)
	if lines = slices.DeleteFunc(lines, func(line Planned) bool { return h.store.scope.inGit(line.Path) }); len(lines) < count {
		lines = append(lines, Planned{Action: Restore, Git: "git's record of a merge, a rebase or a worktree"})
	}
	return append(lines, describeGit(steps)...)
}
