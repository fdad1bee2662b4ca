package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gsh/internal/sys/environ"
)

func TestRecognise(t *testing.T) {
	for line, want := range map[string]struct {
		name  Name
		count int
	}{
		"claude -p codex": {Claude, 1}, "/home/a/.local/share/claude/versions/2.1.3": {Claude, 1},
		"npx -y @openai/codex@latest exec": {Codex, 3}, "node /lib/@google/gemini-cli/bundle/gemini.js": {Gemini, 2},
		"npx @github/copilot-language-server": {Other, 2}, "node server.js claude": {Other, 2}, "pip": {Other, 1}, "node": {Other, 1},
	} {
		if name, count := Recognise(strings.Fields(line)); name != want.name || count != want.count {
			t.Errorf("%s: got %s and %d, want %v", line, name, count, want)
		}
	}
}

func TestOnlyPreferencesDiffer(t *testing.T) {
	codex, claude := ProfileOf(Codex, "/h", nil).Settings[0], ProfileOf(Claude, "/h", nil).Settings
	for _, c := range []struct {
		file          SettingsFile
		before, after string
		want          bool
	}{
		{codex, `notify = ["a"]`, "notify = [\"a\"]\nmodel = \"m\"\n[projects.\"/w\"]\ntrust_level = \"trusted\"", true},
		{codex, ``, "[projects.\"/other\"]\ntrust_level = \"trusted\"", false},
		{codex, `notify = ["a"]`, `notify = ["a", "b"]`, false},
		{codex, `sandbox_mode = "read-only"`, ``, false},
		{codex, ``, `model = `, false},
		{claude[0], "\ufeff{} // none\r\n", `{"model": "m", "env": {}}`, true},
		{claude[0], `{}`, `{"apiKeyHelper": "x"}`, false},
		{claude[0], `{}`, `[]`, false},
		{claude[1], `{}`, `{"numStartups": 2, "projects": {"/w": {"mcpServers": {}, "lastCost": 1}}}`, true},
		{claude[1], `{}`, `{"projects": {"/w": {"mcpServers": {"a": {"command": "x"}}}}}`, false},
	} {
		if got := c.file.OnlyPreferencesDiffer([]byte(c.before), []byte(c.after), "/w"); got != c.want {
			t.Errorf("%q to %q: got %v", c.before, c.after, got)
		}
	}
}

func TestConfigured(t *testing.T) {
	home := t.TempDir()
	if err := os.Mkdir(home+"/.codex", 0o700); err != nil {
		t.Fatal(err)
	}
	err := os.WriteFile(filepath.Join(home, ".codex/config.toml"), []byte(`model = "${UNRELATED}"
model_providers.a = { base_url = "https://${GATEWAY}/v1", env_key = "MINE" }
mcp_servers.b = { url = "http://localhost:9000/mcp", env_vars = ["PASSED"], args = ["https://not.example.com"] }
mcp_servers.c.url = "https://*/"`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	env := environ.List{"UNRELATED=x", "GATEWAY=llm.example.com", "MINE=x", "PASSED=x", "OPENAI_BASE_URL=https://proxy.example.com:8443", "DATABASE_URL=https://db.example.com"}
	got := ProfileOf(Codex, home, env).Configured(env, "/w")
	if !slices.Equal(got.Hosts, []string{"proxy.example.com:8443", "localhost:9000", "llm.example.com:443"}) ||
		!slices.Equal(got.Variables, []string{"PASSED", "GATEWAY", "MINE"}) || !slices.Equal(got.Keys, []string{"MINE"}) {
		t.Errorf("got %+v", got)
	}
}
