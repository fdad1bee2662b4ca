//go:build unix

package decide

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// Checkout is a git command that rewrites the work tree to match a revision.
type Checkout struct{ dir, command, revision string }

// CheckoutOf recognises a process that is a Checkout.
func CheckoutOf(process policy.Process) (checkout Checkout, ok bool) {
	if !git.IsProgram(process.Path) {
		return checkout, false
	}
	line, dir := git.ReadCommandLine(process.Args[1:]), process.Dir
	_, relocated := environ.List(process.Env).Lookup("GIT_WORK_TREE")
	if len(line.Words) == 0 || relocated || line.Values("--git-dir --work-tree") != nil {
		return checkout, false
	}
	for _, step := range line.Values("-C") {
		dir = fsys.From(dir, step)
	}
	checkout = Checkout{dir, line.Words[0], revisionOf(line.Words[0], line.Words[1:])}
	return checkout, checkout.revision != ""
}

func revisionOf(command string, args []string) string {
	var takeValue []string
	switch command {
	case "checkout", "switch":
		takeValue = []string{"-b", "-B", "-c", "-C", "--create", "--force-create", "--orphan"}
	case "merge", "rebase", "cherry-pick", "revert":
		takeValue = []string{"-m", "-F", "-s", "-X", "-x", "--exec", "--strategy", "--strategy-option"}
	case "reset":
		if !slices.ContainsFunc(args, func(arg string) bool { return arg == "--hard" || arg == "--merge" || arg == "--keep" }) {
			return ""
		}
	default:
		return ""
	}
	var operands []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"--abort", "--continue", "--skip", "--quit", "--help", "-h", "-p", "--patch"}, arg), arg == "--" && i+1 < len(args):
			return ""
		case arg == "--onto" && i+1 < len(args):
			return args[i+1]
		case arg == "-":
			operands = append(operands, "@{-1}")
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case slices.Contains(takeValue, arg) && (arg != "-x" || command == "rebase"),
			// As in -qb NAME.
			(command == "checkout" || command == "switch") && arg[1] != '-' && strings.ContainsAny(arg[len(arg)-1:], "bBcC"):
			i++
		}
	}
	switch {
	case len(operands) == 0 && (command == "merge" || command == "rebase"):
		return "@{upstream}"
	case len(operands) == 0, len(operands) > 1 && command == "checkout": // the rest are paths
		return ""
	}
	return operands[0]
}

// judge refuses a checkout that would give a protected file content that a
// command made up. git would move to the new revision all the same, and leave
// the old content behind as if it were an edit.
func (c Checkout) judge(d *Decider, _ Call) Ruling {
	repo, found := git.Find(fsys.RealPath(c.dir))
	if !found || d.Preview {
		return ruleOn()
	}
	var names, stopped []string
	for _, path := range slices.Concat(d.Profile().Protected, d.Profile().Guarded) {
		if name, below := fsys.Below(path, repo.Root); below && !fsys.Within(name, ".git") {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ruleOn()
	}
	files, source := rewrittenBy(repo, c, names)
	for _, name := range files {
		if path := filepath.Join(repo.Root, name); d.Profile().Access(path) == sandbox.Protected && !d.canRestore(repo, source, path) {
			stopped = append(stopped, path)
		}
	}
	return d.stop(protectedInCheckout, gate.Rename, stopped...)
}

// canRestore reports whether a [Draft] of a revision's file would pass.
func (d *Decider) canRestore(repo git.Repo, revision, path string) bool {
	now, err := draft.Read(path)
	if err != nil || now.Kind == draft.Folder || !d.canDraft(path) {
		return false
	}
	blob, present := repo.BlobAt(revision, repo.Name(path))
	return !present || blob != "" && (slices.Contains(git.BlobIDs(now.Content), blob) || d.Origins.Vouches(repo, path, blob))
}

// rewrittenBy returns the files at or below names that the checkout would write,
// and the revision that their content comes from. A revision that git cannot find changes none: git will say so itself.
func rewrittenBy(repo git.Repo, target Checkout, names []string) (files []string, source string) {
	from, to := "HEAD", target.revision
	if target.command == "cherry-pick" || target.command == "revert" {
		first, last, isRange := strings.Cut(to, "..")
		if from = to + "^"; isRange {
			from, to = cmp.Or(first, "HEAD"), cmp.Or(last, "HEAD")
		}
	}
	if target.command == "revert" {
		from, to = to, from
	}
	files, err := repo.Differing(from, to, names)
	if err != nil && (target.command == "checkout" || target.command == "switch") {
		to = "origin/" + to // git makes the local branch
		files, _ = repo.Differing(from, to, names)
	}
	if len(files) == 0 || target.command != "merge" && target.command != "rebase" {
		return files, to
	}
	base, tip := repo.MergeBase("HEAD", to), repo.MergeBase(to, to)
	switch {
	case base == tip: // already up to date
		return nil, to
	case target.command == "rebase": // it starts by checking the other side out
		return files, to
	}
	files, _ = repo.Differing(base, to, files)
	return files, to
}
