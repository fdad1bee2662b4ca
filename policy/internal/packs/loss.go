package packs

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

const (
	buildFolders = "node_modules bower_components build dist out target obj coverage htmlcov tmp temp _build __pycache__ venv .venv " +
		".cache .next .nuxt .svelte-kit .turbo .vite .parcel-cache .angular .gradle .terraform .tox .nox .eggs .nyc_output .dart_tool " +
		".pytest_cache .mypy_cache .ruff_cache .ipynb_checkpoints .build DerivedData Pods CMakeFiles test-results playwright-report"
	buildFiles = "*.log *.tmp *.bak *.orig *.rej *.swp *~ *.pyc *.o *.a *.so *.class *.out *.pid *.test *.prof *.map *.tsbuildinfo " +
		"*.egg-info cmake-build-* .DS_Store Thumbs.db .coverage .eslintcache"
	// lockFiles go with node_modules when an install is started afresh.
	lockFiles = "*.lock *-lock.json *-lock.yaml bun.lockb go.sum"
)

// IsBuildOutput reports whether a name, or a folder on the way to it, is of the
// kind that tools make again.
func IsBuildOutput(name string) bool {
	name = strings.TrimPrefix(name, "~/") // the home directory is no backup file
	for part := range strings.SplitSeq(name, "/") {
		if argv.In(part, buildFolders) || argv.Like(part, buildFiles) {
			return true
		}
	}
	return false
}

// IsThrowaway reports whether a real path is a temp file or a log.
func IsThrowaway(p *facts.Place, path string) bool {
	return p.Zone(path) == facts.Temp || argv.Like(filepath.Base(path), "*.log *.out *.tmp")
}

// isScratch reports whether a repository is a throwaway one.
func isScratch(c *facts.Command, repo git.Repo) bool {
	if slices.Contains(c.Roots, repo.Root) || fsys.Within(c.Workspace, repo.Root) {
		return false
	}
	inside, _ := fsys.Below(repo.Root, c.Workspace)
	zone := c.Zone(repo.Root)
	return zone == facts.Temp || zone == facts.Opened && c.Depth != facts.Typed && !c.IsProject(repo.Root) || IsBuildOutput(inside) || c.Own(repo.Root) || c.Own(repo.GitDir)
}

// unsaved selects the kinds of work that a command would lose.
type unsaved struct {
	edited, staged, untracked, ignored bool
	// ignoredFolders is set where undo would not save those.
	ignoredFolders bool
	// keep selects by name, relative to the repository. dirs narrows the search for untracked files.
	keep func(name string) bool
	dirs []string
}

