package policy

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// machine is a scratch home with a repository in it. No test runs a command that it judges.
type machine struct{ home, project, temp string }

// shared is for the tests that change nothing.
var shared machine

func TestMain(m *testing.M) {
	root, err := os.MkdirTemp("", "gsh-policy")
	if err == nil {
		shared, err = furnish(root)
	}
	status := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	os.RemoveAll(root)
	os.Exit(status)
}

// furniture leaves README.md and src/index.ts edited, src/new.go untracked,
// docs clean, one stash, and the branches merged and unmerged.
const furniture = `set -e
mkdir -p .ssh .aws .kube .docker .config/gh .config/gsh Documents other ../tmp/mine
mkdir -p project/src project/docs project/build project/dist project/infra project/node_modules/left project/.github/workflows
for f in .ssh/id_rsa .ssh/id_ed25519 .ssh/id_ed25519.pub .aws/credentials .netrc .npmrc .kube/config .docker/config.json \
	.config/gh/hosts.yml .config/gsh/config.toml Documents/notes.txt other/config.json .bashrc .zshrc .profile; do echo text >$f; done
printf '[user]\nname = Dev\nemail = dev@example.com\n' >.gitconfig
cd project
printf '%s\n' node_modules/ build/ dist/ .env >.gitignore
for f in README.md src/index.ts src/env.ts docs/guide.md package.json Makefile .github/workflows/ci.yml .env.example .env.sample .env \
	build/app.log dist/cli.js node_modules/left/index.js; do echo text >$f; done
git init -q
git symbolic-ref HEAD refs/heads/main
git add -A
git commit -qm Start
git remote add origin https://git.example.com/me/shop.git
git branch merged
git checkout -qb unmerged
git commit -qm Aside --allow-empty
git checkout -qb topic main
mkdir -p .git/hooks
echo '#!/bin/sh' >.git/hooks/pre-commit
echo stashed >>README.md
git stash -q
echo edited | tee -a README.md >>src/index.ts
echo new >src/new.go
printf 'ELF\0\0' >build/app
git clone -q . ../../tmp/clone
echo edited >>../../tmp/clone/README.md
`

func furnish(root string) (machine, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return machine{}, err
	}
	m := machine{home: root + "/home", project: root + "/home/project", temp: root + "/tmp"}
	if err := os.Mkdir(m.home, 0o755); err != nil {
		return m, err
	}
	if err := m.prepare(m.home, furniture); err != nil {
		return m, err
	}
	return m, os.WriteFile(m.project+"/build/big.txt", []byte(strings.Repeat("line\n", 120_000)), 0o644)
}

func newMachine(t *testing.T) machine {
	t.Helper()
	m, err := furnish(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (m machine) prepare(dir, script string) error {
	command := exec.Command("/bin/sh", "-ec", script)
	command.Dir, command.Env = dir, []string{"HOME=" + m.home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("preparing files: %w: %s", err, out)
	}
	return nil
}

func (m machine) arrange(t *testing.T, script string) {
	t.Helper()
	if err := m.prepare(m.project, script); err != nil {
		t.Fatal(err)
	}
}

func (m machine) env() []string {
	return []string{"HOME=" + m.home, "USER=dev", "SHELL=/bin/sh", "TMPDIR=" + m.temp, "PATH=/usr/bin:/bin"}
}

func (m machine) place() Place {
	return Place{
		Workspace: m.project, Roots: []string{m.project}, GitDir: m.project + "/.git", CommonDir: m.project + "/.git",
		Home: m.home, Temp: []string{m.temp}, OwnFiles: []string{m.home + "/.config/gsh", m.home + "/.local/state/gsh"},
		Sandboxed: true, NetworkClosed: true, Hosts: func() []string { return []string{"git.example.com", "packages.example.com"} },
		Protected: func(path string) bool { return strings.HasPrefix(path, m.project+"/.githooks/") },
	}
}

func (m machine) policy(mode Mode, rules ...Rule) *Policy {
	return New(Settings{
		Mode: mode, Rules: rules, MaxPrintSize: 500 << 10, RefuseBinary: true, WarnUncommitted: true,
		Critical: []string{"package.json", "Makefile", ".github/workflows/*"},
	}, m.place())
}

// networked returns the policy of a user who has allowed every host.
func (m machine) networked() *Policy {
	p := m.policy(Auto)
	p.settings.AllowedHosts = []string{"*"}
	return p
}

// judge takes /tmp to mean the machine's temp folder, and ↵ a new line.
func (m machine) judge(t testing.TB, p *Policy, source string) Decision {
	t.Helper()
	var expanded strings.Builder
	for i, part := range strings.Split(source, "/tmp") {
		if i > 0 {
			expanded.WriteString(m.temp)
		}
		expanded.WriteString(strings.ReplaceAll(part, "↵", "\n"))
	}
	decision, err := p.Line(Line{Source: expanded.String(), Dir: m.project, Env: m.env()})
	if err != nil {
		t.Errorf("%s: %v", source, err)
	}
	return decision
}

// expect checks the verdict on each source.
func (m machine) expect(t *testing.T, p *Policy, want Verdict, sources ...string) {
	t.Helper()
	for _, source := range sources {
		if got := m.judge(t, p, source); got.Verdict != want {
			t.Errorf("%s: got %v (%s: %s), want %v", source, got.Verdict, got.Rule, got.Reason, want)
		}
	}
}
