//go:build unix

package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"gsh/internal/sys/fsys"
)

func runGit(t *testing.T, dir string, args ...string) {
	t.Helper()
	git := exec.Command("git", append([]string{"-C", dir}, args...)...)
	git.Env = []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	if output, err := git.CombinedOutput(); err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, output)
	}
}

func overwrite(t *testing.T, path, content string) {
	t.Helper()
	if err := fsys.ReplaceQuickly(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
}

func TestASeparateGitFolderIsTrustedOnlyWhereGitLeftThePointer(t *testing.T) {
	t.Parallel()
	dir := fsys.RealPath(t.TempDir())
	runGit(t, dir, "init", "-q", "--separate-git-dir", "store", "work")
	runGit(t, dir, "init", "-q", "--bare", "hub/.bare")
	time.Sleep(2100 * time.Millisecond)
	overwrite(t, filepath.Join(dir, "hub/.git"), "gitdir: ./.bare\n")
	overwrite(t, filepath.Join(dir, "forged/.git"), "gitdir: ../store\n")
	for root, want := range map[string]bool{"work": true, "hub": true, "forged": false} {
		if repo := At(filepath.Join(dir, root)); repo.Verified != want || repo.GitDir == "" {
			t.Errorf("%s: got %+v", root, repo)
		}
	}
}

func TestARepositoryThatGitCannotReadHasEverythingToLose(t *testing.T) {
	dir := fsys.RealPath(t.TempDir())
	runGit(t, dir, "init", "-q", "-b", "topic")
	repo := At(dir)
	if !repo.Lacks("refs/stash") || repo.Branch() != "topic" {
		t.Fatalf("a new repository has a stash, or is on %q", repo.Branch())
	}
	overwrite(t, filepath.Join(repo.GitDir, "config"), "[core]\nrepositoryformatversion = 1\n[extensions]\nfromTheFuture = true\n")
	overwrite(t, filepath.Join(repo.GitDir, "HEAD"), "ref: refs/heads/.invalid\n")
	if _, err := repo.Staged(); err == nil || repo.Lacks("refs/stash") || !repo.Unpushed() || repo.Branch() != assumedBranch {
		t.Errorf("staged: %v, no stash: %v, unpushed: %v, branch: %q", err, repo.Lacks("refs/stash"), repo.Unpushed(), repo.Branch())
	}
}

func TestEachFileIsComparedWithItsOwnRepository(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.MkdirAll(root+"/a/inner/b", 0o755); err != nil {
		t.Fatal(err)
	}
	names := []string{"/file", "/a/file", "/a/inner/b/file"}
	for _, name := range names {
		overwrite(t, root+name, "1")
	}
	for _, repo := range []string{root, root + "/a/inner"} {
		runGit(t, repo, "init", "-q")
		runGit(t, repo, "add", ".")
	}
	// The outer index still holds what the inner file has, and the inner one does not.
	overwrite(t, root+names[2], "22")
	runGit(t, root+"/a/inner", "add", ".")
	overwrite(t, root+names[2], "1")
	for _, name := range append(names, names...) {
		if got := IsEdited(root + name); got != (name == names[2]) {
			t.Errorf("%s: IsEdited = %v", name, got)
		}
	}
}
