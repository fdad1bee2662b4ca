//go:build unix

package decide

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// Draft is what a program has made of a protected file, in the copy that it was
// given. The verdict is Allow when the change can be made without a question.
type Draft struct {
	draft.Change
	// Chain holds the arguments of the program, after those of its ancestors.
	Chain [][]string
}

// canDraft reports whether a change to a protected path can be held and shown.
// It leaves out the files that say where the repository is, and gsh's own: even
// an empty one of those would do harm.
func (d *Decider) canDraft(path string) bool {
	name := filepath.Base(path)
	if d.Preview || !d.Workspace.Contains(path) || name == ".git" || name == "HEAD" || name == "commondir" || filepath.Base(filepath.Dir(path)) == ".git" && name != "hooks" {
		return false
	}
	if dir, rest := d.inGitDir(path); dir != "" {
		return fsys.Within(rest, "hooks")
	}
	return name != ".gsh.toml" && !fsys.WithinAny(path, d.Place.OwnFiles)
}

func (c Draft) judge(d *Decider, call Call) Ruling {
	name := filepath.Base(c.Path)
	switch {
	case c.IsIdle():
	case d.matchesMainTree(c.Change):
	case c.From.Kind == draft.Absent && filepath.Base(filepath.Dir(c.Path)) == "hooks" && strings.HasSuffix(name, ".sample"):
	case c.From.Kind == draft.Absent && git.IsLFSHook(name, c.To.Content):
	case !c.isRestoration(d, call):
		return ruleOn(protected.deny(c.Path))
	}
	return ruleOn()
}

// matchesMainTree reports whether a linked worktree's file is given what the main
// one's holds, as when husky installs there. That one is protected, and so the user's.
func (d *Decider) matchesMainTree(c draft.Change) bool {
	repo, found := git.Find(filepath.Dir(c.Path))
	if !found || c.To.Kind != draft.File || repo.CommonDir != d.Workspace.CommonDir || repo.GitDir == repo.CommonDir || filepath.Base(repo.CommonDir) != ".git" {
		return false
	}
	twin := filepath.Join(filepath.Dir(repo.CommonDir), repo.Name(c.Path))
	state, err := draft.Read(twin)
	return err == nil && d.isProtected(twin) && draft.Change{From: state, To: c.To}.IsIdle()
}

// isRestoration reports whether git is putting back what the user had or
// fetched, or is removing what it can put back.
func (c Draft) isRestoration(d *Decider, call Call) bool {
	var program []string
	if len(c.Chain) > 0 {
		program = c.Chain[len(c.Chain)-1]
	}
	repo, found := git.Find(filepath.Dir(c.Path))
	if len(program) == 0 || !git.IsProgram(program[0]) || !found || fsys.Within(c.Path, repo.CommonDir) {
		return false
	}
	if c.To.Kind != draft.Absent {
		return d.Origins.Vouches(repo, c.Path, git.BlobIDs(c.To.Content)...)
	}
	if c.From.Kind == draft.Folder || call.approvedOneOf(c.Chain) {
		return true
	}
	words := git.ReadCommandLine(program[1:]).Words
	return len(words) > 0 && words[0] != "rm" && slices.ContainsFunc(git.BlobIDs(c.From.Content), repo.Stores)
}

// QuestionOn returns the one question about all the changes that a call has left waiting.
func QuestionOn(subject string, changes []draft.Change) policy.Finding {
	finding := protected.deny(subject)
	finding.Verdict, finding.Key, finding.Instead = policy.Ask, "draft\x00"+draft.Digest(changes), ""
	return finding
}
