package git

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// The names of refs.
const (
	Head     = "HEAD"
	Branches = "refs/heads/"
	Tags     = "refs/tags/"
	StashRef = "refs/stash"
	// Symbolic starts the value of a ref that names another.
	Symbolic = "ref: "
)

// Refs maps HEAD, the branches and the tags to an object's id, or to Symbolic and a ref.
type Refs map[string]string

// IsBranchOrTag reports whether a ref is one of those.
func IsBranchOrTag(name string) bool {
	return strings.HasPrefix(name, Branches) || strings.HasPrefix(name, Tags)
}

// usesReftable reports whether the refs are in a format that only git can read.
func (r Repo) usesReftable() bool { return fsys.Exists(filepath.Join(r.CommonDir, "reftable")) }

// Refs reads the refs as they are now.
func (r Repo) Refs() (Refs, error) {
	if r.usesReftable() {
		return r.listRefs()
	}
	packed, err := fsys.Read(filepath.Join(r.CommonDir, "packed-refs"), maxIndexSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs := parseRefs(string(packed))
	loose := func(name, path string) {
		content, _ := fsys.Read(path, 4096)
		if value := strings.TrimSpace(string(content)); isRefValue(value) {
			refs[name] = value
		}
	}
	loose(Head, filepath.Join(r.GitDir, Head))
	for _, top := range [...]string{Branches, Tags} {
		_ = filepath.WalkDir(filepath.Join(r.CommonDir, top), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && !strings.HasSuffix(path, ".lock") {
				loose(filepath.ToSlash(path[len(r.CommonDir)+1:]), path)
			}
			return nil
		})
	}
	return refs, nil
}

func (r Repo) listRefs() (Refs, error) {
	out, err := r.git("for-each-ref", "--format=%(objectname) %(refname)", Branches, Tags)
	refs := parseRefs(out)
	if target, err := r.git("symbolic-ref", "-q", Head); err == nil {
		refs[Head] = Symbolic + strings.TrimSpace(target)
	} else if commit, err := r.git("rev-parse", "-q", "--verify", Head); err == nil {
		refs[Head] = strings.TrimSpace(commit)
	}
	return refs, err
}

func parseRefs(lines string) Refs {
	refs := Refs{}
	for line := range strings.Lines(lines) {
		if object, name, _ := strings.Cut(strings.TrimSpace(line), " "); IsBranchOrTag(name) && isObject(object) {
			refs[name] = object
		}
	}
	return refs
}

func isRefValue(value string) bool {
	return isObject(value) || strings.HasPrefix(value, Symbolic+"refs/") && !strings.ContainsAny(value, "\x00\n")
}

func isObject(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}

// Stash is one entry of git stash.
type Stash struct{ Commit, Message string }

// Stashes returns the stashes, oldest first.
func (r Repo) Stashes() (stashes []Stash) {
	if r.usesReftable() {
		out, _ := r.git("log", "--walk-reflogs", "--no-show-signature", "--no-notes", "--format=%H %gs", StashRef, "--") // it fails when there is none
		for line := range strings.Lines(out) {
			if commit, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); isObject(commit) {
				stashes = append(stashes, Stash{commit, message})
			}
		}
		slices.Reverse(stashes)
		return stashes
	}
	log, _ := fsys.Read(filepath.Join(r.CommonDir, "logs", StashRef), fsys.SmallFile)
	for line := range strings.Lines(string(log)) {
		details, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if fields := strings.Fields(details); len(fields) > 1 && isObject(fields[1]) {
			stashes = append(stashes, Stash{fields[1], strings.ReplaceAll(message, "\x00", "")})
		}
	}
	return stashes
}

// Staging is all that the index says of one file: a line of "MODE OBJECT STAGE
// MARKS" for each stage. It is empty for a file that is not tracked.
type Staging string

// StagingOf returns what the index says of a file.
func (x *Index) StagingOf(name string) Staging {
	at, _ := x.search(name)
	return stagingOf(leading(x.entries[at:], name))
}

