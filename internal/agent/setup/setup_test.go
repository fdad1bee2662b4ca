//go:build unix

package setup

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gsh/internal/agent"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

func newMachine(t *testing.T, files map[string]string) Machine {
	home := filepath.Join(fsys.RealPath(t.TempDir()), "it's a home")
	m := Machine{
		User: workspace.User{Home: home, StateDir: t.TempDir()}, Program: "/opt/my tools/gsh",
		Env: environ.List{"HOME=" + home, "SHELL=/bin/zsh"},
	}
	must(t, os.Mkdir(home, 0o700))
	for name, text := range files {
		write(t, m, name, text)
	}
	return m
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, m Machine, name, text string) {
	path := filepath.Join(m.User.Home, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o700))
}

// homeOf returns each file's content and each link's target.
func homeOf(t *testing.T, m Machine) map[string]string {
	files := map[string]string{}
	must(t, filepath.WalkDir(m.User.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name := path[len(m.User.Home)+1:]
		if files[name], err = os.Readlink(path); err != nil {
			text, err := os.ReadFile(path)
			files[name] = string(text)
			return err
		}
		return nil
	}))
	return files
}

func apply(t *testing.T, makePlan func(agent.Name) (*Plan, error), name agent.Name) *Plan {
	t.Helper()
	plan, err := makePlan(name)
	must(t, err)
	must(t, plan.Apply())
	return plan
}

var lived = map[string]string{
	".claude/settings.json": "\ufeff{\r\n\t\"env\": {\"CLAUDE_CODE_SHELL\": \"/bin/zsh\"},\r\n" +
		"\t\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"/bin/other hook claude\"}]}]}\r\n}",
	".codex/hooks.json":               `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"mine"}]}]}}`,
	".codex/config.toml":              "# mine\nmodel = \"m\"\n[features]\nx = true",
	".gemini/settings.json":           "{\n  // mine\n  \"hooks\": {}\n}\n",
	".zshrc":                          "alias l=ls",
	".config/opencode/opencode.jsonc": "{\n  \"shell\": \"zsh\", // mine\n}\n",
	".pi/agent/settings.json":         "",
}

func TestWiringIsRepeatableAndLeavesNoTrace(t *testing.T) {
	for _, files := range []map[string]string{{}, lived} {
		for _, name := range agent.Names {
			m := newMachine(t, files)
			for _, change := range apply(t, m.Wire, name).Changes {
				was, existed := files[change.Path[len(m.User.Home)+1:]]
				if saved, _ := os.ReadFile(change.Backup); string(saved) != was || existed != (change.Backup != "") {
					t.Errorf("%s: the backup of %s holds %q", name, change.Path, saved)
				}
			}
			if again := apply(t, m.Wire, name); len(again.Changes) > 0 || !m.SetUp(name) {
				t.Errorf("%s: a second run changes %+v", name, again.Changes)
			}
			m.Program = "/usr/bin/gsh"
			apply(t, m.Wire, name)
			for file, text := range homeOf(t, m) {
				if strings.Contains(text, "my tools") {
					t.Errorf("%s: %s still names the old gsh", name, file)
				}
			}
			m.Env = m.Env.With("SHELL", "/bin/bash").With("XDG_DATA_HOME", t.TempDir())
			apply(t, m.Unwire, name)
			if got := homeOf(t, m); !maps.Equal(got, files) || m.SetUp(name) {
				t.Errorf("%s: removal left %q", name, got)
			}
		}
	}
}

func TestRemovalKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct {
		agent                 agent.Name
		file, old, edit, want string
	}{
		{agent.Pi, ".pi/agent/settings.json", "{", "{\n  \"theme\": \"dark\",", "{\n  \"theme\": \"dark\"\n}\n"},
		{agent.Pi, ".pi/agent/settings.json", `"shellPath": "`, `"shellPath": "/bin/sh", "was": "`, `"shellPath": "/bin/sh"`},
		{agent.Opencode, ".config/opencode/opencode.jsonc", "// mine", "// ours", "{\n  \"shell\": \"zsh\", // ours\n}\n"},
		{agent.Claude, ".claude/settings.json", `"env": {`, `"env": {"A": "1", `, `{"A": "1", "CLAUDE_CODE_SHELL": "/bin/zsh"}`},
		{agent.Gemini, ".gemini/settings.json", "mine", "ours", "{\n  // ours\n  \"hooks\": {}\n}\n"},
		{agent.Gemini, ".zshrc", "l=ls", "l=eza", "alias l=eza\n"},
		{agent.Codex, ".codex/config.toml", "x = true", "x = false", "[features]\nx = false\n"},
		// A later hook keeps its place, and with that Codex's trust in it.
		{agent.Codex, ".codex/hooks.json", "}\n    ],", `}, {"later": 1}],`, "\"hooks\": []\n      }, {\"later\": 1}]"},
	} {
		m := newMachine(t, lived)
		apply(t, m.Wire, c.agent)
		write(t, m, c.file, strings.Replace(homeOf(t, m)[c.file], c.old, c.edit, 1))
		apply(t, m.Unwire, c.agent)
		if got := homeOf(t, m)[c.file]; !strings.Contains(got, c.want) || strings.Contains(got, "exit 2") || strings.Contains(got, ownMark) {
			t.Errorf("%s: got %q, want %q in it", c.file, got, c.want)
		}
	}
}

