package decide

import (
	"path/filepath"
	"slices"

	"gsh/internal/git"
	"gsh/policy"
	"gsh/sandbox"
)

// ConfigFor returns the workspace's git config, if that is protected and an
// ordinary use of a command records settings in it. Otherwise it returns "".
func (d *Decider) ConfigFor(program string, args []string) string {
	if filepath.Base(program) != "git" || d.Workspace.CommonDir == "" || d.Preview {
		return ""
	}
	recording := []string{"config", "remote", "branch", "push", "checkout", "switch", "worktree", "submodule", "sparse-checkout", "init"}
	file, words := filepath.Join(d.Workspace.CommonDir, "config"), git.ReadCommandLine(args[1:]).Words
	if len(words) == 0 || !slices.Contains(recording, words[0]) || d.Profile().Access(file) != sandbox.Protected {
		return ""
	}
	return file
}

// ConfigTakenBack explains why a command's changes to git's config were undone.
func ConfigTakenBack(file string, cause error) policy.Finding {
	return unsafeGitKey.because(cause.Error() + "; the file is as it was before the command").deny("changing " + file)
}
