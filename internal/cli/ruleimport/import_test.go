package ruleimport

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gsh/internal/config"
	"gsh/internal/workspace"
)

var user = workspace.User{Home: "/home/me"}

func convert(t *testing.T, content string) (result Result, rules []string) {
	t.Helper()
	result, err := Convert("in.json", []byte(content), user)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := config.ParseRules(user, "/project", "out.toml", []byte(result.TOML))
	if err != nil {
		t.Fatalf("%v in\n%s", err, result.TOML)
	}
	for _, rule := range parsed {
		rules = append(rules, fmt.Sprint(rule.Action, rule.Command, rule.Flags))
	}
	return result, rules
}

func mentions(t *testing.T, lines []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(lines, want, strings.Contains) {
		t.Errorf("got  %q\nwant %q", lines, want)
	}
}

func TestClaudeCode(t *testing.T) {
	result, rules := convert(t, "\ufeff"+`{ // mine
	"model": "x",
	"permissions": {
		"allow": ["Bash(npm run test:*)", "Bash(git status)", "Bash(ls *)", "Bash(ls:*)", "Bash(make test*)", "Bash(git * main)",
			"Bash(docker ps:*)", "Bash(a | b)", "Bash(* --version)", "Bash(FOO=1 make)", "Bash", "Edit(src/**)", 7, /* none */],
		"ask": "Bash(docker:*)",
		"deny": ["Bash(git push --force:*)", "Bash(git push * -f)", "Bash(curl:*", "Read(./.env)"],
		"additionalDirectories": ["../docs", "//srv/data"]
	}}`)
	mentions(t, rules, "deny [git push] [--force]", "deny [git push] [-f]", "ask [docker] []", "allow [npm run test] []", "allow [git status] []", "allow [ls] []", "allow [make test] []")
	mentions(t, result.Dropped, "Bash(curl:*", "sandbox.hide", "allow 7", "git * main", "ask-docker comes first", "a | b", "* --version", "FOO=1", "allow Bash: ", "Edit(src/**)", "model")
	mentions(t, result.Changed, "git push * -f", "Bash(git status): now also matches with more arguments", "only the whole word test")
	mentions(t, []string{result.TOML}, `allowed_mounts = ["../docs", "/srv/data"]`)
}

func TestPatchPal(t *testing.T) {
	result, rules := convert(t, `{"run_shell": ["pytest", "npm"], "edit_file": ["~/notes", "*.py"], "apply_patch": true, "web_search": true}`)
	mentions(t, rules, "allow [pytest] []", "allow [npm] []")
	mentions(t, result.Dropped, "edit_file *.py", "web_search")
	mentions(t, result.Changed, "apply_patch true", "edit_file")
	mentions(t, []string{result.TOML}, `allowed_mounts = ["~/notes"]`)

	result, _ = convert(t, `{"run_shell": true}`)
	mentions(t, append(result.Changed, result.TOML), "built-in rules still apply", `mode = "auto"`)
}

func TestLime(t *testing.T) {
	const block = `{"enabled": true, "networkIsolation": false, "filesystemMode": "allow-list", "allowedMounts": "/data", "namespaceRestrictions": 3, "x": 1}`
	for _, content := range []string{block, `{"sandbox": ` + block + `}`} {
		result, _ := convert(t, content)
		if want := "[sandbox]\nenabled = true\nfilesystem_mode = \"allow-list\"\nnetwork_isolation = false\nallowed_mounts = [\"/data\"]\n"; result.TOML != want {
			t.Errorf("got\n%s", result.TOML)
		}
		mentions(t, result.Dropped, "must be true or false", "x: gsh has no such setting")
	}
}

func TestBadFiles(t *testing.T) {
	for content, want := range map[string]string{
		"":                            "in.json: the file is empty",
		"{\n\"a\": 1\n\"b\": 2}":      "in.json:3: not valid JSON",
		`{"a": "\`:                    "not valid JSON",
		"[1]":                         "expected a JSON object",
		`{"name": "x"}`:               "nothing to import",
		"{\"deny\":[],\n\"deny\":[]}": `in.json:2: duplicate key "deny"`,
		strings.Repeat("[", 1e6):      "not valid JSON",
	} {
		if _, err := Convert("in.json", []byte(content), user); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", content, err, want)
		}
	}
}