// lost returns the files of a repository whose content would be gone for good.
func lost(c *facts.Command, repo git.Repo, kinds unsaved) ([]string, error) {
	if repo.GitDir != repo.CommonDir && c.Own(repo.GitDir) {
		return nil, nil // a worktree that the session added is its own to reset
	}
	var names []string
	var failure error
	collect := func(found []string, err error) []string {
		if err != nil {
			failure = err
		}
		return found
	}
	if kinds.edited && !c.Earlier.TrackedSaved {
		names = collect(repo.Edited(kinds.keep))
	}
	if kinds.staged && !c.Earlier.TrackedSaved {
		names = append(names, collect(repo.Staged())...)
	}
	if repo.HoldsOnlyTracked(kinds.dirs) {
		kinds.untracked, kinds.ignored = false, false
	}
	if kinds.untracked && !c.Earlier.UntrackedSaved {
		for _, name := range collect(repo.Untracked(kinds.dirs...)) {
			if !c.Own(filepath.Join(repo.Root, name)) && !IsBuildOutput(name) {
				names = append(names, name)
			}
		}
	}
	if kinds.ignored {
		for _, name := range collect(repo.Ignored(kinds.dirs...)) {
			if base := path.Base(name); (sensitive.IsEnvFile(base) || sensitive.IsKeyFile(base) || argv.Like(base, "*.tfstate *.sqlite *.sqlite3") ||
				kinds.ignoredFolders && strings.HasSuffix(name, "/")) &&
				!c.Own(filepath.Join(repo.Root, name)) && !IsBuildOutput(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return !kinds.keep(name) || fsys.WithinAny(filepath.Join(repo.Root, name), c.Earlier.Removed)
	}), failure
}

// lossReason words the result of lost; it is empty when nothing would be lost.
func lossReason(opening string, names []string, err error) string {
	switch {
	case len(names) > 0:
		return opening + sentence(names)
	case err != nil:
		return "gsh cannot tell what it would lose: " + err.Error()
	}
	return ""
}

// under returns a test for the names that are among dirs or inside one.
func under(dirs []string) func(string) bool {
	set := make(map[string]bool, len(dirs))
	for _, dir := range dirs {
		set[dir] = true
	}
	return func(name string) bool {
		for name = strings.TrimSuffix(name, "/"); !set[name]; name = path.Dir(name) {
			if name == "." || name == "/" {
				return false
			}
		}
		return true
	}
}

// losesWork judges a removal inside the workspace. Naming single files is
// deliberate, so only folders, searches and a folder's whole content count.
func losesWork(c *facts.Command, removed []target) Hit {
	byRepo := map[git.Repo][]string{}
	var repos []git.Repo
	var repo git.Repo
	var lastDir string
	for _, t := range removed {
		if !c.IsProject(t.path) {
			continue
		}
		info, err := os.Lstat(t.path)
		if err != nil || fsys.WithinAny(t.path, c.Earlier.Made) || !c.Bulk && (t.op != files.RemoveTree || !info.IsDir() && len(removed) == 1) {
			continue
		}
		if dir := filepath.Dir(t.path); info.IsDir() {
			repo, _ = git.Find(t.path)
			lastDir = ""
		} else if dir != lastDir {
			repo, _ = git.Find(dir)
			lastDir = dir
		}
		if info.IsDir() && t.op == files.Remove {
			continue
		}
		if byRepo[repo] == nil {
			repos = append(repos, repo)
		}
		byRepo[repo] = append(byRepo[repo], t.path)
	}
	for _, repo := range repos {
		if reason := removalLoses(c, repo, byRepo[repo]); reason != "" {
			hit := Hit{Rule: &removeWork, Reason: reason}
			if repo.Root == "" {
				hit.Instead = "move it to a temp folder, or remove only the files that you mean"
			}
			return hit
		}
	}
	return Hit{}
}

func removalLoses(c *facts.Command, repo git.Repo, paths []string) string {
	if repo.Root == "" {
		return unversionedLoss(c, paths)
	}
	if isScratch(c, repo) {
		return ""
	}
	index, err := repo.Index()
	if err != nil {
		return lossReason("", nil, err)
	}
	var names []string
	for _, path := range paths {
		name := repo.Name(path)
		if (name == "." || name == ".git") && fsys.IsDir(filepath.Join(repo.Root, ".git")) && repo.Unpushed() {
			return "it would delete the repository in " + c.Show(repo.Root) + ", whose commits are on no remote"
		}
		if argv.Like(filepath.Base(name), lockFiles) && !fsys.IsDir(path) {
			continue
		}
		// A script's untracked folders are taken to be its own output.
		if name == "." || index.Tracks(name) || c.Depth == facts.Typed && !IsBuildOutput(name) && !c.Own(path) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	found, err := lost(c, repo, unsaved{edited: true, untracked: true, ignored: true, keep: under(names), dirs: names})
	return lossReason("it would delete uncommitted work in ", found, err)
}

func unversionedLoss(c *facts.Command, paths []string) string {
	if c.IsScratchpad() || c.Depth != facts.Typed {
		return ""
	}
	for _, path := range paths {
		if entries, err := os.ReadDir(path); !IsBuildOutput(c.Show(path)) && !c.Own(path) && (len(entries) > 0 || err != nil && c.Bulk) {
			return "it would delete " + c.Show(path) + ", which is in no repository"
		}
	}
	return ""
}
