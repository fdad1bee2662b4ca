//go:build unix

package undo

import (
	"cmp"
	"hash/maphash"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
)

// gitPart is a part of git's state.
type gitPart byte

const (
	gitRef   gitPart = 'r' // its value is as in git.Refs
	gitStash gitPart = 's' // named by its commit; its value is how many are older, a space and its message
	gitIndex gitPart = 'i' // one file's git.Staging
)

// gitKey names one thing in git's state. An empty value means that it is not there.
type gitKey struct {
	part gitPart
	// dir is the git folder that holds it.
	dir, name string
}

func (k gitKey) String() string { return string(k.part) + k.dir + "\x00" + k.name }

func parseGitKey(text string) gitKey {
	dir, name, _ := strings.Cut(text[min(1, len(text)):], "\x00")
	return gitKey{gitPart((text + "?")[0]), dir, name}
}

func refKey(repo git.Repo, name string) gitKey {
	if name == git.Head {
		return gitKey{gitRef, repo.GitDir, name}
	}
	return gitKey{gitRef, repo.CommonDir, name}
}

// gist leaves out of a value what may change without its being another.
func (k gitKey) gist(value string) string {
	if k.part == gitStash && value != "" {
		return "there"
	}
	return value
}

func gitChange(key gitKey, old, now string) *record {
	return &record{tag: gitChanged, path: key.String(), state: state{target: old + "\x00" + now}}
}

// netOf returns a number that the reverse change cancels under exclusive or.
func netOf(r *record, seed maphash.Seed) (net uint64) {
	key := parseGitKey(r.path)
	for value := range strings.SplitSeq(r.target, "\x00") {
		net ^= maphash.Comparable(seed, [2]string{r.path, key.gist(value)})
	}
	return net
}

func stashValues(repo git.Repo) map[string]string {
	values := map[string]string{}
	for older, stash := range repo.Stashes() {
		values[stash.Commit] = strconv.Itoa(older) + " " + stash.Message[:min(len(stash.Message), maxCommand)]
	}
	return values
}

// gitRecorder holds git's refs as they were when the call first reached for one.
type gitRecorder struct {
	repos map[string]*touchedRepo // by git folder
	// fresh are the git folders that the call has made.
	fresh []string
}

type touchedRepo struct {
	git.Repo
	refs git.Refs
	// names are the refs that the call has locked. Others may be the user's work.
	names map[string]bool
	// everyRef is set when git does not show which it changes.
	everyRef bool
	// stashes is nil until the call reaches for them.
	stashes map[string]string
}

// noteGit is told of a path that is about to change, and records the ref that it stands for.
func (j *Journal) noteGit(path string) {
	if !j.store.scope.inGit(path) || strings.HasPrefix(path[len(j.store.scope.repo.CommonDir):], "/objects/") {
		return
	}
	repo, rest := j.store.scope.repo.Holding(path)
	if filepath.Base(rest) == git.Head && (strings.HasPrefix(rest, "worktrees/") || strings.HasPrefix(rest, "modules/")) {
		j.git.fresh = append(j.git.fresh, parentOf(path))
	}
	name, inTable := strings.TrimSuffix(rest, ".lock"), strings.HasPrefix(rest, "reftable/")
	isStash := name == git.StashRef || name == "logs/"+git.StashRef
	isRef := name == git.Head || git.IsBranchOrTag(name)
	// git deletes a packed ref before it locks the ref's own file.
	if !inTable && !isStash && !isRef && name != "packed-refs" || fsys.WithinAny(path, j.git.fresh) {
		return
	}
	touched := j.touch(repo)
	if touched == nil {
		return
	}
	if (isStash || inTable) && touched.stashes == nil {
		touched.stashes = stashValues(repo)
		for commit, value := range touched.stashes {
			j.note(&record{tag: gitTouched, path: gitKey{gitStash, repo.CommonDir, commit}.String(), state: state{target: value}})
		}
	}
	switch {
	case inTable && !touched.everyRef:
		touched.everyRef = true
		for name := range touched.refs {
			j.noteRef(touched, name)
		}
	case isRef:
		j.noteRef(touched, name)
	}
}

