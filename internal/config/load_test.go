package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
	"gsh/policy"
)

// machine is a scratch home, workspace and /etc.
type machine struct {
	t      *testing.T
	user   workspace.User
	ws     workspace.Workspace
	system string
	env    environ.List
}

func newMachine(t *testing.T) *machine {
	root := fsys.RealPath(t.TempDir())
	return &machine{
		t:      t,
		user:   workspace.User{Home: root + "/home", ConfigDir: root + "/home/config", StateDir: root + "/home/state"},
		ws:     workspace.Workspace{Root: root + "/project"},
		system: root + "/etc/config.toml",
	}
}

func (m *machine) write(path, content string) *machine {
	m.t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.t.Fatal(err)
	}
	return m
}

func (m *machine) admin(content string) *machine { return m.write(m.system, content) }
func (m *machine) own(content string) *machine   { return m.write(UserFile(m.user, nil), content) }
func (m *machine) project(content string) *machine {
	return m.write(filepath.Join(m.ws.Root, ProjectFile), content)
}

func (m *machine) loader() *loader {
	l := newLoader(m.user, m.ws, m.env)
	l.systemFile = m.system
	return l
}

func (m *machine) load() Config {
	m.t.Helper()
	c, err := m.loader().load()
	if err != nil {
		m.t.Fatal(err)
	}
	return c
}

func (m *machine) fails(want string) {
	m.t.Helper()
	if _, err := m.loader().load(); err == nil || !strings.Contains(err.Error(), want) {
		m.t.Errorf("got error %v, want %q", err, want)
	}
}

func (m *machine) trust() {
	m.t.Helper()
	review, err := m.loader().review()
	if err == nil {
		err = review.Trust()
	}
	if err != nil {
		m.t.Fatal(err)
	}
}

// values drops what says where a configuration came from.
func values(c Config) Config {
	c.setBy = nil
	c.Files, c.UserFile, c.Layers, c.Locked, c.Warnings = nil, "", nil, nil, nil
	c.Audit.Policy = ""
	return c
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

// loosest sets every key, and each to something that an untrusted file may not.
const loosest = `timeout = "2m"
max_timeout = "2h"
max_calls = 0
human_login = true
builtin_rules = false
disabled_rules = ["privilege"]
[files]
max_print_size = "1MB"
refuse_binary = false
warn_uncommitted = false
critical = []
[sandbox]
enabled = false
backend = "landlock"
namespace_restrictions = false
network_isolation = false
filesystem_mode = "off"
allowed_mounts = ["~/cache", "../shared/**"]
gate = false
read = ".env"
pass_env = "GH_TOKEN"
pass_fds = [3, 4]
sockets = "$HOME/agent.sock"
devices = "/dev/kvm"
[network]
allow = ["example.com", "*.example.org:443", "[2001:db8::1]:80"]
host_ports = 5432
publish = ["3000"]
[output]
mask_secrets = false
max_size = "50MB"
[undo]
enabled = false
max_size = "2 GiB"
max_file_size = 4096
max_age = "30d"
[audit]
required = false
max_size = "1.5M"
backups = 9
syslog = "/run/log.sock"
[[rule]]
id = "gh"
command = "gh"
timeout = 600
read = "~/.config/gh"
write = "/srv"
network = "example.net"
env = ["GH_TOKEN"]
sandbox = false
[[hook]]
command = "./check --strict"
timeout = "1s"
`

func TestNoFileGivesTheDefaults(t *testing.T) {
	c := newMachine(t).load()
	same(t, values(c), Default())
	same(t, len(c.Files), 4)
}

func TestEveryKeyReachesItsField(t *testing.T) {
	m := newMachine(t).own(loosest).project("mode = 'ask'\nfiles.extra_critical = '*.tf'\n[sandbox]\nhide = '~/notes'\nmax_processes = 1_000\nmax_memory = '4GB'")
	home, hosts := m.user.Home, []string{"example.com", "*.example.org:443", "[2001:db8::1]:80"}
	same(t, values(m.load()), Config{
		Policy: policy.Settings{
			Mode: policy.AskMode, Disabled: []string{"privilege"}, NoBuiltins: true, AllowedHosts: hosts, MaxPrintSize: 1 << 20, Critical: []string{"*.tf"},
			Rules: []policy.Rule{{ID: "gh", Command: []string{"gh"}, Action: policy.Allow, Origin: UserFile(m.user, nil), Grant: policy.Grant{
				Timeout: 10 * time.Minute, Read: []string{home + "/.config/gh"}, Write: []string{"/srv"}, Network: []string{"example.net"}, Env: []string{"GH_TOKEN"}, NoSandbox: true,
			}}},
		},
		Timeout: 2 * time.Minute, TimeoutSet: true, MaxTimeout: 2 * time.Hour, HumanLogin: true,
		Sandbox: Sandbox{
			Backend: Landlock, FilesystemMode: FilesystemOff, AllowedMounts: []string{home + "/cache", filepath.Dir(home) + "/shared"},
			Hide: []string{home + "/notes"}, Read: []string{m.ws.Root + "/.env"}, PassEnv: []string{"GH_TOKEN"}, PassFDs: []int{3, 4},
			Sockets: []string{home + "/agent.sock"}, Devices: []string{"/dev/kvm"}, MaxProcesses: 1000, MaxMemory: 4 << 30,
		},
		Network: Network{Allow: hosts, HostPorts: []uint16{5432}, Publish: []uint16{3000}},
		Output:  Output{MaxSize: 50 << 20},
		Undo:    Undo{MaxSize: 2 << 30, MaxFileSize: 4096, MaxAge: 30 * 24 * time.Hour},
		Audit:   Audit{MaxSize: 3 << 19, Backups: 9, Syslog: "/run/log.sock"},
		Hooks:   []Hook{{Command: []string{m.user.ConfigDir + "/check", "--strict"}, Timeout: time.Second, Dir: m.user.ConfigDir}},
	})
}

func TestProjectLoosensOnlyWhileTrusted(t *testing.T) {
	m := newMachine(t).project(loosest)
	c := m.load()
	same(t, values(c), Default())
	if len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "timeout (line 1)") || !strings.Contains(c.Warnings[0], "gsh trust") {
		t.Errorf("warnings: %q", c.Warnings)
	}

	m.trust()
	if c = m.load(); c.Sandbox.Enabled || len(c.Hooks) != 1 || len(c.Warnings) > 0 {
		t.Errorf("trust had no effect: %+v", c)
	}

	elsewhere := *m
	elsewhere.ws.Root += "-copy"
	same(t, values(elsewhere.project(loosest).load()), Default())
	same(t, values(m.project(loosest+"# edited\n").load()), Default())

	m.write(m.loader().trustFile(), "gsh trust 2\n").fails("a newer gsh")
}

