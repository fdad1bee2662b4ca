//go:build linux

package profile

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/config"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

// machine is a scratch folder with "home", "tmp" and a repository, "work".
type machine struct {
	*testing.T
	Input
	root string
}

func newMachine(t *testing.T, files ...string) *machine {
	t.Parallel()
	m := &machine{T: t, root: fsys.RealPath(t.TempDir())}
	for _, name := range append(files, "home/.profile", "tmp/file", "work/README") {
		m.put(name, "KEY=value\n")
	}
	m.Config, m.Dir, m.Env = config.Default(), m.path("work"), environ.List{"HOME=" + m.path("home")}
	m.User = workspace.User{Home: m.path("home"), ConfigDir: m.path("home/.config/gsh"), StateDir: m.path("home/state"), Temp: m.paths("tmp")}
	m.git("init", "-q")
	m.git("commit", "-q", "--allow-empty", "-m", "Start")
	return m
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }

func (m *machine) paths(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, m.path(name))
	}
	return paths
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) put(name, content string) {
	m.must(os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	m.must(os.WriteFile(m.path(name), []byte(content), 0o644))
}

func (m *machine) link(name, target string) { m.must(os.Symlink(m.path(target), m.path(name))) }

func (m *machine) git(args ...string) {
	m.Helper()
	git := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "protocol.file.allow=always"}, args...)...)
	git.Dir, git.Env = m.path("work"), append(m.Env, "PATH="+os.Getenv("PATH"))
	if output, err := git.CombinedOutput(); err != nil {
		m.Fatalf("git %q: %v\n%s", args, err, output)
	}
}

func (m *machine) build() (sandbox.Profile, environ.List) {
	m.Helper()
	m.Workspace = workspace.Find(m.Dir, m.User.Home)
	p, env, err := Build(m.Input)
	m.must(err)
	return p, env
}

