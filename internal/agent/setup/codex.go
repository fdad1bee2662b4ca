package setup

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gsh/internal/agent"
	"gsh/internal/agent/setup/jsonedit"
	"gsh/internal/config"
	"gsh/internal/sys/fsys"
)

// Codex has no setting for its shell, so a hook rewrites each command to `gsh -c`.
func codex() wiring {
	return wiring{title: "Codex", parts: codexParts, obstacles: codexObstacles, notes: []string{
		"gsh cannot start inside Codex's sandbox, so its own sandbox and approvals take the place of Codex's for shell commands. " +
			"Codex's own command rules no longer see those; `gsh policy import` converts them.",
	}}
}

func codexParts(m Machine, l layout) []part {
	prompts, tools, edits := hooksOf(agent.Codex, l)
	hooks := settingsFile(filepath.Join(l.Settings, "hooks.json"),
		"hooks send each command to gsh, log prompts and judge patches", plainJSON, tools, prompts, edits)
	rules := ownFile(filepath.Join(l.Settings, "rules", "gsh.rules"), "lets `gsh -c` start outside Codex's sandbox", codexRules(l.Program))
	if l.Managed { // Codex trusts these hooks unasked
		return []part{hooks, codexRequirement(filepath.Join(l.Settings, "requirements.toml")), rules}
	}
	trust := codexTrust{hooks: hooks, spellings: []string{hooks.path}, events: []codexEvent{{"pre_tool_use", tools}, {"user_prompt_submit", prompts}, {"post_tool_use", edits}}}
	// Codex resolves the links in CODEX_HOME, but not those in HOME.
	if m.Env.Get("CODEX_HOME") != "" {
		trust.spellings[0] = filepath.Join(fsys.RealPath(l.Settings), "hooks.json")
	} else if home := m.Env.Get("HOME"); filepath.IsAbs(home) && filepath.Clean(home) != m.User.Home {
		trust.spellings = append(trust.spellings, filepath.Join(home, ".codex", "hooks.json"))
	}
	former := trust
	former.events = trust.events[:2]
	return []part{
		hooks,
		{path: filepath.Join(l.Settings, "config.toml"), about: "trust in those hooks, which Codex otherwise skips in silence", add: trust.add, former: former.add, drop: trust.drop},
		rules,
	}
}

func codexRules(program string) string {
	text := "# " + ownMark + ". gsh starts a sandbox of its own, which it cannot do inside Codex's.\n"
	for _, prefix := range [][]string{nil, agent.ReadOnlyPrefix[:]} {
		var words []string
		for _, word := range slices.Concat(prefix, []string{program, "-c"}) {
			words = append(words, config.Quote(word))
		}
		text += "prefix_rule(pattern = [" + strings.Join(words, ", ") + "], decision = \"allow\")\n"
	}
	return text
}

// codexTrust is the [hooks.state] tables that Codex writes when a person accepts a hook.
type codexTrust struct {
	hooks part
	// spellings are the paths by which Codex may know the hooks' file.
	spellings []string
	events    []codexEvent
}

type codexEvent struct {
	key  string
	hook hookSetting
}

