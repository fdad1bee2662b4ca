//go:build unix

package undo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
)

// gitValue is one thing in git's state, as it goes back in time.
type gitValue struct {
	was, now string
	// left is what the latest of the calls left.
	left   string
	edited bool
}

// gitReplay is to git's state what replay is to files.
type gitReplay struct {
	scope  *Scope
	values map[gitKey]*gitValue
	// These are today's, by git folder.
	indexes map[string]*git.Index
	refs    map[string]git.Refs
	stashes map[string]map[string]string
}

func newGitReplay(scope *Scope) gitReplay {
	return gitReplay{scope, map[gitKey]*gitValue{}, map[string]*git.Index{}, map[string]git.Refs{}, map[string]map[string]string{}}
}

func (g *gitReplay) repoAt(dir string) git.Repo {
	if !g.scope.inGit(dir) {
		return git.Repo{Root: g.scope.repo.Root, GitDir: dir, CommonDir: dir} // one that has since moved
	}
	repo, _ := g.scope.repo.Holding(filepath.Join(dir, git.Head))
	return repo
}

func (g *gitReplay) refsIn(dir string) git.Refs {
	if _, known := g.refs[dir]; !known {
		g.refs[dir], _ = g.repoAt(dir).Refs() // what cannot be read counts as changed
	}
	return g.refs[dir]
}

func (g *gitReplay) read(key gitKey) string {
	switch key.part {
	case gitRef:
		return g.refsIn(key.dir)[key.name]
	case gitStash:
		if g.stashes[key.dir] == nil {
			g.stashes[key.dir] = stashValues(g.repoAt(key.dir))
		}
		return g.stashes[key.dir][key.name]
	}
	if g.indexes[key.dir] == nil {
		index, _ := g.repoAt(key.dir).Index()
		g.indexes[key.dir] = cmp.Or(index, &git.Index{})
	}
	return string(g.indexes[key.dir].StagingOf(key.name))
}

func (g *gitReplay) takeBack(e event) {
	key := parseGitKey(e.path)
	old, left, known := strings.Cut(e.target, "\x00")
	value := g.values[key]
	if value == nil {
		now := g.read(key)
		if value = (&gitValue{was: now, now: now, left: now}); known {
			value.left = left
		}
		g.values[key] = value
	}
	switch found := key.gist(value.was); {
	case found == key.gist(old) && (old != left || !known):
	case known:
		value.edited = value.edited || found != key.gist(left)
	case key.part == gitRef && value.was == value.now:
		info, err := os.Lstat(filepath.Join(key.dir, key.name))
		value.edited = value.edited || err == nil && info.ModTime().UnixNano() > e.journal.alive
	}
	if known && old == left {
		return // it is only there to be checked
	}
	value.was = old
}

// gitStep takes one thing in git's state back.
type gitStep struct {
	gitKey
	was, now     string
	edited, lost error
}

var errPruned = errors.New("git no longer has its commit")

// steps returns what differs. What is checked out, its branch and the index only
// make sense together, so someone else's change to one holds up all three.
func (g *gitReplay) steps() (steps []gitStep) {
	heldUp := map[string]bool{} // by git folder
	checkedOut := map[gitKey]string{}
	dirs := map[string]bool{}
	for key := range g.values {
		dirs[key.dir], dirs[g.scope.repo.GitDir] = true, true
	}
	for dir := range dirs {
		branch, _ := strings.CutPrefix(g.refsIn(dir)[git.Head], git.Symbolic)
		checkedOut[gitKey{gitRef, g.repoAt(dir).CommonDir, branch}] = dir
		checkedOut[gitKey{gitRef, dir, git.Head}] = dir
	}
	for key, dir := range checkedOut {
		value, head := g.values[key], g.values[gitKey{gitRef, dir, git.Head}]
		staysOut := head == nil || head.was == head.now
		if value != nil && (value.edited && (value.was != value.now || !staysOut) || value.was == "" && value.now != "" && staysOut && g.wasBranchedOff(key)) {
			heldUp[dir] = true
		}
	}
	for key, value := range g.values {
		if key.gist(value.was) == key.gist(value.now) || !fsys.Exists(filepath.Join(key.dir, git.Head)) {
			continue
		}
		s := gitStep{gitKey: key, was: value.was, now: value.now}
		if value.edited || heldUp[checkedOut[key]] || key.part == gitIndex && heldUp[key.dir] {
			s.edited = errChanged
		}
		steps = append(steps, s)
	}
	// HEAD leaves a branch before that is deleted, a deletion frees a name that another ref
	// may need as its folder, and old stashes come back before newer ones.
	slices.SortFunc(steps, func(a, b gitStep) int {
		return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.rank(), b.rank()), strings.Compare(a.name, b.name), strings.Compare(a.dir, b.dir))
	})
	for i, s := range steps {
		if s.part == gitRef && g.repoAt(s.dir).IsPruned(s.was) || s.part == gitStash && s.was != "" && g.repoAt(s.dir).IsPruned(s.name) {
			steps[i].lost = errPruned
		}
	}
	return steps
}

