//go:build unix

package setup

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"gsh/internal/agent"
	"gsh/internal/workspace"
)

func TestClaudesCopyFollowsTheOriginal(t *testing.T) {
	home := t.TempDir()
	original, copied, victim := home+"/.claude.json", home+"/.claude/.claude.json", home+"/victim"
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	launch := func() string {
		if _, err := ForOneRun(agent.Claude, nil, workspace.User{Home: home, StateDir: home + "/state"}, nil); err != nil {
			t.Fatal(err)
		}
		var kept map[string]any
		content, _ := os.ReadFile(copied)
		_ = json.Unmarshal(content, &kept) // the comparison fails
		delete(kept, "gshCopyOf")
		return asJSON(kept)
	}
	write(original, `{"theme": "dark", "mcpServers": {"a": {}}, "projects": {"/a": 1}}`)
	if got := launch(); got != `{"mcpServers":{"a":{}},"projects":{"/a":1},"theme":"dark"}` {
		t.Errorf("the first copy is %s", got)
	}
	write(copied, `{"own": 1, "mcpServers": {"a": {}}, "projects": {"/b": 2}}`)
	write(original, `{"theme": "light", "projects": {"/a": 3}}`)
	if got := launch(); got != `{"own":1,"projects":{"/a":3,"/b":2},"theme":"light"}` {
		t.Errorf("the second copy is %s", got)
	}
	write(victim, "{}")
	if os.Remove(copied) != nil || os.Symlink(victim, copied) != nil {
		t.Fatal("cannot make the link")
	}
	launch()
	if content, _ := os.ReadFile(victim); string(content) != "{}" {
		t.Errorf("a link was followed: %s", content)
	}
}

func TestCodexsReadOnlyBecomesTheMode(t *testing.T) {
	home := t.TempDir()
	for line, want := range map[string]bool{"exec -s read-only go": true, "--sandbox=read-only": true, "-s workspace-write": false, "-- -s read-only": false} {
		run, err := ForOneRun(agent.Codex, strings.Fields(line), workspace.User{Home: home, StateDir: home + "/state"}, nil)
		stillConfined := slices.ContainsFunc(run.Args, func(arg string) bool { return strings.HasSuffix(arg, "read-only") || arg == "workspace-write" })
		if err != nil || run.ReadOnly != want || stillConfined != strings.HasPrefix(line, "-- ") {
			t.Errorf("%s: got %v, %q, %v", line, run.ReadOnly, run.Args, err)
		}
	}
}
