package policy

import (
	"strings"
	"testing"
	"time"
)

func TestLossDecides(t *testing.T) {
	m := newMachine(t)
	p := m.policy(Auto)
	destructive := []string{"git reset --hard", "git checkout -- .", "git clean -fd", "rm -r src"}
	m.expect(t, p, Ask, destructive...)
	if reason := m.judge(t, p, "git reset --hard").Reason; !strings.Contains(reason, "README.md and src/index.ts") {
		t.Errorf("the files are not named: %s", reason)
	}
	m.expect(t, p, Allow, "git stash -u && git reset --hard && git clean -fd", "git -C /tmp/clone reset --hard", "rm -r build dist")
	m.arrange(t, "echo {} >package-lock.json")
	m.expect(t, p, Allow, "rm -rf node_modules package-lock.json")
	m.expect(t, p, Ask, "rm -rf package-lock.json src")
	m.arrange(t, "git add -A && git commit -qm Save")
	m.expect(t, p, Allow, destructive...)
}

func TestJudgingRunsNothingFromTheRepository(t *testing.T) {
	m := newMachine(t)
	m.arrange(t, `printf '#!/bin/sh\ntouch "$HOME/ran"; cat\n' >../spy; chmod +x ../spy; echo '* filter=spy diff=spy' >.gitattributes
		for key in core.fsmonitor filter.spy.clean filter.spy.process diff.spy.textconv core.pager; do git config $key "$HOME/spy"; done
		cp ../spy .git/hooks/post-index-change`)
	m.expect(t, m.policy(Auto), Ask, "git reset --hard", "git clean -fd", "rm -r src", "git branch -D unmerged", "git stash clear")
	m.arrange(t, "test ! -e ../ran")
}

func TestModes(t *testing.T) {
	reading := []string{"ls -la", "git log --oneline | head", "sed -n 1p README.md", "find . -name '*.go'", "sort README.md", "cd src && grep -rn x ."}
	writing := []string{"sed -i s/a/b/ README.md", "find build -name '*.log' -delete", "sort -o out README.md", "echo x > notes.md", "git commit -am x"}
	shared.expect(t, shared.policy(Auto), Allow, append(writing, reading...)...)
	shared.expect(t, shared.policy(AskMode), Allow, reading...)
	shared.expect(t, shared.policy(AskMode), Ask, append(writing, "frobnicate")...)
	shared.expect(t, shared.policy(AskAll), Ask, reading...)
	shared.expect(t, shared.policy(ReadOnly), Allow, reading...)
	shared.expect(t, shared.policy(ReadOnly), Deny, writing...)
	shared.expect(t, shared.policy(AskAll), Deny, "sudo id")
}

func TestPrecedence(t *testing.T) {
	allow := func(command string, flags ...string) Rule {
		return Rule{Command: []string{command}, Flags: flags, Action: Allow}
	}
	shared.expect(t, shared.policy(Auto, allow("git")), Ask, "git push --force")
	shared.expect(t, shared.policy(Auto, allow("git push", "--force")), Allow, "git push --force", "timeout 9 git push --force >push.log")
	shared.expect(t, shared.policy(Auto, allow("git push", "--force")), Ask, "git push --force && git reset --hard")
	shared.expect(t, shared.policy(Auto, allow("sudo id")), Deny, "sudo id")
	shared.expect(t, shared.policy(AskMode, allow("echo")), Ask, "echo x > /etc/motd")
	pnpm := Rule{Command: []string{"npm install"}, Unless: []string{"--dry-run"}, Action: Deny}
	shared.expect(t, shared.policy(Auto, pnpm, allow("npm install left-pad")), Deny, "npm install left-pad")
	shared.expect(t, shared.policy(Auto, pnpm), Allow, "npm install --dry-run", "npm test")
}

func TestDeadlines(t *testing.T) {
	p := shared.policy(Auto, Rule{Command: []string{"slow"}, Action: Allow, Grant: Grant{Timeout: 3 * time.Minute}})
	for source, want := range map[string]time.Duration{
		"ls": 0, "go test ./...": 10 * time.Minute, "npm run dev": time.Hour, "timeout 300 ./job": 302 * time.Second, "slow": 3 * time.Minute,
	} {
		if got := shared.judge(t, p, source).Timeout; got != want {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}

func TestAFunctionThatIsNotInTheLineIsLeftToRun(t *testing.T) {
	line := Line{Source: "greet", Dir: shared.project, Env: append(shared.env(), "BASH_FUNC_greet%%=() { :; }")}
	if got, _ := shared.policy(AskMode).Line(line); got.Verdict != Allow {
		t.Errorf("got %v: %s", got.Verdict, got.Reason)
	}
}

func TestHugeLinesAreJudged(t *testing.T) {
	p := shared.policy(Auto)
	shared.expect(t, p, Deny,
		strings.Repeat("x=$((x+1)); ", 20_000)+"sudo id",
		"f() { f; f; }; f; sudo id",
		"x=a"+strings.Repeat("; x=$x$x", 100)+"; sudo id",
		"echo {1..999999999} {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}; sudo id",
	)
}

func TestAPathDeepInAnIgnoredFolder(t *testing.T) {
	m := newMachine(t)
	m.arrange(t, "echo logs/ >>.gitignore; mkdir -p logs/2024/01; touch logs/2024/01/a.log")
	if got := m.judge(t, m.policy(Auto), "rm -rf logs/2024/01"); strings.Contains(got.Reason, "git ls-files") {
		t.Errorf("git failed: %s", got.Reason)
	}
}
