package agent

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gsh/internal/sys/environ"
)

const home = "/home/u"

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func claudeText(setUp, command string) string {
	return setUp + " && eval " + Quote(command) + " < /dev/null && pwd -P >| /tmp/claude-1a2b-cwd"
}

const claudeSetUp = `source /home/u/.claude/shell-snapshots/s.sh 2>/dev/null || true && \builtin shopt -u extglob failglob 2>/dev/null || true`

func codexText(shell, extra, command string) string {
	return `__CODEX_SNAPSHOT_SET="${A+x}"
__CODEX_SNAPSHOT_VALUE="${A-}"

if . '/home/u/.codex/shell_snapshots/s.sh' >/dev/null 2>&1; then :; fi
if [ -n "${__CODEX_SNAPSHOT_SET}" ]; then
  if [ -z "${A+x}" ] || [ "${A-}" != "${__CODEX_SNAPSHOT_VALUE}" ]; then export A="${__CODEX_SNAPSHOT_VALUE}"; else export A; fi
else builtin unset A 2>/dev/null || command unset A; fi
` + extra + "\nexec " + Quote(shell) + " -c " + Quote(command)
}

func geminiText(command string) string {
	return "shopt -u promptvars nullglob extglob nocaseglob dotglob; _bgpids_file=/tmp/g/bgpids.tmp\n(\n" +
		"  trap 'jobs -p > \"$_bgpids_file\"' EXIT\n" + command + "\n)\n__code=$?\nexit $__code"
}

func TestAnyCommandComesBackFromEachWrapper(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"ls", " ", "'", `"`, `\`, "\n", "$x", "`", " && eval ", "é", "exec ", ")", "-cwd", "!", "*"}
	for range 300 {
		command := "x"
		for range random.IntN(12) {
			command += pieces[random.IntN(len(pieces))]
		}
		for _, text := range []string{
			claudeText(claudeSetUp, command), codexText(self(t), "", command), geminiText(command),
			route(self(t), command), codexText(self(t), "", route(self(t), command, ReadOnlyPrefix[:]...)),
		} {
			call := Unwrap(text, home, nil)
			if call.Command != command || !call.Wrapped() || call.Startup {
				t.Fatalf("%q gave %+v, want %q", text, call, command)
			}
			if again := Unwrap(call.With("echo 'b'"), home, nil); again.Command != "echo 'b'" {
				t.Fatalf("With on %q gave %q", text, again.Command)
			}
			cut := text[:random.IntN(len(text))]
			if call := Unwrap(cut, home, nil); !call.Wrapped() && call.Command != cut {
				t.Fatalf("%q was changed to %q", cut, call.Command)
			}
		}
	}
}

func TestAnImitationIsShownWhole(t *testing.T) {
	for _, text := range []string{
		claudeText("touch x; "+claudeSetUp, "ls"),
		claudeText(claudeSetUp+" && touch x", "ls"),
		claudeText("source /tmp/shell-snapshots/s.sh", "ls"),
		claudeText("source /home/u/.claude/shell-snapshots/../../x.sh", "ls"),
		claudeText(`source "/home/u/.claude/shell-snapshots/$(touch x)"`, "ls"),
		claudeSetUp + " && eval 'ls'$(touch x) && pwd -P >| /tmp/claude-1-cwd",
		claudeSetUp + " && eval ls && touch x && pwd -P >| /tmp/claude-1-cwd",
		claudeSetUp + " && eval ls && pwd -P >| /tmp/claude-1-cwd; touch claude-2-cwd",
		codexText(self(t), "touch x", "ls"),
		codexText(self(t), "fi; touch x", "ls"),
		codexText(self(t), `__CODEX_SNAPSHOT_X="${A-$(touch x)}"`, "ls"),
		codexText(self(t), `if [ -n "${PATH:-}" ]; then export PATH='/tmp/x':"$PATH"; else export PATH='/tmp/x'; fi`, "ls"),
		strings.Replace(codexText(self(t), "", "ls"), `VALUE="${A-}"`, `VALUE="${B-}"`, 1),
		codexText("/bin/sh", "", "ls"),
		codexText(self(t), "", "ls") + "; touch x",
		geminiText("ls") + "; touch x",
		strings.Replace(geminiText("ls"), "/tmp/g/bgpids.tmp", "README.md", 1),
		route("/bin/sh", "ls"),
	} {
		if call := Unwrap(text, home, environ.List{"CLAUDECODE=1"}); call.Command != text || call.Wrapped() || call.Startup {
			t.Errorf("%q gave %+v", text, call)
		}
	}
}

