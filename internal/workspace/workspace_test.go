package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"gsh/internal/sys/fsys"
)

func runGit(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, output)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestFind(t *testing.T) {
	home := fsys.RealPath(t.TempDir())
	in := func(name string) string { return filepath.Join(home, name) }
	// A repository for dotfiles must not turn the home directory into a workspace.
	runGit(t, home, "init", "-q")
	for _, name := range []string{"main", "library"} {
		runGit(t, home, "init", "-q", name)
		runGit(t, in(name), "commit", "-q", "--allow-empty", "-m", "Start")
	}
	runGit(t, in("main"), "worktree", "add", "-q", in("linked"))
	runGit(t, in("main"), "submodule", "-q", "add", in("library"), "sub")
	put(t, in("main/src/a"), "")
	put(t, in("plain/a"), "")
	// Pointers that nothing points back to, as a command could forge them.
	put(t, in("main/.git/worktrees/forged/gitdir"), in("library/.git")+"\n")
	put(t, in("forged/.git"), "gitdir: "+in("library/.git")+"\n")

	for dir, want := range map[string][]string{
		"main/src": {in("main"), in("linked")},
		"linked":   {in("linked"), in("main")},
		"main/sub": {in("main/sub"), in("main/.git/modules/sub")},
		"plain":    {in("plain")},
		"forged":   {in("forged")},
		".":        nil,
		"..":       nil,
	} {
		if got := Find(in(dir), home).Roots(); !slices.Equal(got, want) {
			t.Errorf("in %s: roots %q, want %q", dir, got, want)
		}
	}
	if named, err := Named(home); err != nil || !named.Contains(in("plain/a")) {
		t.Errorf("a named home directory is not a workspace: %v", err)
	}
}
