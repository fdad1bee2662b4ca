//go:build unix

package undo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

// Why a path has something on it that the undone calls did not put there.
var (
	errChanged  = errors.New("changed again since")
	errByOthers = errors.New("another process wrote it, or had it open, during the call")
)

// Why a file cannot come back.
var (
	errNotSaved = errors.New("its content was not saved")
	errDamaged  = errors.New("the saved copy is damaged")
)

// node is a place in the tree as it was. It starts as what is there now, and
// travels with the renames that are taken back.
type node struct {
	version
	// present is what the node is now, if it has a place in today's tree.
	present  *present
	children map[string]*node
	// edited says why taking the node back would also take back someone else's work.
	edited error
	// lost says why its content is missing, when there is more to say than errNotSaved.
	lost error
	// isCut is set when its content is only the start of its source.
	isCut bool
	// left is what the latest of the calls left there, where that is known.
	left *state
	// changedBy is the journal whose change to the node is being taken back.
	changedBy *journalFile
}

// present is a path in today's tree.
type present struct {
	version
	path string
	// node is set once the replay has reached it.
	node *node
	// saved is set once an undo has kept it.
	saved source
}

// replay is a view of the tree that goes back in time.
type replay struct {
	comparer
	history *History
	root    *node
	now     map[string]*present
	git     gitReplay
	remarks []string
	// later is read only when it is needed.
	later *laterRecords
	since int64
}

// event is a record, and the journal that holds it.
type event struct {
	*record
	journal *journalFile
}

// newReplay takes back the entries in memory.
func (h *History) newReplay(entries []Entry) (*replay, error) {
	r := &replay{comparer: newComparer(h.store.MaxFileSize), history: h, now: map[string]*present{}}
	r.root = r.load("/")
	r.git = newGitReplay(h.store.scope)
	var events []event
	for _, entry := range entries {
		for _, journal := range entry.journals {
			records, err := journal.records()
			if errors.Is(err, fs.ErrNotExist) {
				continue // a tool's that came to nothing
			} else if err != nil {
				return nil, fmt.Errorf("cannot read %s: %w", journal.path, err)
			}
			events = append(events, eventsOf(journal, records, pathSetOf(entry.alreadyUndone))...)
		}
	}
	// Calls can overlap, so the order is that of the records.
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	if len(events) > 0 {
		r.since = events[0].at
	}
	for _, e := range slices.Backward(events) {
		r.takeBack(e)
	}
	slices.Reverse(r.remarks)
	return r, nil
}

// eventsOf leaves out the changes that came to nothing, or have been undone.
func eventsOf(journal *journalFile, records []record, undone pathSet) (events []event) {
	const changed, changedAndUndone = 1, 2
	outcomes := map[int64]int{}
	for i := range records {
		if r := &records[i]; r.tag == after {
			if outcomes[r.ref] = changed; undone.holds(r.path) {
				outcomes[r.ref] = changedAndUndone
			}
		}
	}
	for i := range records {
		r := &records[i]
		if r.isChange() && undone.holds(r.path) {
			outcomes[r.offset] = changedAndUndone
		}
		switch {
		case r.isChange() && (outcomes[r.offset] == changed || outcomes[r.offset] == 0 && !journal.sealed),
			r.tag == after && outcomes[r.ref] == changed && journal.sealed,
			r.tag == gitChanged, r.tag == remark, r.tag == gitTouched && !journal.sealed:
			events = append(events, event{r, journal})
		}
	}
	return events
}

// pathSet holds paths, each with everything below it.
type pathSet map[string]bool

func pathSetOf(paths []string) pathSet {
	set := make(pathSet, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

func (s pathSet) holds(path string) bool {
	if len(s) > 0 {
		for above := range upward(path) {
			if s[above] {
				return true
			}
		}
	}
	return s["/"]
}

// presentAt returns what a path holds now.
func (r *replay) presentAt(path string) *present {
	p := r.now[path]
	if p == nil {
		p = &present{path: path}
		if path == "/" {
			p.kind = folder
		} else if above := r.presentAt(parentOf(path)).kind; above == folder || above == unknown {
			p.version = version{glance(path), source{storage: inPlace, path: path}}
		}
		r.now[path] = p
	}
	return p
}

func (r *replay) load(path string) *node {
	p := r.presentAt(path)
	p.node = &node{version: p.version, present: p}
	return p.node
}

func (r *replay) child(parent *node, name string) *node {
	n := parent.children[name]
	if n == nil {
		if n = (&node{}); parent.present != nil {
			n = r.load(filepath.Join(parent.present.path, name))
		}
		parent.adopt(name, n)
	}
	return n
}

func (n *node) adopt(name string, child *node) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	n.children[name] = child
}

func (r *replay) at(path string) *node {
	n := r.root
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			n = r.child(n, name)
		}
	}
	return n
}

func (r *replay) put(path string, n *node) { r.at(parentOf(path)).adopt(filepath.Base(path), n) }

// expand loads all that a folder holds now.
func (r *replay) expand(n *node) {
	if n.present != nil && n.present.kind == folder {
		names, _ := fsys.ListNoLinks(n.present.path) // one that cannot be read counts as empty
		for _, name := range names {
			r.child(n, name)
		}
	}
}