func TestClaudeItselfMayChangeItsSetUp(t *testing.T) {
	text := claudeText("export NEW=1", "ls")
	if got := Unwrap(text, home, environ.List{"CLAUDE_PID=" + strconv.Itoa(os.Getppid())}).Command; got != "ls" {
		t.Errorf("from Claude: %q", got)
	}
	if got := Unwrap(text, home, environ.List{"CLAUDE_PID=" + strconv.Itoa(os.Getpid())}).Command; got != text {
		t.Errorf("from another process: %q", got)
	}
}

func TestStartUpNeedsTheAgentsOwnEnvironment(t *testing.T) {
	claude := "\n  echo '--- " + claudeSnapshotMark + " ---'\n  SNAPSHOT_FILE=/x\n"
	codex := "if [ -r x ]; then . x; fi\n" + codexSnapshotMark
	check := `set -e; . "/home/u/.codex/shell_snapshots/s"`
	for _, test := range []struct {
		text             string
		env              environ.List
		startup, routine bool
	}{
		{claude, environ.List{"CLAUDECODE=1"}, true, false},
		{claude, environ.List{"CLAUDECODE=1", "CLAUDE_PID=" + strconv.Itoa(os.Getppid())}, true, true},
		{claude, nil, false, false},
		{claude, environ.List{"CLAUDECODE=1", "OPENCODE=1"}, false, false},
		{codex, environ.List{"PATH=/h/codex-arg0x:/bin"}, true, false},
		{codex, environ.List{"PATH=/h/codex-arg0x:/bin", "CODEX_CI=1"}, false, false},
		{codex, nil, false, false},
		{check, nil, true, true},
		{check + "; ls", nil, false, false},
		{check, environ.List{"PI_CODING_AGENT=true"}, false, false},
	} {
		if call := Unwrap(test.text, home, test.env); call.Startup != test.startup || call.Routine != test.routine || call.Command != test.text {
			t.Errorf("%q with %v gave %+v", test.text, test.env, call)
		}
	}
}

func TestOnlyAnExactHookCommandRunsTheHook(t *testing.T) {
	command := HookCommand(self(t), Codex)
	if name, _, ok := RunsHook(command, nil); !ok || name != Codex {
		t.Errorf("got %q, %v", name, ok)
	}
	for _, text := range []string{"echo {} | " + command, command + " <x", self(t) + " hook codex <x", HookCommand("/bin/sh", Codex)} {
		if _, _, ok := RunsHook(text, nil); ok {
			t.Errorf("%q ran the hook", text)
		}
	}
	if _, _, ok := RunsHook(command, environ.List{"CODEX_TOOL_CALL_ID=1"}); ok {
		t.Error("a model ran the hook")
	}
}

func TestSearchCommand(t *testing.T) {
	env := environ.List{"CLAUDE_CODE_EXECPATH=" + self(t)}
	for _, test := range []struct{ path, name, args, want string }{
		{self(t), "ugrep", "claude -G --ignore-files --hidden -I -J1 -I key .env", "grep -I key .env"},
		{self(t), "bfs", "claude -S dfs -regextype findutils-default . -delete", "find . -delete"},
		{self(t), "rg", "claude x", "rg x"},
		{self(t), "ugrep", "claude --filter=*:sh x", ""},
		{self(t), "", "claude -G x", ""},
		{filepath.Dir(self(t)), "rg", "rm -r x", ""},
	} {
		if got := SearchCommand(test.path, test.name, strings.Fields(test.args), env); !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("%s as %q gave %q", test.args, test.name, got)
		}
	}
}

func TestDetectPrefersTheInnerAgent(t *testing.T) {
	for env, want := range map[string]Caller{
		"CLAUDECODE=1 AI_AGENT=x CLAUDE_CODE_SESSION_ID=a":                 {Claude, "a"},
		"CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=a CODEX_SESSION_ID=b":         {Codex, "b"},
		"CLAUDECODE=1 OPENCODE=1 CLAUDE_PID=" + strconv.Itoa(os.Getppid()): {Claude, ""},
		"AGENT=1": {Other, ""},
		"HOME=/h": {},
	} {
		if got := Detect(strings.Fields(env)); got != want {
			t.Errorf("%s gave %v, want %v", env, got, want)
		}
	}
}