func leading(entries []entry, name string) []entry {
	n := 0
	for n < len(entries) && entries[n].name == name {
		n++
	}
	return entries[:n]
}

func stagingOf(entries []entry) Staging {
	var text []byte
	for _, e := range entries {
		text = append(hex.AppendEncode(append(strconv.AppendUint(text, uint64(e.mode), 8), ' '), []byte(e.object)), ' ', '0'+e.stage, ' ')
		text = append(strconv.AppendUint(text, uint64(e.marks), 10), '\n')
	}
	return Staging(text)
}

// IndexChanges visits each file whose staging differs in the index at the path
// next, which is about to replace the repository's.
func (r Repo) IndexChanges(next string, visit func(name string, before, after Staging)) error {
	first, err := r.Index()
	if err != nil {
		return err
	}
	second, err := r.indexIn(next)
	if err != nil {
		return err
	}
	same := func(a, b entry) bool {
		return a.object == b.object && a.mode == b.mode && a.stage == b.stage && a.marks == b.marks
	}
	for older, newer := first.entries, second.entries; len(older)+len(newer) > 0; {
		var name string
		if len(newer) == 0 || len(older) > 0 && older[0].name < newer[0].name {
			name = older[0].name
		} else {
			name = newer[0].name
		}
		before, after := leading(older, name), leading(newer, name)
		// A sparse index folds whole folders into one entry, and unfolds them, by itself.
		if !slices.EqualFunc(before, after, same) && !strings.HasSuffix(name, "/") {
			visit(name, stagingOf(before), stagingOf(after))
		}
		older, newer = older[len(before):], newer[len(after):]
	}
	return nil
}

// Commit is a commit, for a person.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

// CommitsSince returns, oldest first, the commits made from a time on that the
// tips lead to and the known commits do not.
func (r Repo) CommitsSince(since time.Time, tips, known []string) (commits []Commit, err error) {
	if len(tips) == 0 {
		return nil, nil
	}
	revisions := strings.Join(tips, "\n") + "\n"
	for _, commit := range known {
		revisions += "^" + commit + "\n"
	}
	out, err := r.run(job{input: revisions, args: []string{
		"rev-list", "--reverse", "--ignore-missing", fmt.Sprint("--max-age=", since.Unix()), "--format=%s", "--stdin",
	}})
	for lines := strings.Split(out, "\n"); len(lines) > 1; {
		commit := Commit{ID: strings.TrimPrefix(lines[0], "commit ")}
		if lines = lines[1:]; !isObject(strings.TrimPrefix(lines[0], "commit ")) { // an empty subject has no line
			commit.Subject, lines = lines[0], lines[1:]
		}
		commits = append(commits, commit)
	}
	return commits, err
}

// IsInProgress reports whether a name inside a git folder holds the state of a
// merge, a rebase or the like that has stopped half way.
func IsInProgress(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return lists.In(top, "MERGE_HEAD MERGE_MSG MERGE_MODE MERGE_AUTOSTASH SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD REBASE_HEAD rebase-merge rebase-apply sequencer")
}

// Holding returns the repository whose git folder is the innermost around a
// path in r.CommonDir: r's own, another worktree's or a submodule's. rest is
// the path below that folder. Root stays r's.
func (r Repo) Holding(path string) (repo Repo, rest string) {
	repo = Repo{Root: r.Root, GitDir: r.CommonDir, CommonDir: r.CommonDir}
	rest = strings.TrimPrefix(path[len(r.CommonDir):], "/")
	// A submodule's name may hold slashes, so only its HEAD shows where it ends.
	for at := len(r.CommonDir); strings.HasPrefix(rest, "modules/") || strings.HasPrefix(rest, "worktrees/"); {
		next := strings.IndexByte(path[at+1:], '/')
		if next < 0 {
			break
		}
		at += 1 + next
		if hasHead(path[:at]) {
			if repo.GitDir = path[:at]; strings.HasPrefix(rest, "modules/") {
				repo.CommonDir = repo.GitDir
			}
			rest = path[at+1:]
		}
	}
	return repo, rest
}
