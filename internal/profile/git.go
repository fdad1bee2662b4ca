package profile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
)

// Submodules beyond maxSubmodules are left to the gate, since each costs mounts.
// The other limits bound what a command can make every later call read.
const (
	maxSubmodules     = 24
	maxModuleFolders  = 100
	maxIncludedConfig = 16
)

func (b *builder) mainWorktree() string {
	if common := b.Workspace.CommonDir; filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return ""
}

func (b *builder) protectGit() {
	w := b.Workspace
	// With a HEAD, objects and refs, git can take the root for a bare repository.
	if !b.listings.mayHold(w.Root, "HEAD") {
		b.guard(filepath.Join(w.Root, "HEAD"))
	}
	common := w.CommonDir
	if w.GitDir != filepath.Join(w.Root, ".git") {
		dotGit, there := b.listings.find(w.Root, ".git")
		switch {
		case !there:
			return
		case fsys.IsRegular(dotGit.target):
			b.protect(dotGit)
		default: // a link, or a git folder that a command has damaged so as to go unrecognised
			if common = dotGit.target; dotGit.path != dotGit.target {
				b.protect(entry{dotGit.path, dotGit.path})
			}
		}
	}
	if common == "" {
		return
	}
	b.protectGitDir(common)
	for _, name := range b.namesIn(common, "worktrees") {
		dir := filepath.Join(common, "worktrees", name)
		if dir == w.GitDir {
			b.protectBelow(dir, worktreeFiles[:])
			continue
		}
		for _, file := range worktreeFiles {
			b.guard(filepath.Join(dir, file))
		}
	}
	b.protectSubmodules(common)
	b.protectConfigured(common)
}

var worktreeFiles = [...]string{"config.worktree", "commondir"}

func (b *builder) namesIn(dir, folder string) []string {
	if !b.listings.mayHold(dir, folder) {
		return nil
	}
	return b.listings.of(filepath.Join(dir, folder)).names
}

func (b *builder) protectGitDir(dir string) {
	hooks := filepath.Join(dir, "hooks")
	if !b.listings.mayHold(dir, "hooks") && b.listings.mayHold(dir, "objects") && b.writable(hooks) && os.Mkdir(hooks, 0o755) == nil {
		delete(b.listings, dir)
	}
	b.protectBelow(dir, sensitive.GitProtected)
}

func (b *builder) protectSubmodules(common string) {
	var queue []string
	enqueue := func(dir string, names []string) {
		for _, name := range slices.Sorted(slices.Values(names)) {
			queue = append(queue, filepath.Join(dir, name))
		}
	}
	enqueue(filepath.Join(common, "modules"), b.namesIn(common, "modules"))
	for i, protected := 0, 0; i < min(len(queue), maxModuleFolders) && protected < maxSubmodules; i++ {
		dir := queue[i]
		switch names := b.listings.of(dir).names; {
		case fsys.RealPath(dir) != dir:
		case !slices.Contains(names, "config") || !slices.Contains(names, "objects"):
			enqueue(dir, names) // a submodule's name may hold slashes
		default:
			protected++
			b.protectGitDir(dir)
			enqueue(filepath.Join(dir, "modules"), b.namesIn(dir, "modules"))
			for _, tree := range git.ReadConfig(filepath.Join(dir, "config")).Values("core", "worktree") {
				if pointer := filepath.Join(git.ConfiguredPath(tree, b.User.Home, dir), ".git"); fsys.IsRegular(pointer) {
					b.guard(withRealParent(pointer))
				}
			}
		}
	}
}

// protectConfigured protects the files that git's configuration includes, and
// the hooks wherever they really are.
func (b *builder) protectConfigured(common string) {
	hookFolders := []string{filepath.Join(common, "hooks")}
	files := []string{filepath.Join(common, "config"), filepath.Join(filepath.Dir(b.User.ConfigDir), "git", "config"), filepath.Join(b.User.Home, ".gitconfig"), "/etc/gitconfig"}
	for _, name := range [...]string{"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		if file := b.variablePath(name); file != "" && !fsys.Within(file, "/dev") {
			b.protectPath(file)
			files = append(files, file)
		}
	}
	if dir := b.Workspace.GitDir; dir != "" && b.listings.mayHold(dir, "config.worktree") {
		files = append(files, filepath.Join(dir, "config.worktree"))
	}
	for i := 0; i < min(len(files), maxIncludedConfig); i++ {
		config := git.ReadConfig(files[i])
		for _, included := range slices.Concat(config.Values("include", "path"), config.Values("includeif", "path")) {
			path := git.ConfiguredPath(included, b.User.Home, filepath.Dir(files[i]))
			b.protectPath(path)
			addOnce(&files, path)
		}
		for _, folder := range config.Values("core", "hookspath") {
			if folder = git.ConfiguredPath(folder, b.User.Home, b.Workspace.Root); !b.landmarks.IsBroad(folder) {
				hookFolders = append(hookFolders, folder)
				if filepath.Base(folder) == "_" { // husky's own hooks run the project's, one folder up
					folder = filepath.Dir(folder)
				}
				b.protectPath(folder)
			}
		}
	}
	for _, folder := range hookFolders {
		for _, name := range b.listings.of(folder).names {
			if !strings.HasSuffix(name, ".sample") {
				if hook, there := findBelow(folder, name); there && hook.target != hook.path {
					b.protect(entry{hook.target, hook.target})
				}
			}
		}
	}
}
