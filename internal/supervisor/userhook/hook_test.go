//go:build unix

package userhook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gsh/internal/config"
	"gsh/policy"
)

func scripts(sources ...string) (hooks []config.Hook) {
	for _, source := range sources {
		hooks = append(hooks, config.Hook{Command: []string{"/bin/sh", "-c", source}, Timeout: time.Minute})
	}
	return hooks
}

func TestAnswers(t *testing.T) {
	const rewrite = `echo '{"command":"pnpm i"}'`
	for _, test := range []struct {
		hooks           []config.Hook
		verdict         policy.Verdict
		reason, command string
	}{
		{nil, policy.Allow, "", "npm i"},
		{scripts(`:`, `echo '{}'`), policy.Allow, "", "npm i"},
		{scripts(`echo '{"decision":"ask","reason":"new package"}'`, `echo '{"decision":"allow"}'`), policy.Ask, "new package", "npm i"},
		{scripts(`echo '{"decision":"deny"}'`, rewrite), policy.Deny, "the hook sh says deny", "npm i"},
		{scripts(rewrite), policy.Allow, "", "pnpm i"},
		{scripts(rewrite, `cat >&2; exit 3`), policy.Deny, `exit status 3: {"version":1,"command":"pnpm i","dir":"/d","workspace":"/w","session":"s"`, "pnpm i"},
		{scripts(`echo deny`), policy.Deny, "one JSON object", "npm i"},
		{scripts(`echo null`), policy.Deny, "one JSON object", "npm i"},
		{scripts(`echo '{} {"decision":"deny"}'`), policy.Deny, "other text", "npm i"},
		{scripts(`echo '{"verdict":"deny"}'`), policy.Deny, `unknown field "verdict"`, "npm i"},
		{scripts(`echo '{"decision":"block"}'`), policy.Deny, `not "block"`, "npm i"},
		{scripts(`echo '{"version":2}'`), policy.Deny, "version 2", "npm i"},
		{scripts(`head -c 2000000 /dev/zero`), policy.Deny, "too long", "npm i"},
		{[]config.Hook{{Command: []string{"/no/such/hook"}, Timeout: time.Minute}}, policy.Deny, "no such file", "npm i"},
		{[]config.Hook{{Command: []string{"/bin/sh", "-c", "sleep 30 & wait"}, Timeout: 50 * time.Millisecond}}, policy.Deny, "no answer within 50ms", "npm i"},
	} {
		got := Host{}.Run(test.hooks, Call{Command: "npm i", Dir: "/d", Workspace: "/w", Session: "s"})
		if got.Verdict != test.verdict || !strings.Contains(got.Reason, test.reason) || got.Command != test.command {
			t.Errorf("%v: got %+v", test.hooks, got)
		}
	}
}

func TestHookNeedNotReadAHugeCall(t *testing.T) {
	if got := (Host{}).Run(scripts(":"), Call{Command: strings.Repeat("x", 1<<20)}); got.Verdict != policy.Allow {
		t.Error(got.Reason)
	}
}

func TestHookIsNeitherPlantedNorRunByGsh(t *testing.T) {
	project, links := t.TempDir(), t.TempDir()
	self, _ := os.Executable()
	if os.WriteFile(filepath.Join(project, "sh"), []byte("#!/bin/sh\n"), 0o755) != nil || os.Symlink(self, filepath.Join(links, "bash")) != nil {
		t.Fatal("cannot set up")
	}
	hooks := []config.Hook{{Command: []string{"sh", "-c", `echo "$PATH $GSH_IN_HOOK" >&2; exit 1`}, Timeout: time.Minute}}
	host := Host{Env: []string{"PATH=" + project + ":.:" + links + ":/bin"}, Writable: []string{project}}
	if got := host.Run(hooks, Call{}); !strings.HasSuffix(got.Reason, ": /bin 1") {
		t.Errorf("got %+v", got)
	}
	host.Env = host.Env.With(marker, "1")
	if got := host.Run(scripts(":"), Call{}); got.Verdict != policy.Deny || !strings.Contains(got.Reason, "without end") {
		t.Errorf("got %+v", got)
	}
}
