//go:build unix

package nethosts

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

func write(t *testing.T, dir string, files map[string]string) string {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func expect(t *testing.T, got []string, want string) {
	t.Helper()
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got  %s\nwant %s", strings.Join(got, " "), want)
	}
}

func TestReadsConfiguration(t *testing.T) {
	home := write(t, t.TempDir(), map[string]string{
		".npmrc": "registry=https://a.example/\n@co:registry = \"http://b.example:4873\"\n//a.example/:_authToken=t\n" +
			"; registry=https://no.example\nproxy=http://no.example\n",
		".yarnrc.yml":          "npmScopes:\n  co:\n    npmRegistryServer: \"https://c.example\"\n",
		".config/pip/pip.conf": "[global]\nindex-url = https://me:pw@d.example/simple\nextra-index-url =\n  https://e.example\nproxy = http://no.example\n",
		".cargo/config.toml":   "[registries.co]\nindex = \"sparse+https://f.example/\" # not https://no.example\n",
		".m2/settings.xml":     "<s xmlns=\"http://no.example\"><!-- <url>https://no.example</url> --><url>https://h.example/m2</url></s>",
		".config/gh/hosts.yml": "i.example:\n    users:\n        me:\n",

		".cargo/registry/index/f-1/config.json": `{"dl": "https://g.example/{crate}", "api": "https://no.example"}`,
	})
	project := write(t, t.TempDir(), map[string]string{".npmrc": "registry=https://no.example"})
	got := User{Home: home, Workspace: project, Env: environ.List{"GOPROXY=https://j.example|https://k.example,direct", "UV_INDEX=co=https://l.example"}}.CommonHosts()
	expect(t, got, "a.example:443 b.example:4873 c.example:443 d.example:443 e.example:443 f.example:443 g.example:443 "+
		"h.example:443 i.example:443 j.example:443 k.example:443 l.example:443")
}

// withTools returns a machine that trusts fake tools although they lie in a temp folder.
func withTools(t *testing.T, tools map[string]string) *machine {
	for name, script := range tools {
		tools[name] = "#!/bin/sh\n" + script + "\n"
	}
	m := newMachine(User{Home: t.TempDir()})
	m.writable, m.env = nil, m.env.With("PATH", write(t, t.TempDir(), tools))
	return m
}

func TestAsksToolsForDefaults(t *testing.T) {
	m := withTools(t, map[string]string{
		"npm":     `[ "$PWD" = / ] && echo https://a.example/`,
		"yarn":    "echo see https://no.example; exit 1",
		"mvn":     "echo 'Cannot access central (https://g.example/m2) in offline mode. See https://no.example'; exit 1",
		"go":      "echo https://b.example,direct; echo c.example+key",
		"python3": "echo https://d.example/simple https://e.example",
	})
	expect(t, slices.Concat(m.node(), m.golang(), m.python()), "a.example:443 b.example:443 c.example:443 d.example:443 e.example:443")
	expect(t, m.maven(), "g.example:443")
	m.env = m.env.With("PIP_INDEX_URL", "https://f.example")
	expect(t, m.python(), "f.example:443")
}

func TestAnswersAreCachedUntilConfigurationChanges(t *testing.T) {
	m := withTools(t, map[string]string{"npm": `echo run >>"$HOME/runs"; echo https://a.example`})
	expect(t, slices.Concat(m.node(), m.node()), "a.example:443")
	write(t, m.home, map[string]string{".npmrc": "fund=false"})
	expect(t, m.node(), "a.example:443")
	if runs := strings.Count(fsys.JoinTexts(m.inHome("runs")), "run"); runs != 2 {
		t.Errorf("npm ran %d times, want 2", runs)
	}
}

func TestNeverRunsWhatCommandsCanWrite(t *testing.T) {
	project := write(t, t.TempDir(), map[string]string{"bin/npm": "#!/bin/sh\n"})
	links := t.TempDir()
	if err := os.Symlink(filepath.Join(project, "bin/npm"), filepath.Join(links, "npm")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	m := newMachine(User{Home: t.TempDir(), Workspace: project, Env: environ.List{"PATH=bin::" + project + "/bin:" + links, "NODE_OPTIONS=-r x", "GEM_HOME=" + project}})
	expect(t, slices.Clone(m.env), "HOME="+m.home+" PATH=")
	m.writable, m.env = m.writable[len(m.writable)-1:], m.env.With("PATH", links)
	if path := m.find("npm"); path != "" {
		t.Errorf("found %s, a link into the workspace", path)
	}
}

func TestRemotes(t *testing.T) {
	project := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", project).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	config := "[url \"https://a.example/\"]\ninsteadOf = short:\n"
	for i, url := range []string{"short:x", "git@b.example:x", "ssh://git@c.example:2222/x", "../a:b", "/srv/x", "https://me:pw@d.example/x"} {
		config += "[remote \"" + string(rune('a'+i)) + "\"]\nurl = " + url + "\n"
	}
	write(t, project, map[string]string{".git/config": config})
	m := newMachine(User{Home: t.TempDir(), Workspace: project, Env: environ.List{"PATH=" + os.Getenv("PATH")}})
	expect(t, m.remotes(), "a.example:443 b.example:22 c.example:2222 d.example:443")

	m = withTools(t, map[string]string{"ssh": `printf 'user git\nhostname e.example\nport 443\n'`})
	write(t, m.home, map[string]string{".ssh/config": ""})
	expect(t, m.remoteHost("git@work:x"), "e.example:443")
}

func TestMetadataAddressesAreLeftOut(t *testing.T) {
	expect(t, hostsIn("http://169.254.169.254/ http://[fe80::1]/ http://10.0.0.1:81/ https://bad%00/"), "10.0.0.1:81")
}
