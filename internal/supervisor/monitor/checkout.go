//go:build unix

package monitor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// checkout is a git command that rewrites the work tree to match a revision.
type checkout struct{ dir, command, revision string }

// checkoutOf reads git's arguments. For any other command, revision is "".
func checkoutOf(program Program) checkout {
	line, dir := git.ReadCommandLine(program.Args[min(1, len(program.Args)):]), program.Dir
	if len(line.Words) == 0 || line.Values("--git-dir --work-tree") != nil {
		return checkout{}
	}
	for _, step := range line.Values("-C") {
		if !filepath.IsAbs(step) {
			step = filepath.Join(dir, step)
		}
		dir = step
	}
	return checkout{dir, line.Words[0], revisionOf(line.Words[0], line.Words[1:])}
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

// stopsCheckout refuses a checkout that would have to rewrite a protected
// file. git would report that file, move to the new revision all the same,
// and leave the old content behind as if it were an edit.
func (m *Monitor) stopsCheckout(program Program, target checkout) bool {
	if target.revision == "" || m.throwaway || slices.ContainsFunc(program.Env, func(v string) bool { return strings.HasPrefix(v, "GIT_WORK_TREE=") }) {
		return false
	}
	repo, found := git.Find(fsys.RealPath(target.dir))
	if !found {
		return false
	}
	var names []string
	for _, path := range slices.Concat(m.config.Profile.Protected, m.config.Profile.Guarded) {
		if fsys.Within(path, repo.Root) && path != repo.Root && !fsys.Within(path, filepath.Join(repo.Root, ".git")) {
			names = append(names, repo.Name(path))
		}
	}
	if len(names) == 0 {
		return false
	}
	rewritten := rewrittenBy(repo, target, names)
	m.mu.Lock()
	defer m.mu.Unlock()
	stopped := false
	for _, name := range rewritten {
		if path := filepath.Join(repo.Root, name); m.config.Profile.Access(path) == sandbox.Protected {
			m.block(switching, program.Process, gate.Rename, path)
			stopped = true
		}
	}
	return stopped
}

// rewrittenBy returns the files at or below names that the checkout would
// write. A revision that git cannot find changes none: git will say so itself.
func rewrittenBy(repo git.Repo, target checkout, names []string) []string {
	from, to := "HEAD", target.revision
	if target.command == "cherry-pick" || target.command == "revert" {
		first, last, isRange := strings.Cut(to, "..")
		if from = to + "^"; isRange {
			from, to = cmp.Or(first, "HEAD"), cmp.Or(last, "HEAD")
		}
	}
	files, err := repo.Differing(from, to, names)
	if err != nil && (target.command == "checkout" || target.command == "switch") {
		files, _ = repo.Differing(from, "origin/"+to, names) // git makes the local branch
	}
	if len(files) == 0 || target.command != "merge" && target.command != "rebase" {
		return files
	}
	base, tip := repo.MergeBase("HEAD", to), repo.MergeBase(to, to)
	switch {
	case base == tip: // already up to date
		return nil
	case target.command == "rebase": // it starts by checking the other side out
		return files
	}
	files, _ = repo.Differing(base, to, files)
	return files
}
