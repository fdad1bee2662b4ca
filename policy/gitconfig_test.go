//go:build unix

package policy

import (
	"os"
	"path/filepath"
	"testing"

	"gsh/internal/git"
)

// The real git makes each change in a scratch repository, and the gate's check reads the result.
func TestGitConfigAsksExactlyWhenTheGateWouldRefuse(t *testing.T) {
	m := newMachine(t)
	m.arrange(t, "git config core.pager less; git config mine.hooksPath x; git config other.name x; touch .gitmodules")
	check := func(file, args string) {
		t.Helper()
		file = filepath.Join(m.project, file)
		before, _ := os.ReadFile(file)
		decision := m.judge(t, m.policy(Auto), "git "+args)
		m.arrange(t, "git "+args+"; mv "+file+" "+file+".lock")
		if err := os.WriteFile(file, before, 0o644); err != nil {
			t.Fatal(err)
		}
		_, refusal := git.ProposedConfig(file, func(string) bool { return false })
		if asks := decision.Verdict != Allow; asks != (refusal != nil) || asks && decision.Rule != "git-hook" {
			t.Errorf("git %s: %v (%s), and the gate says %v", args, decision.Verdict, decision.Rule, refusal)
		}
		m.arrange(t, "rm "+file+".lock")
	}
	for _, setting := range []string{
		"core.editor vim", "Core.HooksPath x", "core.pager less", "core.fsmonitor false", "core.fsmonitor ./x", "core.worktree .",
		"alias.co checkout", "alias.x '!x'", "alias.x -p", "pager.log less", "url.a.b.insteadOf c", "user.name Me", "remote.o.url ext::x",
	} {
		for _, spelling := range []string{"config", "config --add", "config --local --replace-all", "config -f .git/config", "-C src config --file=../.git/config"} {
			check(".git/config", spelling+" "+setting)
		}
	}
	for _, args := range []string{
		"--unset core.pager", "--remove-section mine", "--rename-section mine core", "--rename-section other user",
		"--bool core.fsmonitor no", "--worktree core.editor vim", "--get core.pager less", "--get-color core.editor red",
	} {
		check(".git/config", "config "+args)
	}
	check(".gitmodules", "config -f .gitmodules submodule.a.branch main")
	check(".gitmodules", "config -f .gitmodules submodule.a.update '!x'")
}

func TestGitConfigSubcommandsAndUnknownValues(t *testing.T) {
	p := shared.policy(Auto)
	shared.expect(t, p, Ask, "git config set core.editor vim", "git config set --append --comment c pager.log less",
		`git config core.editor "$(pick)"`, "GIT_CONFIG=.git/config git config core.editor vim")
	shared.expect(t, p, Allow, "git config set alias.co checkout", "git config unset core.editor", "git config get core.editor",
		`git config user.name "$(pick)"`, `git config remote.origin.url "$(pick)"`)
}