// hash is Codex's: that of the hook as JSON with sorted keys and its defaults filled in.
func (e codexEvent) hash() string {
	handler := e.hook.group.Hooks[0]
	identity := map[string]any{"event_name": e.key, "hooks": []any{
		map[string]any{"async": false, "command": handler.Command, "timeout": handler.Timeout, "type": handler.Type},
	}}
	if e.hook.group.Matcher != "" {
		identity["matcher"] = e.hook.group.Matcher
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(identity) // strings and numbers
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

// codexConfig is as much of config.toml as matters here.
type codexConfig struct {
	Features map[string]any
	Hooks    struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

func parseCodexConfig(text []byte) (parsed codexConfig, err error) {
	err = toml.Unmarshal(text, &parsed)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return parsed, err
}

func (t codexTrust) add(content []byte) ([]byte, error) {
	text := fsys.DecodeText(content)
	now, err := parseCodexConfig(text)
	if err != nil {
		return nil, err
	}
	hooks, err := t.wiredHooks()
	if err != nil {
		return nil, err
	}
	var keys []string
	var tables string
	complete := true
	for _, event := range t.events {
		for _, path := range t.spellings {
			key := fmt.Sprintf("%s:%s:%d:0", path, event.key, event.hook.place(hooks))
			state := now.Hooks.State[key]
			complete = complete && state.TrustedHash == event.hash() && (state.Enabled == nil || *state.Enabled)
			keys = append(keys, key)
			tables += fmt.Sprintf("\n[hooks.state.%s]\ntrusted_hash = %q # %s\n", config.Quote(key), event.hash(), ownMark)
		}
	}
	if complete {
		return content, nil
	}
	wired := appendLines(t.withoutTables(text, keys), tables)
	if _, err := parseCodexConfig(wired); err != nil {
		return nil, errors.New("hooks.state is an inline table, which gsh cannot add to; write it as [hooks.state] tables")
	}
	return wired, nil
}

func (t codexTrust) wiredHooks() (*jsonedit.Document, error) {
	content, err := t.hooks.read()
	if err == nil {
		content, err = t.hooks.add(content)
	}
	if err != nil {
		return nil, err
	}
	return jsonedit.Parse(content)
}

func (t codexTrust) drop(content, _ []byte) ([]byte, error) {
	if _, err := parseCodexConfig(fsys.DecodeText(content)); err != nil {
		return nil, err
	}
	return t.withoutTables(content, nil), nil
}

// withoutTables takes out the tables that gsh wrote or that trust its hooks, and
// those with the given keys.
func (t codexTrust) withoutTables(content []byte, keys []string) []byte {
	lines := strings.SplitAfter(string(content), "\n")
	kept := []string{}
	for len(lines) > 0 {
		end := 1
		for strings.HasPrefix(lines[0], "[hooks.state.") && end < len(lines) &&
			(strings.HasPrefix(lines[end], "trusted_hash") || strings.HasPrefix(lines[end], "enabled")) {
			end++
		}
		table := strings.Join(lines[:end], "")
		ours := end > 1 && (strings.Contains(table, ownMark) ||
			slices.ContainsFunc(t.events, func(e codexEvent) bool { return strings.Contains(table, e.hash()) }) ||
			slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(lines[0], config.Quote(key)) }))
		if !ours {
			kept = append(kept, lines[:end]...)
		} else if n := len(kept); n > 0 && strings.TrimSpace(kept[n-1]) == "" {
			kept = kept[:n-1]
		}
		lines = lines[end:]
	}
	return []byte(strings.Join(kept, ""))
}

// appendLines adds to a file, with the line ends that it already has.
func appendLines(content []byte, lines string) []byte {
	if len(content) == 0 {
		return []byte(strings.TrimLeft(lines, "\n"))
	}
	if !bytes.HasSuffix(content, []byte("\n")) {
		lines = "\n" + lines
	}
	if bytes.Contains(content, []byte("\r\n")) {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	return slices.Concat(content, []byte(lines))
}

func codexObstacles(_ Machine, l layout, root string) (found []Obstacle) {
	for _, file := range slices.Compact([]string{filepath.Join(l.Settings, "config.toml"), filepath.Join(root, ".codex", "config.toml")}) {
		text, _ := fsys.ReadEdited(file)
		parsed, _ := parseCodexConfig(fsys.DecodeText(text)) // Codex reports a broken file itself
		for _, key := range []string{"hooks", "codex_hooks"} {
			if parsed.Features[key] == false {
				found = append(found, Obstacle{What: "hooks are off, so no command reaches gsh", Fix: "take features." + key + " out of " + file})
			}
		}
	}
	return found
}
