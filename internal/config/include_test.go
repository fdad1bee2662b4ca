package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"gsh/policy"
)

func (m *machine) dropIn(name, content string) *machine {
	return m.write(filepath.Join(filepath.Dir(m.system), "config.d", name), content)
}

func TestDropInsApplyInOrderAndLockTogether(t *testing.T) {
	m := newMachine(t).admin("locked = 'timeout'\ntimeout = 1").
		dropIn("20-team.toml", "timeout = 3\nlocked = 'mode'\nmode = 'ask'").dropIn("10-base.toml", "timeout = 2\nnetwork.allow = 'a.example'").
		dropIn("30-old.toml.dpkg-old", "junk").dropIn(".#40-draft.toml", "junk").own("timeout = 9\nmode = 'auto'")
	c := m.load()
	same(t, c.Timeout, 3*time.Second)
	same(t, c.Policy.Mode, policy.AskMode)
	same(t, c.Network.Allow, []string{"a.example"})
	same(t, c.Locked, []string{"timeout", "mode"})
	same(t, len(c.Warnings), 2)
	m.dropIn("50-bad.toml", "\ntimout = 1").fails("50-bad.toml:2: unknown key")
}

func TestIncludedFilesComeFirstAndApplyOnce(t *testing.T) {
	m := newMachine(t)
	m.write(m.user.Home+"/team/base.toml", "timeout = 1\nmax_calls = 7\n[[rule]]\ncommand = 'a'\naction = 'deny'").
		write(m.user.Home+"/team/web.toml", "include = 'base.toml'\ntimeout = 2").
		own("timeout = 3\ninclude = ['~/team/web.toml', '../team/base.toml']")
	c := m.load()
	same(t, c.Timeout, 3*time.Second)
	same(t, c.MaxCalls, 7)
	same(t, len(c.Policy.Rules), 1)
	same(t, len(c.Layers), 3)
}

func TestAnIncludeHasTheRightsOfItsFile(t *testing.T) {
	m := newMachine(t)
	m.write(m.user.Home+"/open.toml", "sandbox.enabled = false").project("include = '~/open.toml'")
	same(t, m.load().Sandbox.Enabled, true)
	same(t, m.load().Layers[0].Ignored, []Ignored{{Line: 1, Key: "include"}})
	m.trust()
	same(t, m.load().Sandbox.Enabled, false)
	same(t, m.admin("locked = 'sandbox'").load().Sandbox.Enabled, true)
	m.write(m.user.Home+"/open.toml", "locked = 'mode'").fails("open.toml:1: only the administrator's")
}

func TestBadIncludesNameTheFileAndTheCause(t *testing.T) {
	m := newMachine(t)
	home := m.user.Home
	m.user.Temp = []string{home + "/tmp"}
	m.write(home+"/a.toml", "include = 'b.toml'").write(home+"/b.toml", "\ninclude = 'a.toml'").write(home+"/fine.toml", "").write(home+"/broken.toml", "\n\nx =").
		write(m.ws.Root+"/team.toml", "").write(home+"/tmp/team.toml", "").write(home+"/cache/team.toml", "")
	for link, target := range map[string]string{home + "/in": m.ws.Root, m.ws.Root + "/out": home, home + "/round": m.ws.Root + "/out/fine.toml"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for content, want := range map[string]string{
		"include = '~/gone.toml'":                 "config.toml:1: cannot include " + home + "/gone.toml: it does not exist",
		"include = 'config.toml'":                 "config.toml: the includes form a circle",
		"include = '~/a.toml'":                    "b.toml:2: cannot include " + home + "/a.toml: the includes form a circle",
		"include = '~/broken.toml'":               "broken.toml:3: not valid TOML",
		"include = '~'":                           "it is a directory",
		"include = 3":                             "include must be text",
		"include = '" + m.ws.Root + "/team.toml'": "commands can write to " + m.ws.Root,
		"include = '~/in/team.toml'":              "commands can write to " + m.ws.Root,
		"include = '~/round'":                     "commands can write to " + m.ws.Root,
		"include = '~/tmp/team.toml'":             "commands can write to " + home + "/tmp",
		"include = '~/cache/team.toml'\nsandbox.allowed_mounts = '~/cache'": "commands can write to " + home + "/cache",
		"include = '~/cache/team.toml'\n[[rule]]\nwrite = '~/cache'":        "commands can write to " + home + "/cache",
	} {
		m.own(content).fails(want)
	}
}

func TestThePolicyHashFollowsSettingsAndNotLayout(t *testing.T) {
	hash := func(m *machine) string { return m.load().Audit.Policy }
	base := hash(newMachine(t).admin("mode = 'ask'\n[network]\nallow = ['a.example']"))
	same(t, hash(newMachine(t).admin("# ours\r\nmode=\"ask\"\r\nnetwork.allow = [ 'a.example', ]").own("# nothing")), base)
	for _, other := range []*machine{
		newMachine(t),
		newMachine(t).admin("mode = 'ask'\n[network]\nallow = ['b.example']"),
		newMachine(t).own("mode = 'ask'\n[network]\nallow = ['a.example']"),
	} {
		if hash(other) == base {
			t.Errorf("%+v has the same hash", other.load().Layers)
		}
	}
}