func (j *Journal) touch(repo git.Repo) *touchedRepo {
	if touched := j.git.repos[repo.GitDir]; touched != nil {
		return touched
	}
	refs, err := repo.Refs()
	if err == nil {
		err = j.ensureOpen()
	}
	if err != nil {
		j.report(err)
		return nil
	}
	if j.git.repos == nil {
		j.git.repos = map[string]*touchedRepo{}
	}
	j.git.repos[repo.GitDir] = &touchedRepo{Repo: repo, refs: refs, names: map[string]bool{}}
	return j.git.repos[repo.GitDir]
}

func (j *Journal) noteRef(repo *touchedRepo, name string) {
	if !repo.names[name] {
		repo.names[name] = true
		j.note(&record{tag: gitTouched, path: refKey(repo.Repo, name).String(), state: state{target: repo.refs[name]}})
	}
}

// noteRefChanges records what has become of the refs that the call reached for.
func (j *Journal) noteRefChanges() {
	noted := map[gitKey]bool{}
	note := func(key gitKey, old, now string) {
		if !noted[key] {
			noted[key] = true
			j.note(gitChange(key, old, now))
		}
	}
	for _, repo := range j.git.repos {
		refs, err := repo.Refs()
		if err != nil || refs[git.Head] == "" { // a worktree that is gone
			continue
		}
		for _, name := range union(repo.refs, refs) {
			if (repo.everyRef || repo.names[name]) && repo.refs[name] != refs[name] {
				note(refKey(repo.Repo, name), repo.refs[name], refs[name])
			}
		}
		if repo.stashes != nil {
			stashes := stashValues(repo.Repo)
			for _, commit := range union(repo.stashes, stashes) {
				if old, now := repo.stashes[commit], stashes[commit]; old == "" || now == "" {
					note(gitKey{gitStash, repo.CommonDir, commit}, old, now)
				}
			}
		}
		// Leaving a branch again is safe only while nobody has added to it.
		if branch, named := strings.CutPrefix(refs[git.Head], git.Symbolic); named && refs[git.Head] != repo.refs[git.Head] {
			defer note(refKey(repo.Repo, branch), refs[branch], refs[branch])
		}
	}
}

func union[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// noteIndex records how a new index differs from the one that it is about to
// replace. One that only has newer file times leaves no record.
func (j *Journal) noteIndex(from, to string) {
	if !strings.HasSuffix(to, "/index") || !j.store.scope.inGit(to) || fsys.WithinAny(to, j.git.fresh) {
		return
	}
	repo, rest := j.store.scope.repo.Holding(to)
	if rest != "index" {
		return
	}
	var batch []byte
	var failure error
	flush := func() {
		if len(batch) > 0 && failure == nil {
			failure = j.withRoom(func() error { return j.commit(batch, int64(len(batch))) })
		}
		batch = batch[:0]
	}
	err := repo.IndexChanges(from, func(name string, old, now git.Staging) {
		if failure == nil {
			failure = j.ensureOpen()
		}
		r := gitChange(gitKey{gitIndex, repo.GitDir, name}, string(old), string(now))
		r.at = j.now()
		if batch = r.append(batch); len(batch) > bufferSize {
			flush()
		}
	})
	flush()
	j.report(cmp.Or(err, failure))
}

// isWorktreeRecord reports whether git keeps a path for one of its other worktrees,
// which would be of no use if it came back without.
func (j *Journal) isWorktreeRecord(path string) bool {
	common := j.store.scope.repo.CommonDir
	return j.store.scope.inGit(path) && fsys.Within(path, common+"/worktrees") && !git.IsTemporary(path) && !fsys.WithinAny(path, j.git.fresh)
}

// Irreversible records that the call does something which undo cannot take back, such as a push.
func (j *Journal) Irreversible(what string) {
	j.note(&record{tag: remark, state: state{target: what[:min(len(what), maxCommand)]}})
}