func TestFilesThatCannotBeWired(t *testing.T) {
	for _, c := range []struct {
		agent            agent.Name
		file, text, want string
	}{
		{agent.Claude, ".claude/settings.json", "{\n\"a\": oops}", "settings.json: it is not valid JSON: line 2"},
		{agent.Claude, ".claude/settings.json", `{"env": []}`, `"env" is not an object`},
		{agent.Claude, ".claude/settings.json/x", "", "it is a directory"},
		{agent.Claude, ".local/share/gsh/claude/bash", "", "not a link"},
		{agent.Gemini, ".gemini/settings.json", `{"hooks": {"BeforeTool": {}}}`, `"hooks.BeforeTool" is not a list`},
		{agent.Codex, ".codex/config.toml", "a = 1\nb =", "config.toml: line 2"},
		{agent.Codex, ".codex/config.toml", "hooks = { state = {} }", "inline table"},
		{agent.Pi, ".pi/agent/settings.json", "{} // x", "comments"},
		{agent.Pi, ".pi/agent/extensions/gsh.js", "mine", "gsh did not write this file"},
	} {
		m := newMachine(t, map[string]string{c.file: c.text})
		if _, err := m.Wire(c.agent); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s holding %q: got %v, want %q", c.file, c.text, err, c.want)
		}
	}
}

func TestAnEditWhileThePersonThinksIsNotLost(t *testing.T) {
	m := newMachine(t, nil)
	plan, err := m.Wire(agent.Pi)
	must(t, err)
	write(t, m, ".pi/agent/settings.json", "{}")
	if err := plan.Apply(); err == nil || len(homeOf(t, m)) != 1 {
		t.Errorf("got %v and %q", err, homeOf(t, m))
	}
}

func TestLinkedSettingsStayLinked(t *testing.T) {
	m := newMachine(t, map[string]string{"dotfiles/pi.json": "{}\n", ".pi/agent/other": ""})
	must(t, os.Symlink("../../dotfiles/pi.json", filepath.Join(m.User.Home, ".pi/agent/settings.json")))
	apply(t, m.Wire, agent.Pi)
	if files := homeOf(t, m); files[".pi/agent/settings.json"] != "../../dotfiles/pi.json" || !strings.Contains(files["dotfiles/pi.json"], "shellPath") {
		t.Errorf("got %q", files)
	}
}

// The hash is the one that Codex 0.177 reported for this hook.
func TestCodexHash(t *testing.T) {
	_, hook, _ := hooksOf(agent.Codex, layout{Program: "/x/gsh"})
	hook.group.Matcher, hook.group.Hooks[0].Timeout = "Bash", 120
	event := codexEvent{"pre_tool_use", hook}
	if got := event.hash(); got != "sha256:afae349bac71aa104dd1a8efee1022b33fc643a35c2900ea3dd8b5e95bd91978" {
		t.Error(got)
	}
}

func TestLauncherStartsTheRealGeminiWithOurBash(t *testing.T) {
	m := newMachine(t, map[string]string{"bin/gemini": "#!/bin/sh\ncommand -v bash; echo \"$GSH_SESSION\" \"$@\"\n"})
	m.Program = "/bin/sh"
	apply(t, m.Wire, agent.Gemini)
	start := exec.Command("/bin/sh", "-c", `. ./.zshrc; . ./.zshrc; gemini 'a  *'`)
	start.Dir, start.Env = m.User.Home, []string{"PATH=" + m.User.Home + "/bin:/usr/bin:/bin"}
	output, err := start.CombinedOutput()
	if got := string(output); err != nil || !strings.HasPrefix(got, m.layout(agent.Gemini).shell()+"\ngemini-") || !strings.HasSuffix(got, " a  *\n") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestObstacles(t *testing.T) {
	for _, c := range []struct {
		agent            agent.Name
		file, text, want string
	}{
		{agent.Claude, "p/.claude/settings.local.json", `{"sandbox": {"enabled": true}}`, "own sandbox"},
		{agent.Claude, "p/.claude/settings.json", `{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}`, "another shell"},
		{agent.Claude, ".claude/settings.json", `{"disableAllHooks": true}`, "hooks are off"},
		{agent.Codex, ".codex/config.toml", "features.hooks = false", "hooks are off"},
		{agent.Gemini, ".gemini/settings.json", `{"tools": {"sandbox": "docker"}}`, "own sandbox"},
		{agent.Opencode, "p/opencode.jsonc", `{"shell": "zsh"}`, "another shell"},
		{agent.Pi, "p/.pi/settings.json", `{"shellPath": "/bin/bash"}`, "another shell"},
	} {
		m := newMachine(t, map[string]string{c.file: c.text})
		found := m.Obstacles(c.agent, workspace.Workspace{Root: filepath.Join(m.User.Home, "p")})
		if len(found) == 0 || !strings.Contains(found[0].What, c.want) {
			t.Errorf("%s holding %s: got %+v", c.file, c.text, found)
		}
	}
}
