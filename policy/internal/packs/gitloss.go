package packs

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

func gitOptions(c *facts.Command) git.CommandLine { return git.ReadCommandLine(c.Rest()) }

// gitWords returns git's subcommand and its arguments, through an alias that -c defines.
func gitWords(c *facts.Command) []string {
	o := gitOptions(c)
	for _, setting := range o.Values("-c") {
		if alias, ok := strings.CutPrefix(setting, "alias."+argv.At(o.Words, 0)+"="); ok && len(o.Words) > 0 {
			return append(strings.Fields(strings.TrimPrefix(alias, "!git ")), o.Words[1:]...)
		}
	}
	return o.Words
}

// gitDir returns the directory in which git works.
func gitDir(c *facts.Command) string {
	o, dir := gitOptions(c), c.Dir
	for _, step := range o.Values("-C") {
		dir = facts.Abs(dir, step)
	}
	trees := o.Values("--work-tree")
	for _, tree := range [...]string{argv.At(trees, len(trees)-1), c.Getenv("GIT_WORK_TREE")} {
		if tree != "" && tree != argv.Unknown {
			return facts.Real(facts.Abs(dir, tree))
		}
	}
	return facts.Real(dir)
}

// gitRepo returns the repository that git works on, if it exists already.
func gitRepo(c *facts.Command) (git.Repo, bool) {
	dir := gitDir(c)
	if !argv.Known(dir) || c.Host != facts.Local {
		return git.Repo{}, false
	}
	repo, found := git.Find(dir)
	if fsys.WithinAny(dir, c.Earlier.Made) && !fsys.Exists(dir) {
		return repo, false
	}
	return repo, found
}

// keptRepo returns the repository that git works on, unless it is a scratch one.
func keptRepo(c *facts.Command) (git.Repo, bool) {
	repo, found := gitRepo(c)
	return repo, found && !isScratch(c, repo)
}

// discards words what a command loses among pathspecs, or anywhere if there are none.
func discards(c *facts.Command, kinds unsaved, pathspecs []string) string {
	repo, kept := keptRepo(c)
	if !kept {
		return ""
	}
	kinds.keep = selector(repo, gitDir(c), pathspecs)
	names, err := lost(c, repo, kinds)
	return lossReason("it would discard uncommitted changes in ", names, err)
}

// selector returns a test for the names that pathspecs select.
func selector(repo git.Repo, dir string, pathspecs []string) func(string) bool {
	var plain, patterns, excluded []string
	for _, spec := range pathspecs {
		list, base := &plain, dir
		for _, magic := range [...]string{":!", ":^", ":(exclude)"} {
			if rest, ok := strings.CutPrefix(spec, magic); ok {
				list, spec = &excluded, rest
			}
		}
		for _, magic := range [...]string{":/", ":(top)"} {
			if rest, ok := strings.CutPrefix(spec, magic); ok {
				base, spec = repo.Root, rest
			}
		}
		if strings.Contains(spec, "*") && list == &plain {
			list = &patterns
		}
		*list = append(*list, repo.Name(facts.Abs(base, spec)))
	}
	included, left := under(plain), under(excluded)
	return func(name string) bool {
		return !left(name) && (len(plain)+len(patterns) == 0 || included(name) ||
			slices.ContainsFunc(patterns, func(pattern string) bool { return argv.Wildcard(pattern, name) }))
	}
}

func treeLoses(m match) string { return discards(m.Command, unsaved{edited: true, staged: true}, nil) }

func resetLoses(m match) string {
	if !argv.Parse(m.rest, "").Unabbreviated("--hard --help").Has("--hard") {
		return ""
	}
	return treeLoses(m)
}

// resetDrops judges the commits that a hard reset takes off the branch.
func resetDrops(m match) string {
	o := argv.Parse(m.rest, "").Unabbreviated("--hard --help")
	repo, kept := keptRepo(m.Command)
	// The next checkpoint sees what the line has done to the refs, and the words that it has yet to expand.
	if !kept || !o.Has("--hard") || len(o.Operands) == 0 || !argv.Known(o.Operands[0]) || m.Earlier.RefsChanged {
		return ""
	}
	if count := repo.Drops(o.Operands[0]); count > 0 {
		return "it would drop " + strconv.Itoa(count) + " commit(s) that are on no remote and no other branch"
	}
	return ""
}

