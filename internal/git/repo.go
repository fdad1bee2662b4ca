// Package git reads repositories: where they are, what work they hold that is
// not saved, what they ignore, and which of their settings are dangerous.
//
// It runs outside the sandbox, on repositories that commands can rewrite at any
// moment, so nothing in a repository may decide what runs. git status would
// start filters. This package instead reads the index and compares files
// itself, and gives git only jobs that never read a file's content, with its
// file monitor, hooks and every transport switched off.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gsh/internal/sys/fsys"
)

// Branch returns the name of the branch that is checked out, or "".
func (r Repo) Branch() string {
	head, _ := fsys.Read(filepath.Join(r.GitDir, "HEAD"), 4096)
	name, onBranch := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	switch {
	case !onBranch:
		return ""
	case name != ".invalid":
		return name
	}
	// With reftable, HEAD is a placeholder.
	out, err := r.git("symbolic-ref", "--quiet", "HEAD")
	if err != nil && !saysNo(err) {
		return assumedBranch
	}
	return strings.TrimPrefix(strings.TrimSpace(out), "refs/heads/")
}

// assumedBranch is the answer when git cannot tell: the one with most to lose.
const assumedBranch = "main"

// saysNo tells git's answer to a question from its failure to read the repository.
func saysNo(err error) bool {
	exit, exited := errors.AsType[*exec.ExitError](err)
	return exited && exit.ExitCode() == 1
}

// Resolves reports whether name is a revision, such as a branch or refs/stash.
func (r Repo) Resolves(name string) bool {
	_, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", name)
	return err == nil
}

// Lacks reports whether name is certainly no revision. When git cannot read the
// repository, neither this nor Resolves is true.
func (r Repo) Lacks(name string) bool {
	_, err := r.git("rev-parse", "--verify", "--quiet", "--end-of-options", name)
	return saysNo(err)
}

// OnlyOn counts the commits of a branch that are lost if it and the others are deleted.
func (r Repo) OnlyOn(branch string, others []string) (int, error) {
	args := []string{"rev-list", "refs/heads/" + branch, "--not", "--exclude=" + branch}
	for _, other := range others {
		args = append(args, "--exclude="+other)
	}
	out, err := r.git(append(args, "--branches", "--remotes", "--tags", "--")...)
	return strings.Count(out, "\n"), err
}

// Unpushed reports whether any commit is on no remote.
func (r Repo) Unpushed() bool {
	out, err := r.git("rev-list", "--max-count=1", "--branches", "--not", "--remotes", "--")
	return err != nil || out != ""
}

// Setting returns the value of a configuration key, or "".
func (r Repo) Setting(key string) string {
	out, _ := r.git("config", "--get", "--", key)
	return strings.TrimSpace(out)
}

// RemoteURLs returns the addresses of the remotes, without starting git.
func (r Repo) RemoteURLs() []string {
	return ReadConfig(filepath.Join(r.CommonDir, "config")).Values("remote", "url")
}

// patience bounds one run of git, which a FIFO in the repository could block.
const patience = 5 * time.Second

func (r Repo) git(args ...string) (string, error) { return r.run(job{args: args}) }

// job is one run of git.
type job struct {
	args []string
	// index, if set, is read in place of the repository's own.
	index string
	input string
	// settings are KEY=VALUE, as for git -c.
	settings []string
	// writes lifts the time limit, since a git that is killed leaves its lock files.
	writes bool
}

func (r Repo) run(j job) (string, error) {
	program, err := installedGit()
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if j.writes {
		ctx = context.Background()
	}
	options := []string{"--no-pager", "--no-optional-locks", "--git-dir=" + r.GitDir, "--work-tree=" + r.Root}
	for _, setting := range append(j.settings, "core.fsmonitor=", "core.hooksPath="+os.DevNull) {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(ctx, program, append(options, j.args...)...)
	if j.input != "" {
		command.Stdin = strings.NewReader(j.input)
	}
	command.Dir = r.Root
	// A partial clone would fetch missing objects through a helper of its choice.
	command.Env = []string{"GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "LC_ALL=C", "PATH=" + filepath.Dir(program)}
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "USERPROFILE", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	if j.index != "" {
		command.Env = append(command.Env, "GIT_INDEX_FILE="+j.index)
	}
	var complaint bytes.Buffer
	command.Stderr = &complaint
	out, err := command.Output()
	if err != nil {
		cause, _, _ := strings.Cut(complaint.String(), "\n")
		return "", fmt.Errorf("git %s: %w: %s", j.args[0], err, cause)
	}
	return string(out), nil
}

// installedGit never searches PATH, which may lead into the workspace. The
// system's own comes last, since any other was installed for being newer.
func installedGit() (string, error) {
	home, _ := os.UserHomeDir()
	for _, path := range []string{
		"/opt/homebrew/bin/git", "/home/linuxbrew/.linuxbrew/bin/git", "/usr/local/bin/git", "/usr/bin/git", "/bin/git",
		"/run/current-system/sw/bin/git", filepath.Join(home, ".nix-profile/bin/git"), `C:\Program Files\Git\cmd\git.exe`,
	} {
		if filepath.IsAbs(path) && fsys.IsRegular(path) {
			return path, nil
		}
	}
	return "", errors.New("git is not installed in a system folder")
}
