//go:build unix

package decide

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

// inGitDir splits a path in the repository at the innermost git folder: the
// common one, a worktree's or a submodule's. dir is "" for any other path.
func (d *Decider) inGitDir(path string) (dir, rest string) {
	dir = d.gitFolderAround(path)
	if !fsys.Within(path, dir) {
		return "", ""
	}
	repo, rest := git.Repo{CommonDir: dir}.Holding(path)
	return repo.GitDir, rest
}

// damagesRepository reports whether a program other than git is about to
// destroy history. Libraries that do git's job replace files through lock
// files, append to logs and remove only their own, and so pass.
func (d *Decider) damagesRepository(c Change, file gate.File) bool {
	if file.Kind == gate.Missing || c.Op == gate.Chmod {
		return false
	}
	dir, rest := d.inGitDir(file.Path)
	if dir == "" || git.IsTemporary(rest) || c.Made(file.Path) {
		return false
	}
	top, _, _ := strings.Cut(rest, "/")
	switch {
	case top == "objects":
	case top == "" || git.IsHistory(rest):
		if c.Op == gate.Write {
			return false
		}
	case top == "info" || top == "lfs":
		if c.Op != gate.Remove || strings.HasPrefix(rest, "lfs/") && !strings.HasPrefix(rest, "lfs/objects") {
			return false
		}
	default:
		return false
	}
	replaces := c.Op == gate.Rename && file == c.File && git.IsTemporary(c.From.Path)
	return !replaces && !git.IsProgram(c.By.Program())
}

// isNewGitProgram reports whether a change writes a hook or the config of a
// git folder that is younger than the profile.
func (d *Decider) isNewGitProgram(c Change, file gate.File) bool {
	// git init tries chmod on its config, to see whether the file system keeps modes.
	if c.Op == gate.Remove || c.Op == gate.Mkdir || c.Op == gate.Chmod {
		return false
	}
	_, rest := d.inGitDir(file.Path)
	return git.IsConfigFile(rest) || fsys.Within(rest, "hooks") && !strings.HasSuffix(rest, ".sample")
}

// isGitConfigUpdate recognises the last step of git config: the rename of a
// lock file over a protected config file.
func (d *Decider) isGitConfigUpdate(c Change) bool {
	if c.Op != gate.Rename || c.From.Path != c.File.Path+".lock" || d.Profile().Access(c.From.Path) != sandbox.Writable {
		return false
	}
	_, rest := d.inGitDir(c.File.Path)
	isNested := git.IsConfigFile(filepath.Base(c.File.Path)) && nestedGitDir(c.File.Path) != "" && d.isObeyedDeeper(c.File.Path, c.Made)
	return git.IsConfigFile(rest) || isNested || filepath.Base(c.File.Path) == ".gitmodules" && d.Profile().Access(c.File.Path) == sandbox.Protected
}

// isModeProbe recognises how git init learns whether the file system keeps modes:
// it makes its config executable, and back. Refused, it would turn core.fileMode off.
func (d *Decider) isModeProbe(c Change) bool {
	if c.Op != gate.Chmod || d.Preview {
		return false
	} else if _, rest := d.inGitDir(c.File.Path); !git.IsConfigFile(rest) {
		return false
	}
	info, err := os.Lstat(c.File.Path)
	return err == nil && info.Mode().IsRegular() && info.Mode().Perm()^c.Mode == 0o100 && d.Profile().Access(c.File.Path) == sandbox.Protected
}

// removesWorktree recognises the last step of git worktree remove. The emptied
// folder may be a mount of its own, in a parent that is read-only.
func (d *Decider) removesWorktree(c Change) bool {
	if c.Op != gate.Remove || c.File.Kind != gate.Directory || d.Preview || d.Profile().Access(c.File.Path) != sandbox.Writable {
		return false
	}
	isLinked := c.File.Path == d.Workspace.Root && d.Workspace.GitDir != d.Workspace.CommonDir
	return (isLinked || slices.Contains(d.Workspace.Worktrees, c.File.Path)) && git.IsProgram(c.By.Program())
}

// judgeGitConfig lets git change harmless settings, and any under a grant that names the file.
func (d *Decider) judgeGitConfig(c Change) Ruling {
	ruling, path := ruleOn(), c.File.Path
	if d.Preview {
		return ruling // the files are on a layer, where nothing obeys them
	}
	dir := filepath.Dir(path)
	content, err := git.ProposedConfig(path, func(workTree string) bool {
		return dir != d.Workspace.CommonDir && d.Workspace.Contains(fsys.RealPath(fsys.From(dir, workTree)))
	})
	_, unsafe := errors.AsType[*git.UnsafeKeyError](err)
	granted := slices.Contains(d.Profile().Writable, path) || slices.Contains(d.Grant.Write, path)
	switch {
	case err == nil || granted && content != nil:
		ruling.File.Rewrite = func() error { return git.CommitConfig(path, content) }
		return ruling
	case unsafe:
		ruling = d.stop(unsafeGitKey.because(err.Error()+" outside the sandbox"), gate.Write, path)
		ruling.File.Settings = git.Added(git.ReadConfig(path), content)
		return ruling
	}
	return d.stop(gitConfig.because(err.Error()), gate.Write, path)
}
