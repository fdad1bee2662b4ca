//go:build unix

package undo

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"gsh/internal/git"
)

// Changes is the net effect of some entries.
type Changes struct {
	// Files are sorted by name. Folders are left out, as in git.
	Files []FileChange
	Refs  []RefChange
	// Commits are those that the entries made, oldest first.
	Commits      []git.Commit
	Irreversible []string
}

// FileChange is one file before and after. The paths differ if it was moved.
type FileChange struct {
	Old, New Side
	// EditedSince is set when New is the file as it is now, with someone else's changes.
	EditedSince bool
}

// Side is a file, or a symbolic link, at one moment. Path is empty when there was none.
type Side struct {
	Path    string
	version version
}

// RefChange is a ref or a stash before and after. A value is empty where there was none.
type RefChange struct {
	// Name is as in "branch main", "tag v1" or "HEAD".
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// Path returns the file's latest name.
func (c FileChange) Path() string { return cmp.Or(c.New.Path, c.Old.Path) }

// SameContent reports whether only the name or the mode has changed. It reads nothing.
func (c FileChange) SameContent() bool {
	return c.Old.Path != "" && c.New.Path != "" && c.Old.version.source == c.New.version.source &&
		c.Old.Size() == c.New.Size() && c.Old.version.target == c.New.version.target
}

// Size is the length of the content.
func (s Side) Size() int64 { return s.version.size + int64(len(s.version.target)) }

// GitMode is the mode as git writes it.
func (s Side) GitMode() string {
	switch {
	case s.version.kind == symlink:
		return "120000"
	case s.version.mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// Content returns the file's content, or where the link points.
func (s Side) Content() ([]byte, error) {
	if s.version.kind == unknown {
		return nil, errNotSaved
	} else if s.version.size == 0 {
		return []byte(s.version.target), nil
	}
	var content bytes.Buffer
	_, err := s.version.copyTo(&content, make([]byte, min(s.version.size, bufferSize)))
	return content.Bytes(), err
}

// Changes works out what the entries changed, at or below paths if any are given.
func (h *History) Changes(entries []Entry, paths []string) (Changes, error) {
	p, err := h.newPlan(Request{Entries: entries}, true)
	if err != nil {
		return Changes{}, err
	}
	changes, asked := Changes{Irreversible: p.remarks}, pathSetOf(paths)
	for _, change := range p.fileChanges() {
		if len(paths) == 0 || change.Old.Path != "" && asked.holds(change.Old.Path) || asked.holds(change.Path()) {
			changes.Files = append(changes.Files, change)
		}
	}
	slices.SortFunc(changes.Files, func(a, b FileChange) int {
		// At one path, what goes comes before what takes its place.
		return cmp.Or(strings.Compare(a.Path(), b.Path()), strings.Compare(a.New.Path, b.New.Path))
	})
	if len(paths) == 0 && len(entries) > 0 {
		since := slices.MinFunc(entries, func(a, b Entry) int { return a.Started.Compare(b.Started) }).Started
		changes.Refs, changes.Commits = p.git.changes(since)
	}
	return changes, nil
}

func (p *plan) fileChanges() (changes []FileChange) {
	scope := p.history.store.scope
	side := func(path string, v version) Side {
		if v.kind != regular && v.kind != symlink && v.kind != unknown || !scope.Covers(path, false) {
			return Side{}
		}
		return Side{path, v}
	}
	// First by path, and then a removal and a creation that are one node make a move.
	before, after := p.places, map[string]*node{}
	for path, now := range p.now {
		if now.node != nil {
			after[path] = now.node
		}
	}
	done := map[string]bool{}
	var all []FileChange
	for _, path := range union(before, after) {
		var change FileChange
		if n := before[path]; n != nil {
			change.Old = side(path, n.version)
		}
		if n := after[path]; n != nil {
			var left version
			left, change.EditedSince = p.leftAt(n)
			change.New = side(path, left)
		}
		all = append(all, change)
	}
	byPath := map[string]*FileChange{}
	for i := range all {
		byPath[all[i].Path()] = &all[i]
	}
	for i := range all {
		source := &all[i]
		if n := before[source.Old.Path]; n != nil && source.New.Path == "" && n.present != nil {
			if target := byPath[n.present.path]; target != nil && target.Old.Path == "" && target.New.version.kind == source.Old.version.kind {
				target.Old, done[source.Old.Path] = source.Old, true
			}
		}
	}
	for _, change := range all {
		was, left := &change.Old.version, &change.New.version
		if change.Path() == "" || change.New.Path == "" && done[change.Old.Path] {
			continue
		}
		if change.Old.Path != "" && change.New.Path != "" && p.sameContent(was, left) {
			if was.source = left.source; change.Old.Path == change.New.Path && change.Old.GitMode() == change.New.GitMode() {
				continue
			}
		} else if was.kind == regular && was.source.storage != inPlace && !was.exists() {
			was.source, _ = p.find(was.state)
		}
		changes = append(changes, change)
	}
	return changes
}

// leftAt returns what the calls left at a node. If someone else has changed that
// and no later call saved it, it returns what is there now.
func (p *plan) leftAt(n *node) (left version, isNow bool) {
	now := n.present.version
	if n.left == nil || p.same(&version{state: *n.left}, &now) {
		return now, false
	}
	left.state = *n.left
	var found bool
	if left.kind != regular || left.size == 0 {
		return left, false
	} else if left.source, found = p.find(left.state); found {
		return left, false
	}
	return now, true
}

// changes returns what became of the refs and stashes, and the commits that are new.
func (g *gitReplay) changes(since time.Time) (changes []RefChange, commits []git.Commit) {
	var tips []string
	known := git.Refs{}
	for key, value := range g.values {
		if key.part == gitIndex || key.gist(value.was) == key.gist(value.left) {
			continue
		}
		s := gitStep{gitKey: key, was: value.was, now: value.left}
		change := RefChange{s.subject(), shortValue(s.was), shortValue(s.now)}
		if key.part == gitStash && s.was == "" {
			change.After = shortValue(key.name)
		} else if key.part == gitStash {
			change.Before = shortValue(key.name)
		} else if known[key.name] = value.was; value.left != "" && !strings.HasPrefix(value.left, git.Symbolic) {
			tips = append(tips, value.left)
		}
		changes = append(changes, change)
	}
	slices.SortFunc(changes, func(a, b RefChange) int { return strings.Compare(a.Name, b.Name) })
	if len(tips) == 0 {
		return changes, nil
	}
	var earlier []string
	for _, value := range known {
		if value != "" && !strings.HasPrefix(value, git.Symbolic) {
			earlier = append(earlier, value)
		}
	}
	// A new branch starts from the one that was checked out.
	if branch, named := strings.CutPrefix(known[git.Head], git.Symbolic); named && known[branch] == "" {
		if commit := g.refsIn(g.scope.repo.GitDir)[branch]; commit != "" && !slices.Contains(tips, commit) {
			earlier = append(earlier, commit)
		}
	}
	commits, _ = g.scope.repo.CommitsSince(since, tips, earlier) // the refs say enough without
	return changes, commits
}
