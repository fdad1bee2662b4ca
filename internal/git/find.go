package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// Repo is a work tree and its git folders.
type Repo struct {
	// GitDir is Root's own git folder, and CommonDir the one that all the worktrees share.
	Root, GitDir, CommonDir string
	// Verified is set when GitDir lies in Root, points back to it, or was made
	// with it. git follows any pointer, but commands can forge one, so nothing may
	// be made writable on the word of a repository that is not verified.
	Verified bool
}

// Find returns the repository that git would use around a real path, which need not exist.
func Find(path string) (Repo, bool) {
	for dir := path; ; dir = filepath.Dir(dir) {
		if repo := At(dir); repo.GitDir != "" || dir == filepath.Dir(dir) {
			return repo, repo.GitDir != ""
		}
	}
}

// At returns the repository whose work tree starts at a real path, or else the zero Repo.
func At(root string) Repo {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil {
		return Repo{}
	}
	if head, err := os.Lstat(filepath.Join(dotGit, "HEAD")); err == nil {
		return Repo{root, dotGit, dotGit, info.IsDir() && !head.IsDir()}
	}
	gitDir := follow(dotGit, "gitdir: ")
	if gitDir == "" {
		return Repo{}
	}
	worktrees := filepath.Dir(gitDir)
	if back := follow(filepath.Join(gitDir, "gitdir"), ""); back != "" && filepath.Base(worktrees) == "worktrees" {
		return Repo{root, gitDir, filepath.Dir(worktrees), back == dotGit}
	}
	trees := ReadConfig(filepath.Join(gitDir, "config")).Values("core", "worktree") // as a submodule records it
	if len(trees) > 0 {
		return Repo{root, gitDir, gitDir, resolve(gitDir, trees[len(trees)-1]) == root}
	}
	return Repo{root, gitDir, gitDir, IsGitFolder(gitDir) && (fsys.Within(gitDir, root) || madeTogether(dotGit, gitDir))}
}

// madeTogether recognises what --separate-git-dir leaves, which has no pointer
// back. git writes .git first, so a forged one is younger than the git folder.
func madeTogether(dotGit, gitDir string) bool {
	const slack = int64(2 * time.Second)
	written := fsys.ChangeTime(dotGit)
	return filepath.Base(gitDir) != ".git" && !slices.ContainsFunc([]string{"HEAD", "description", "info", "hooks", "refs", "objects/info"}, func(name string) bool {
		made := fsys.ChangeTime(filepath.Join(gitDir, name))
		return made != 0 && made+slack < written
	})
}

// IsGitFolder reports whether git would take dir for a repository's own folder.
func IsGitFolder(dir string) bool {
	holds := func(name string) bool { return fsys.Exists(filepath.Join(dir, name)) }
	return holds("HEAD") && (holds("objects") || holds("commondir"))
}

// OtherWorktrees returns the roots of the repository's other verified work trees.
func (r Repo) OtherWorktrees() []string {
	var roots []string
	if filepath.Base(r.CommonDir) == ".git" {
		roots = append(roots, filepath.Dir(r.CommonDir))
	}
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		if dotGit := follow(filepath.Join(gitDir, "gitdir"), ""); filepath.Base(dotGit) == ".git" && follow(dotGit, "gitdir: ") == gitDir {
			roots = append(roots, filepath.Dir(dotGit))
		}
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == r.Root })
}

// follow returns the real path that a pointer file names after prefix, or "".
func follow(file, prefix string) string {
	pointer, _ := fsys.Read(file, 4096)
	target, ok := strings.CutPrefix(strings.TrimRight(string(pointer), "\r\n"), prefix)
	if !ok || target == "" {
		return ""
	}
	return resolve(filepath.Dir(file), target)
}

func resolve(dir, path string) string {
	resolved, _ := filepath.EvalSymlinks(fsys.From(dir, path))
	return resolved
}

// IsConfigFile reports whether a name inside a git folder holds its settings.
func IsConfigFile(name string) bool { return name == "config" || name == "config.worktree" }

// IsHistory reports whether a name inside a git folder holds commits, or is needed to find them.
func IsHistory(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return lists.In(top, "objects HEAD index refs packed-refs reftable logs shallow modules worktrees gitdir commondir")
}

// IsTemporary reports whether git, or a library that does its job, writes the file only to rename it.
func IsTemporary(path string) bool {
	name := filepath.Base(path)
	return strings.HasSuffix(name, ".lock") || strings.HasPrefix(name, "tmp_") || strings.HasPrefix(name, ".tmp-")
}

// FolderOf returns the git folder that lies in a real folder, or is that folder
// as a bare repository's is. Otherwise it returns "".
func FolderOf(dir string) string {
	for _, candidate := range [...]string{filepath.Join(dir, ".git"), dir} {
		if hasHead(candidate) && fsys.Exists(filepath.Join(candidate, "objects")) {
			return candidate
		}
	}
	return ""
}

func hasHead(dir string) bool {
	head, err := os.Lstat(filepath.Join(dir, Head))
	return err == nil && !head.IsDir()
}

// IsHookName reports whether git runs a file of this name in a hooks folder.
func IsHookName(name string) bool {
	switch name {
	case "applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg",
		"post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "pre-receive", "update", "proc-receive", "post-receive",
		"post-update", "reference-transaction", "push-to-checkout", "pre-auto-gc", "post-rewrite", "sendemail-validate", "post-index-change":
		return true
	}
	return false
}