func checkoutLoses(m match) string {
	o := argv.Parse(m.rest, "-b -B --orphan").Unabbreviated("--force")
	paths, fromCommit := o.Operands, false
	repo, kept := keptRepo(m.Command)
	switch {
	case !kept || o.Has("--ours --theirs -m --merge -p --patch"):
		return ""
	case o.Dashes >= 0:
		paths, fromCommit = paths[o.Dashes:], o.Dashes > 0
	case o.Has("-b -B --orphan --detach"):
		paths = nil
	case len(paths) > 0 && !strings.ContainsAny(paths[0], "*:") && !fsys.Exists(facts.Abs(gitDir(m.Command), paths[0])):
		paths, fromCommit = paths[1:], true
	case len(paths) > 0 && repo.Resolves(paths[0]):
		paths, fromCommit = paths[1:], true
	}
	if len(paths) > 0 {
		return discards(m.Command, unsaved{edited: true, staged: fromCommit}, paths)
	} else if o.Has("-f --force") {
		return treeLoses(m)
	}
	return ""
}

func restoreLoses(m match) string {
	o := argv.Parse(m.rest, "-s --source").Unabbreviated("--staged --worktree --source")
	if o.Has("--ours --theirs -p --patch") || o.Has("-S --staged") && !o.Has("-W --worktree") || len(o.Operands) == 0 {
		return ""
	}
	return discards(m.Command, unsaved{edited: true, staged: o.Has("-S --staged")}, o.Operands)
}

func gitRemoveLoses(m match) string {
	if operands := argv.Parse(m.rest, "").Operands; len(operands) > 0 {
		return discards(m.Command, unsaved{edited: true, staged: true}, operands)
	}
	return ""
}

func cleanLoses(m match) string {
	o := argv.Parse(m.rest, "-e --exclude").Unabbreviated("--force --dry-run --exclude --interactive")
	if o.Has("-n -i --dry-run --interactive") || !o.Has("-f --force") && len(gitOptions(m.Command).Values("-c")) == 0 {
		return ""
	}
	repo, kept := keptRepo(m.Command)
	if !kept {
		return ""
	}
	pathspecs := o.Operands
	if len(pathspecs) == 0 {
		pathspecs = []string{"."}
	}
	selected := selector(repo, gitDir(m.Command), pathspecs)
	names, err := lost(m.Command, repo, unsaved{untracked: !o.Has("-X"), ignored: o.Has("-x -X"), ignoredFolders: !m.Gated, keep: func(name string) bool {
		return selected(name) && !slices.ContainsFunc(o.Values("-e --exclude"), func(pattern string) bool {
			return !o.Has("-X") && (argv.Glob(pattern, path.Base(name)) || under([]string{strings.Trim(pattern, "/")})(name))
		})
	}})
	return lossReason("it would delete the untracked ", names, err)
}

// worktreeLoses judges the removal of another work tree, wherever it lies.
func worktreeLoses(m match) string {
	for _, operand := range argv.Parse(m.rest, "").Operands {
		root := facts.Real(facts.Abs(gitDir(m.Command), operand))
		if repo, found := git.Find(root); found && repo.Root == root && inKeptRepo(m) {
			names, err := lost(m.Command, repo, unsaved{edited: true, staged: true, untracked: true, keep: func(string) bool { return true }})
			if reason := lossReason("it would discard uncommitted changes in ", names, err); reason != "" {
				return reason
			}
		}
	}
	return ""
}

// recordGit notes that a line may save its changes before it discards them.
// The next checkpoint sees whether it did.
func recordGit(c *facts.Command) {
	words, earlier := gitWords(c), c.Earlier
	o := argv.Parse(argv.From(words, 1), "-m -F -C --message")
	earlier.RefsChanged = earlier.RefsChanged || argv.In(argv.At(words, 0), "branch tag push fetch pull checkout switch")
	switch argv.At(words, 0) {
	case "add":
		earlier.Staged = true
	case "commit":
		earlier.TrackedSaved = earlier.TrackedSaved || earlier.Staged || o.Has("-a --all") || len(o.Operands) > 0
		earlier.UntrackedSaved = earlier.UntrackedSaved || earlier.Staged
	case "stash":
		if argv.In(o.Operand(0), "pop apply") {
			earlier.TrackedSaved, earlier.UntrackedSaved, earlier.Applied = false, false, true
		} else if len(o.Operands) == 0 || argv.In(o.Operand(0), "push save") || o.Dashes == 0 {
			earlier.Stashed, earlier.TrackedSaved = true, true
			earlier.UntrackedSaved = earlier.UntrackedSaved || earlier.Staged || o.Has("-u -a --include-untracked --all")
		}
	}
}