func TestUntrustedProjectTightens(t *testing.T) {
	c := newMachine(t).own("timeout = 0\nsandbox.enabled = false").project(`mode = "read-only"
timeout = 5
sandbox = {enabled = true, filesystem_mode = "allow-list", allowed_mounts = []}
[[rule]]
command = "make"
action = "ask"
sandbox = false
[[rule]]
command = "npm"
action = "deny"
`).load()
	if c.Policy.Mode != policy.ReadOnly || c.Timeout != 5*time.Second || !c.Sandbox.Enabled || c.Sandbox.FilesystemMode != AllowList {
		t.Errorf("not tightened: %+v", c)
	}
	if rules := c.Policy.Rules; len(rules) != 2 || rules[0].Grant.Widens() || rules[1].ID != ".gsh.toml:8" {
		t.Errorf("rules: %+v", rules)
	}
	for _, modes := range [][2]policy.Mode{{"ask", "auto"}, {"read-only", "ask-all"}, {"ask-all", "read-only"}, {"ask-all", "ask"}} {
		c := newMachine(t).own("mode = '" + string(modes[0]) + "'").project("mode = '" + string(modes[1]) + "'").load()
		same(t, c.Policy.Mode, modes[0])
	}
}

func TestAdministratorsLocksAreFinal(t *testing.T) {
	m := newMachine(t).admin(`locked = ["mode", "timeout", "sandbox", "network.allow", "hook"]
mode = "ask"
[[rule]]
command = "docker"
sandbox = false
`).own(loosest).project("sandbox.gate = false")
	m.trust()
	m.env = environ.List{"GSH_MODE=auto", "GSH_TIMEOUT=0"}
	c := m.load()
	same(t, c.Sandbox, Default().Sandbox)
	if c.Policy.Mode != policy.AskMode || c.Timeout != 30*time.Second || c.FixedTimeout || len(c.Network.Allow)+len(c.Hooks) > 0 || len(c.Policy.Rules) != 1 {
		t.Errorf("a lock gave way: %+v", c)
	}
	same(t, c.MaxCalls, 0)
	if !slices.Contains(c.Warnings, "GSH_MODE: ignored mode, which "+m.system+" locks") {
		t.Errorf("warnings: %q", c.Warnings)
	}
	same(t, c.LockAgainst(policy.Grant{Network: []string{"example.com"}}), "network.allow")
	same(t, c.LockAgainst(policy.Grant{Timeout: time.Hour}), "")
}

func TestEnvironment(t *testing.T) {
	m := newMachine(t).own("mode = 'ask'")
	m.write(m.user.Home+"/other.toml", "max_calls = 7")
	m.env = environ.List{"GSH_MODE=read-only", "GSH_TIMEOUT=1.5", "GSH_CONFIG=~/other.toml"}
	if c := m.load(); c.Policy.Mode != policy.ReadOnly || c.Timeout != 1500*time.Millisecond || !c.FixedTimeout || c.MaxCalls != 7 {
		t.Errorf("got %+v", c)
	}
	for variable, want := range map[string]string{
		"GSH_MODE=readonly":        `GSH_MODE: mode must be auto, ask, ask-all or read-only, not "readonly"; did you mean "read-only"?`,
		"GSH_TIMEOUT=soon":         "GSH_TIMEOUT: timeout must be a length of time",
		"GSH_CONFIG=~/absent.toml": "absent.toml: GSH_CONFIG names this file, but it does not exist",
		"GSH_CONFIG=/":             "it is a directory",
	} {
		m.env = environ.List{variable}
		m.fails(want)
	}
}

func TestLinkOutOfTheWorkspaceGrantsNothing(t *testing.T) {
	m := newMachine(t).own("sandbox.allowed_mounts = ['out', 'build']").project("")
	if err := os.Symlink(m.user.Home, m.ws.Root+"/out"); err != nil {
		t.Fatal(err)
	}
	c := m.load()
	same(t, c.Sandbox.AllowedMounts, []string{m.ws.Root + "/build"})
	same(t, len(c.Warnings), 1)
}

func TestHookScriptInTheWorkspaceIsProtected(t *testing.T) {
	m := newMachine(t).project("[[hook]]\ncommand = ['python3', 'tools/check.py']")
	m.write(m.ws.Root+"/tools/check.py", "").trust()
	if files := m.load().Files; !slices.Contains(files, m.ws.Root+"/tools/check.py") {
		t.Errorf("files: %q", files)
	}
}
