//go:build unix

package monitor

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

func isGit(program string) bool {
	name := filepath.Base(program)
	return name == "git" || strings.HasPrefix(name, "git-")
}

// isIndexRefresh recognises a git command that only reads, and would save the
// file times that it has looked up if it could.
func isIndexRefresh(change gate.Change, path string) bool {
	if filepath.Base(path) != "index.lock" || !isGit(change.Process.Program()) {
		return false
	}
	args := change.Process.Args()
	words := git.ReadCommandLine(args[min(1, len(args)):]).Words
	return len(words) > 0 && slices.Contains([]string{"status", "diff", "describe"}, words[0])
}

// inGitDir splits a path in the repository at the innermost git folder: the
// common one, a worktree's or a submodule's. dir is "" for any other path.
func (m *Monitor) inGitDir(path string) (dir, rest string) {
	dir = m.config.Workspace.CommonDir
	if !fsys.Within(path, dir) {
		return "", ""
	}
	rest = strings.TrimPrefix(path[len(dir):], "/")
	// A submodule's name may hold slashes, so only its HEAD shows where it ends.
	for at := len(dir); strings.HasPrefix(rest, "modules/") || strings.HasPrefix(rest, "worktrees/"); {
		next := strings.IndexByte(path[at+1:], '/')
		if next < 0 {
			break
		}
		at += 1 + next
		if info, err := os.Lstat(path[:at] + "/HEAD"); err == nil && !info.IsDir() {
			dir, rest = path[:at], path[at+1:]
		}
	}
	return dir, rest
}

// damagesRepository reports whether a program other than git is about to
// destroy history. Libraries that do git's job replace files through lock
// files, append to logs and remove only their own, and so pass.
func (m *Monitor) damagesRepository(change gate.Change, file gate.File) bool {
	if file.Kind == gate.Missing || change.Op == gate.Chmod {
		return false
	}
	dir, rest := m.inGitDir(file.Path)
	if dir == "" || git.IsTemporary(rest) || m.call.made.Has(file.Path) {
		return false
	}
	top, _, _ := strings.Cut(rest, "/")
	switch {
	case top == "objects":
	case top == "" || git.IsHistory(rest):
		if change.Op == gate.Write {
			return false
		}
	case top == "info" || top == "lfs":
		if change.Op != gate.Remove || strings.HasPrefix(rest, "lfs/") && !strings.HasPrefix(rest, "lfs/objects") {
			return false
		}
	default:
		return false
	}
	replaces := change.Op == gate.Rename && file == change.File && git.IsTemporary(change.From.Path)
	return !replaces && !isGit(change.Process.Program())
}

// isNewGitProgram reports whether a change writes a hook or the config of a
// git folder that is younger than the profile.
func (m *Monitor) isNewGitProgram(change gate.Change, file gate.File) bool {
	// git init tries chmod on its config, to see whether the file system keeps modes.
	if change.Op == gate.Remove || change.Op == gate.Mkdir || change.Op == gate.Chmod {
		return false
	}
	_, rest := m.inGitDir(file.Path)
	return git.IsConfigFile(rest) || fsys.Within(rest, "hooks") && !strings.HasSuffix(rest, ".sample")
}

// isGitConfigUpdate recognises the last step of git config: the rename of a
// lock file over a protected config file.
func (m *Monitor) isGitConfigUpdate(change gate.Change) bool {
	if change.Op != gate.Rename || change.From.Path != change.Path+".lock" || m.config.Profile.Access(change.From.Path) != sandbox.Writable {
		return false
	}
	if _, rest := m.inGitDir(change.Path); git.IsConfigFile(rest) {
		// A grant that names the file itself allows any content.
		return !slices.Contains(m.config.Profile.Writable, change.Path)
	}
	return filepath.Base(change.Path) == ".gitmodules" && m.config.Profile.Access(change.Path) == sandbox.Protected
}

func (m *Monitor) updateGitConfig(change gate.Change) gate.Reply {
	if m.throwaway {
		return gate.Proceed() // the files are on a layer, where nothing obeys them
	}
	dir := filepath.Dir(change.Path)
	content, err := git.ProposedConfig(change.Path, func(workTree string) bool {
		if !filepath.IsAbs(workTree) {
			workTree = filepath.Join(dir, workTree)
		}
		return dir != m.config.Workspace.CommonDir && m.config.Workspace.Contains(fsys.RealPath(workTree))
	})
	if err == nil {
		m.record(gate.Change{Process: change.Process, Op: gate.Write, File: change.File})
		if err = git.CommitConfig(change.Path, content); err == nil {
			return gate.Done()
		}
	}
	why := cause{rule: "git-config", verb: "writing", reason: err.Error(), instead: "ask the user to make the change"}
	if _, unsafe := errors.AsType[*git.UnsafeKeyError](err); unsafe {
		why.reason += " outside the sandbox"
		why.instead = "set it for one command with git -c KEY=VALUE, or ask the user to set it"
	}
	m.block(why, change.Process, change.Op, change.Path)
	return gate.Refuse()
}
