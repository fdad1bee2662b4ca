package workspace

import (
	"io"
	"os"
	"path/filepath"
	"strings"
)

// at describes root from git's files, without running git.
//
// Commands can write those files, so a pointer is followed only when its
// target points back. A forged one would otherwise make any folder writable.
func at(root string) Workspace {
	found := Workspace{Root: root}
	dotGit := filepath.Join(root, ".git")
	info, err := os.Lstat(dotGit)
	switch {
	case err != nil:
		return found
	case info.IsDir():
		if !isFile(filepath.Join(dotGit, "HEAD")) {
			return found
		}
		found.GitDir, found.CommonDir = dotGit, dotGit
	default:
		gitDir := follow(dotGit, "gitdir: ")
		switch {
		case gitDir == "":
			return found
		case follow(filepath.Join(gitDir, "gitdir"), "") == dotGit && filepath.Base(filepath.Dir(gitDir)) == "worktrees":
			found.GitDir, found.CommonDir = gitDir, filepath.Dir(filepath.Dir(gitDir))
		case submoduleWorktree(gitDir) == root:
			found.GitDir, found.CommonDir = gitDir, gitDir
		default:
			return found
		}
	}
	found.Worktrees = otherWorktrees(found)
	return found
}

func otherWorktrees(w Workspace) []string {
	var roots []string
	if main := filepath.Dir(w.CommonDir); main != w.Root && filepath.Base(w.CommonDir) == ".git" {
		roots = append(roots, main)
	}
	entries, _ := os.ReadDir(filepath.Join(w.CommonDir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(w.CommonDir, "worktrees", entry.Name())
		dotGit := follow(filepath.Join(gitDir, "gitdir"), "")
		if filepath.Base(dotGit) == ".git" && filepath.Dir(dotGit) != w.Root && follow(dotGit, "gitdir: ") == gitDir {
			roots = append(roots, filepath.Dir(dotGit))
		}
	}
	return roots
}

// submoduleWorktree returns the core.worktree that git records for a submodule.
func submoduleWorktree(gitDir string) string {
	for line := range strings.Lines(head(filepath.Join(gitDir, "config"))) {
		if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "worktree" {
			return resolve(gitDir, strings.Trim(strings.TrimSpace(value), `"`))
		}
	}
	return ""
}

// follow returns the real path that a pointer file names after prefix, or "".
func follow(file, prefix string) string {
	target, ok := strings.CutPrefix(strings.TrimRight(head(file), "\r\n"), prefix)
	if !ok || target == "" {
		return ""
	}
	return resolve(filepath.Dir(file), target)
}

func resolve(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// head returns the start of a regular file. Opening a FIFO would block.
func head(path string) string {
	if !isFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	return string(content)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