func (m *machine) expect(want sandbox.Access, names ...string) {
	m.Helper()
	p, _ := m.build()
	for _, name := range names {
		if got := p.Access(m.path(name)); got != want {
			m.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	m := newMachine(t, "home/.ssh/id_rsa", "home/.ssh/id_rsa.pub", "home/.config/gh/hosts.yml", "work/.env", "work/.env.example", "work/.vscode/tasks.json")
	m.expect(sandbox.Writable, "work/new", "work/.git/index", "work/.env.example", "tmp/new")
	m.expect(sandbox.ReadOnly, "home/.profile", "home/.ssh/id_rsa.pub", "home/.config/gh/config.yml", "home/.cache/x")
	m.expect(sandbox.Hidden, "home/.ssh/id_rsa", "home/.config/gh/hosts.yml", "work/.env", "home/state/x")
	m.expect(sandbox.Protected, "work/.git/hooks/x", "work/.git/config", "work/.git/commondir", "work/.vscode/tasks.json", "work/.gsh.toml", "work/HEAD")
}

func TestModes(t *testing.T) {
	m := newMachine(t, "other/file", "home/.netrc")
	m.Config.Sandbox.AllowedMounts = m.paths("other")
	m.expect(sandbox.Writable, "other/new", "work/new")

	m.Config.Sandbox.FilesystemMode = config.AllowList
	m.expect(sandbox.Writable, "other/new")
	m.expect(sandbox.ReadOnly, "work/new", "tmp/new")

	m.Config.Sandbox.FilesystemMode = config.FilesystemOff
	m.expect(sandbox.Writable, "home/new", "elsewhere")
	m.expect(sandbox.Protected, "home/.config/gsh/config.toml", "home/.profile", "home/.bashrc")
	m.expect(sandbox.Hidden, "home/.netrc", "home/state")

	m.Config.Policy.Mode, m.Grant.Write = policy.ReadOnly, m.paths("other")
	m.expect(sandbox.ReadOnly, "work/new", "other/new", "home/new")
	m.expect(sandbox.Writable, "tmp/new")
}

func TestATempFolderOpensNeitherHomeNorAReadOnlyWorkspace(t *testing.T) {
	m := newMachine(t)
	m.User.Temp = []string{m.root}
	m.expect(sandbox.ReadOnly, "home/new")
	m.expect(sandbox.Writable, "work/new", "new")
	m.Config.Policy.Mode = policy.ReadOnly
	m.expect(sandbox.ReadOnly, "work/new")
}

func TestLinksAreFollowed(t *testing.T) {
	m := newMachine(t, "dotfiles/aws/credentials", "dotfiles/config/gh/hosts.yml", "work/scripts/hook", "work/shared/settings.json", "vault/project")
	m.link("home/.aws", "dotfiles/aws")
	m.link("home/.config", "dotfiles/config")
	m.link("work/.git/hooks/pre-commit", "work/scripts/hook")
	m.link("work/.claude", "work/shared")
	m.link("work/.env", "vault/project")
	m.link("work/.envrc", "work/later")
	m.link("work/.idea", "work")
	m.expect(sandbox.Hidden, "dotfiles/aws/credentials", "dotfiles/config/gh/hosts.yml", "vault/project")
	m.expect(sandbox.Protected, "work/scripts/hook", "work/.claude", "work/shared/settings.json", "work/later")
	m.expect(sandbox.Writable, "work/README")
}

func TestWhatGitIsConfiguredToObey(t *testing.T) {
	m := newMachine(t, "work/.husky/_/h", "work/.husky/pre-commit")
	m.put("work/team.gitconfig", "[Core]\r\n\thooksPath = .husky/_\r\n")
	m.git("config", "include.path", "../team.gitconfig")
	m.expect(sandbox.Protected, "work/team.gitconfig", "work/.husky/pre-commit")

	m.must(os.Remove(m.path("work/.git/HEAD")))
	m.expect(sandbox.Protected, "work/.git/config", "work/.git/hooks/new")
}

func TestWorktreesAndSubmodules(t *testing.T) {
	m := newMachine(t, "work/.env")
	m.git("clone", "-q", ".", "../library")
	m.git("submodule", "-q", "add", m.path("library"), "vendor/library")
	m.git("worktree", "add", "-q", "../linked")
	m.git("worktree", "add", "-q", ".claude/worktrees/a")
	m.expect(sandbox.Protected, "work/.git/modules/vendor/library/config", "work/.git/modules/vendor/library/hooks/x", "work/vendor/library/.git")
	for _, m.Dir = range m.paths("work", "linked") {
		m.expect(sandbox.Writable, "linked/new", "work/new", "work/.git/worktrees/linked/index", "work/.claude/worktrees/a/new")
		m.expect(sandbox.Protected, "linked/.git", "linked/.mcp.json", "work/.git/worktrees/linked/commondir", "work/.git/config", "work/.claude/settings.json")
		m.expect(sandbox.Hidden, "work/.env")
	}
}

func TestGrants(t *testing.T) {
	m := newMachine(t, "home/.ssh/id_rsa", "home/.aws/credentials", "home/.config/gh/hosts.yml", "work/.env", "work/.vscode/a", "other/file")
	m.Grant = policy.Grant{Read: m.paths("home/.config/gh", "work/.env", "home/.ssh/id_rsa"), Write: m.paths("other/new/file", "work/.vscode/a", "home/.azure")}
	m.expect(sandbox.ReadOnly, "home/.config/gh/hosts.yml", "home/.ssh/id_rsa", "home/new")
	m.expect(sandbox.Writable, "work/.env", "other/new", "work/.vscode/a", "home/.azure/token")
	m.expect(sandbox.Hidden, "home/.aws/credentials", "home/.ssh/other")
	m.expect(sandbox.Protected, "work/.vscode/b")

	m.Grant = policy.Grant{Read: m.paths("home/.config", "home/state"), Write: m.paths("home", "work", "home/.config/gsh", "home/state/x")}
	m.expect(sandbox.Hidden, "home/.ssh/id_rsa", "home/.config/gh/hosts.yml", "work/.env", "home/state/x")
	m.expect(sandbox.Protected, "home/.config/gsh/config.toml", "home/.profile", "work/.git/config")
}

func TestWhichDotenvsAreSecret(t *testing.T) {
	m := newMachine(t, "work/.env", "work/.env.test", "work/.env.local", "work/a/.env", "work/b/.env", "work/a/.env.d/file")
	m.git("add", ".env.test")
	m.Dir, m.Created = m.path("work/a"), func(path string) bool { return path == m.path("work/.env.local") }
	m.expect(sandbox.Hidden, "work/.env", "work/a/.env", "work/b/.env")
	m.expect(sandbox.Writable, "work/.env.test", "work/.env.local", "work/a/.env.d/file")

	m.put("work/.env.test", "KEY=edited\n")
	m.git("update-index", "--add", "--cacheinfo", "100644,e69de29bb2d1d6434b8b29ae775ad8c2e48c5391,.env")
	m.expect(sandbox.Hidden, "work/.env")
	m.git("add", ".env")
	m.expect(sandbox.Writable, "work/.env", "work/.env.test")
}

func TestNpmKeepsItsRegistry(t *testing.T) {
	m := newMachine(t)
	m.put("home/.npmrc", "registry=https://npm.example.com/\n")
	m.expect(sandbox.ReadOnly, "home/.npmrc")
	m.put("home/.npmrc", "registry=https://npm.example.com/\r\n//npm.example.com/:_authToken=hunter2\r\nproxy=http://me:hunter2@example.com")
	if p, _ := m.build(); len(p.StandIns) != 1 || !strings.HasSuffix(p.StandIns[0].Content, "file.\nregistry=https://npm.example.com/\n") {
		t.Errorf("got %q", p.StandIns)
	}
}

func TestEnvironment(t *testing.T) {
	m := newMachine(t)
	kept := environ.List{"HOME=/home", "DATABASE_URL=postgres://a:b@localhost/c", "SKIP_TOKEN=1", "NPM_TOKEN=a", "GH_TOKEN=a", "SSH_AUTH_SOCK=" + m.path("tmp/agent")}
	m.Env = slices.Concat(kept, environ.List{"API_KEY=a", "REDIS_URL=redis://:b@example.com", "TMUX=" + m.path("tmp/tmux") + ",1,0"})
	m.Config.Sandbox.PassEnv, m.Grant.Env = []string{"NPM_*"}, []string{"GH_TOKEN", "SSH_AUTH_SOCK"}
	p, env := m.build()
	if !slices.Equal(env, append(kept, "UV_LINK_MODE=copy", "npm_config_update_notifier=false", "PIP_DISABLE_PIP_VERSION_CHECK=1")) {
		t.Errorf("got %q", env)
	}
	if !slices.Contains(p.Sockets, m.path("tmp/agent")) || !slices.Contains(p.SocketPlaces, m.path("tmp/tmux")) {
		t.Errorf("open: %q, closed: %q", p.Sockets, p.SocketPlaces)
	}
}