func (n *node) markEdited(why error) { n.edited = cmp.Or(n.edited, why) }

func (r *replay) takeBack(e event) {
	switch e.tag {
	case gitChanged, gitTouched:
		r.git.takeBack(e)
	case remark:
		r.remarks = append(r.remarks, e.target)
	case after:
		r.check(r.at(e.path), e)
	case moved, exchanged:
		r.moveBack(e)
	default:
		r.changeBack(r.at(e.path), e)
	}
}

// check compares a node with what a call left there.
func (r *replay) check(n *node, e event) {
	if e.flags&byOthers != 0 {
		n.markEdited(errByOthers)
	}
	// Of two calls that changed it at once, only the later knows how it ended.
	if n.changedBy != nil && n.changedBy != e.journal || e.kind == unknown || n.kind == unknown {
		return
	}
	left := &version{state: e.state}
	switch n.changedBy = e.journal; {
	case e.flags&anyContent != 0:
		if n.kind != e.kind || n.mode != e.mode {
			n.markEdited(errChanged)
		}
		return
	case e.flags&heldOpen != 0 && n.holds(e.id):
		return
	case !r.same(&n.version, left):
		n.markEdited(errChanged)
	}
	n.left = cmp.Or(n.left, &left.state)
}

func (r *replay) changeBack(n *node, e event) {
	if !e.journal.sealed && !r.wasLeftBy(n, e) {
		return
	}
	switch n.changedBy = nil; e.tag {
	case before:
		n.version, n.lost, n.isCut = r.savedBy(e), nil, false
	case chmodded:
		if n.kind == e.kind {
			n.mode = e.mode
		}
	case grown:
		sum, err := n.sumOfEnd(e.size, r.buffer)
		if n.kind != regular || n.size < e.size || err != nil || sum != e.sum {
			n.source = source{}
		}
		n.state, n.isCut = e.state, true
	}
}

// wasLeftBy stands in for check where a journal was never sealed, and reports
// whether there is anything to take back. It goes by the file's time.
func (r *replay) wasLeftBy(n *node, e event) bool {
	if next, found := r.laterRecords().next(e); found && e.journal.isTool && e.tag == before {
		earlier, later := e.versionIn(e.journal.path), next.versionIn(next.journal.path)
		if next.modified == e.modified && r.same(&earlier, &later) {
			return false // the agent never ran it
		}
	}
	isInTime := func(s state) bool { return max(s.modified, s.id.born) <= e.journal.alive }
	if e.tag == chmodded || n.kind == folder || isInTime(n.state) {
		return true
	}
	// An undo of a later call gives the same content a new time.
	if !slices.ContainsFunc(r.laterRecords().bySize[n.size], func(later event) bool {
		saved := later.versionIn(later.journal.path)
		return later.at > e.at && later.journal != e.journal && isInTime(later.state) && r.sameContent(&saved, &n.version)
	}) {
		n.markEdited(errChanged)
	}
	return true
}

func (r *replay) moveBack(e event) {
	from, to := r.at(e.path), r.at(e.target)
	from.changedBy, to.changedBy = nil, nil
	switch isBeyond := e.flags&fromBeyond != 0; {
	case !e.journal.sealed && from.kind != absent && (to.kind == absent || r.originOf(from.id).is(r.originOf(e.id))),
		from.holds(e.id) && e.tag == moved && to.kind == absent:
		return // it failed, or has been taken back
	case e.tag == exchanged:
		r.put(e.path, to)
		r.put(e.target, from)
		return
	case e.flags&toBeyond != 0 && !to.holds(e.id), to.kind == absent:
		if from.kind != absent && !isBeyond {
			from.markEdited(errChanged)
		} else if from.kind == absent && !isBeyond {
			from.kind, from.lost = unknown, fmt.Errorf("it was moved to %s, and is no longer there", filepath.Base(e.target))
		}
		return
	case isBeyond && (from.kind != absent || r.at(parentOf(e.path)).kind != folder):
		// Its old place is not undo's to clear. Unless a tool can make it again, it counts as new.
		if e.flags&toBeyond == 0 {
			r.clear(to, func(n *node) bool {
				return n.present == nil || r.history.store.scope.Covers(n.present.path, n.kind == folder)
			})
		}
		return
	}
	r.merge(from, to)
	r.put(e.path, to)
	r.put(e.target, &node{})
}

// clear marks a node and what it holds as not there yet, as far as they pass a test.
func (r *replay) clear(n *node, test func(*node) bool) {
	if !test(n) {
		return
	}
	r.expand(n)
	for _, child := range n.children {
		r.clear(child, test)
	}
	n.version = version{}
}

// merge puts a node that is going back in the place of one that someone else has
// made since. Two folders become one.
func (r *replay) merge(occupant, returning *node) {
	switch {
	case occupant.kind == absent:
	case occupant.kind != folder || returning.kind != folder:
		occupant.markEdited(errChanged)
		returning.markEdited(errChanged)
	default:
		r.expand(occupant)
		for name, child := range occupant.children {
			if other := r.child(returning, name); other.kind == absent && child.kind != absent {
				returning.adopt(name, child)
			} else {
				r.merge(child, other)
			}
		}
	}
}