// wasBranchedOff tells a new branch that someone else has since checked out from a repository's first.
func (g *gitReplay) wasBranchedOff(key gitKey) bool {
	for name := range g.refsIn(key.dir) {
		if value := g.values[gitKey{gitRef, key.dir, name}]; strings.HasPrefix(name, git.Branches) && (value == nil || value.was != "") {
			return true
		}
	}
	return false
}

func (s gitStep) rank() int {
	switch {
	case s.part == gitStash && s.was != "":
		older, _ := s.stash()
		return 1 + older
	case s.part == gitRef && s.name == git.Head:
		return -1
	case s.part == gitRef && s.was != "":
		return 1
	}
	return 0
}

func (s gitStep) stash() (older int, message string) {
	number, message, _ := strings.Cut(cmp.Or(s.was, s.now), " ")
	older, _ = strconv.Atoi(number)
	return older, message
}

// subject names what a step changes.
func (s gitStep) subject() string {
	if s.part == gitStash {
		_, message := s.stash()
		return "stash " + strconv.Quote(message)
	} else if branch, ok := strings.CutPrefix(s.name, git.Branches); ok {
		return "branch " + branch
	} else if tag, ok := strings.CutPrefix(s.name, git.Tags); ok {
		return "tag " + tag
	}
	return s.name
}

// shortValue words a ref's value.
func shortValue(value string) string {
	if name, symbolic := strings.CutPrefix(value, git.Symbolic); symbolic {
		return strings.TrimPrefix(name, git.Branches)
	}
	return value[:min(len(value), 8)]
}

// describeGit words steps, with one line for all those in the index.
func describeGit(steps []gitStep) (lines []Planned) {
	staged := map[error]int{}
	for _, s := range steps {
		line := Planned{Action: Restore, Git: s.subject(), Obstacle: cmp.Or(s.lost, s.edited)}
		switch {
		case s.part == gitIndex:
			staged[line.Obstacle]++
			continue
		case s.lost != nil:
			line.Action = Lost
		case s.was == "":
			line.Action = Remove
		case s.part == gitRef:
			line.Git += " to " + shortValue(s.was)
		}
		lines = append(lines, line)
	}
	for _, obstacle := range slices.SortedFunc(maps.Keys(staged), func(a, b error) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }) {
		lines = append(lines, Planned{Action: Restore, Git: "git's index, for " + safetext.Counted(staged[obstacle], "file"), Obstacle: obstacle})
	}
	return lines
}

// restoreGit carries the steps out, and records each first.
func (r *restorer) restoreGit() {
	staging, staged := map[string]map[string]git.Staging{}, map[string][]gitStep{}
	for _, s := range r.gitSteps {
		repo := r.git.repoAt(s.dir)
		err := r.journal.write(gitChange(s.gitKey, s.now, s.was))
		switch older, message := s.stash(); {
		case err != nil:
		case s.part == gitIndex:
			if staging[s.dir] == nil {
				staging[s.dir] = map[string]git.Staging{}
			}
			staging[s.dir][s.name], staged[s.dir] = git.Staging(s.was), append(staged[s.dir], s)
			continue
		case s.part == gitRef:
			err = repo.SetRef(s.name, s.was)
		case s.was == "":
			err = repo.DropStash(s.name)
		default:
			err = repo.InsertStash(git.Stash{Commit: s.name, Message: message}, older)
		}
		r.noteGit(err, s)
	}
	for dir, files := range staging {
		r.noteGit(r.git.repoAt(dir).Restage(files), staged[dir]...)
	}
}

func (r *restorer) noteGit(err error, steps ...gitStep) {
	if err == nil {
		r.gitDone = append(r.gitDone, steps...)
		return
	}
	line := describeGit(steps)[0]
	line.Obstacle = err
	r.Failed = append(r.Failed, line)
}
