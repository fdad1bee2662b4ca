package git

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// reflogMessage is what git's own logs say of a ref that gsh has set.
const reflogMessage = "gsh undo"

func (r Repo) change(input string, args ...string) error {
	_, err := r.run(job{args: args, input: input, writes: true})
	return err
}

// IsPruned reports whether a ref's value is an object that the repository no longer holds.
func (r Repo) IsPruned(value string) bool { return isObject(value) && !r.Stores(value) }

// SetRef gives a ref a value as in [Refs], or deletes it for "".
func (r Repo) SetRef(name, value string) error {
	if target, symbolic := strings.CutPrefix(value, Symbolic); symbolic {
		return r.change("", "symbolic-ref", "-m", reflogMessage, "--", name, target)
	} else if value == "" {
		return r.change("", "update-ref", "--no-deref", "-d", "--", name)
	}
	return r.change("", "update-ref", "--no-deref", "-m", reflogMessage, "--", name, value)
}

// DropStash removes a stash, if it is there.
func (r Repo) DropStash(commit string) error {
	stashes := r.Stashes()
	if at := slices.IndexFunc(stashes, func(s Stash) bool { return s.Commit == commit }); at >= 0 {
		return r.dropStashAt(at, len(stashes))
	}
	return nil
}

func (r Repo) dropStashAt(at, count int) error {
	if count == 1 {
		return r.SetRef(StashRef, "")
	}
	return r.change("", "reflog", "delete", "--updateref", "--rewrite", fmt.Sprintf("%s@{%d}", StashRef, count-1-at))
}

// InsertStash puts a stash above that many older ones. git can only add on top,
// so the newer ones are added again, and only then dropped from their old places.
func (r Repo) InsertStash(stash Stash, older int) error {
	stashes := r.Stashes()
	older = min(older, len(stashes))
	added := append([]Stash{stash}, stashes[older:]...)
	for _, s := range added {
		if err := r.change("", "update-ref", "--create-reflog", "-m", cmp.Or(s.Message, reflogMessage), StashRef, s.Commit); err != nil {
			return err
		}
	}
	for i := range len(stashes) - older {
		if err := r.dropStashAt(older, len(stashes)+len(added)-i); err != nil {
			return err
		}
	}
	return nil
}

// Restage sets what the index says of some files, and leaves the rest alone.
func (r Repo) Restage(files map[string]Staging) error {
	none := strings.Repeat("0", 40)
	if r.Setting("extensions.objectformat") == "sha256" {
		none = strings.Repeat("0", 64)
	}
	var removals, additions, skipped, intended strings.Builder
	for name, staging := range files {
		removals.WriteString("0 " + none + "\t" + name + "\x00")
		for line := range strings.Lines(string(staging)) {
			last := strings.LastIndexByte(line, ' ')
			flags, _ := strconv.Atoi(strings.TrimSpace(line[last+1:]))
			if marks(flags)&intentToAdd != 0 {
				intended.WriteString(":(literal)" + name + "\x00")
				continue
			}
			additions.WriteString(line[:max(last, 0)] + "\t" + name + "\x00")
			if marks(flags)&skipWorktree != 0 {
				skipped.WriteString(name + "\x00")
			}
		}
	}
	settings := r.withoutFilters()
	write := func(input string, args ...string) error {
		if input == "" {
			return nil
		}
		_, err := r.run(job{args: args, input: input, settings: settings, writes: true})
		return err
	}
	if err := write(removals.String()+additions.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	// The file may be gone by now, and then there is nothing to announce.
	_ = write(intended.String(), "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
	return write(skipped.String(), "update-index", "--skip-worktree", "-z", "--stdin")
}

// withoutFilters switches off the programs that git would start to look at a
// file which is as young as the index that it writes.
func (r Repo) withoutFilters() (settings []string) {
	keys, _ := r.names("config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`) // it fails when there is none
	for _, key := range keys {
		settings = append(settings, key+"=")
	}
	return settings
}

// Drops counts the commits that no branch, tag or remote would lead to any more
// if the branch that is checked out were moved to a revision.
func (r Repo) Drops(revision string) int {
	target, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return 0 // git will say so itself
	}
	args := []string{"rev-list", "--count", Head, "--not", strings.TrimSpace(target)}
	if branch := r.Branch(); branch != "" {
		args = append(args, "--exclude="+branch)
	}
	out, _ := r.git(append(args, "--branches", "--remotes", "--tags", "--")...)
	count, _ := strconv.Atoi(strings.TrimSpace(out))
	return count
}
