// Package ruleimport converts other tools' permission files into gsh's
// configuration: Claude Code's settings, PatchPal's permissions.json, and a
// sandbox block in Lime's spelling.
package ruleimport

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gsh/internal/config"
	"gsh/internal/sys/safetext"
	"gsh/internal/workspace"
	"gsh/policy"
)

// Result is a converted file.
type Result struct {
	// TOML is gsh's configuration; empty when nothing carried over.
	TOML string
	// Dropped lists what was not carried over, and Changed what now means
	// something a little different. Each entry is one escaped line.
	Dropped, Changed []string
}

// object is a JSON object whose values are decoded as they are recognised.
type object map[string]json.RawMessage

func (o object) keys() []string { return slices.Sorted(maps.Keys(o)) }

type importer struct {
	result  Result
	user    workspace.User
	mode    policy.Mode
	sandbox []string
	mounts  []string
	rules   []policy.Rule
}

// Convert converts a file's content. Errors name the file and the line.
func Convert(name string, content []byte, user workspace.User) (Result, error) {
	root, err := parseJSON(name, content)
	if err != nil {
		return Result{}, err
	}
	im, recognised := importer{user: user}, false
	if slices.ContainsFunc(root.keys(), isLimeKey) {
		im.lime("", root)
		return im.finish(), nil
	}
	if root["allow"] != nil || root["ask"] != nil || root["deny"] != nil {
		im.claude("", root)
		return im.finish(), nil
	}
	var unrelated []string
	for _, key := range root.keys() {
		switch key {
		case "permissions":
			im.claude(key+".", im.object(key, root[key]))
		case "sandbox":
			im.lime(key+".", im.object(key, root[key]))
		case "run_shell":
			im.patchPalShell(key, root[key])
		case "edit_file", "apply_patch":
			im.patchPalFiles(key, root[key])
		case "$schema":
			continue
		default:
			unrelated = append(unrelated, key)
			continue
		}
		recognised = true
	}
	if !recognised {
		return Result{}, errors.New(safetext.Line(name) + `: nothing to import: expected Claude Code's "permissions", PatchPal's "run_shell", "edit_file" or "apply_patch", or a "sandbox" block`)
	}
	for _, key := range unrelated {
		im.drop(key, noSetting)
	}
	return im.finish(), nil
}

const noSetting = "gsh has no such setting"

func (im *importer) drop(what, why string) {
	im.result.Dropped = append(im.result.Dropped, safetext.Line(safetext.Shorten(what, 200)+": "+why))
}

func (im *importer) change(what, how string) {
	im.result.Changed = append(im.result.Changed, safetext.Line(safetext.Shorten(what, 200)+": "+how))
}

func (im *importer) object(key string, raw json.RawMessage) (o object) {
	if json.Unmarshal(raw, &o) != nil {
		im.drop(key, "expected an object")
	}
	return o
}

// texts reads a list of strings, or one string that stands for a list of one.
func (im *importer) texts(key string, raw json.RawMessage) (texts []string) {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		items = []json.RawMessage{raw}
	}
	for _, item := range items {
		var text string
		if json.Unmarshal(item, &text) != nil || strings.TrimSpace(text) == "" {
			im.drop(key+" "+string(item), "expected some text")
		} else {
			texts = append(texts, strings.TrimSpace(text))
		}
	}
	return texts
}

func boolean(raw json.RawMessage) (value, ok bool) {
	text := strings.ToLower(strings.Trim(string(raw), `"`))
	return text == "true", text == "true" || text == "false"
}

func (im *importer) mount(key, path string) {
	// Claude Code starts an absolute path with two slashes.
	if strings.HasPrefix(path, "//") {
		path = path[1:]
	}
	if err := im.check("sandbox.allowed_mounts = " + config.Quote(path)); err != "" {
		im.drop(key+" "+path, err)
	} else if !slices.Contains(im.mounts, path) {
		im.mounts = append(im.mounts, path)
	}
}

// check returns why gsh would refuse a piece of configuration, or "".
func (im *importer) check(text string) string {
	_, err := config.ParseRules(im.user, "", "", []byte(text))
	if fault, ok := errors.AsType[*config.Error](err); ok {
		return fault.Message
	}
	return ""
}

func (im *importer) finish() Result {
	var sections []string
	if im.mode != "" {
		sections = append(sections, "mode = "+config.Quote(string(im.mode))+"\n")
	}
	if len(im.mounts) > 0 {
		im.sandbox = append(im.sandbox, "allowed_mounts = "+config.QuoteList(im.mounts))
	}
	if len(im.sandbox) > 0 {
		sections = append(sections, "[sandbox]\n"+strings.Join(im.sandbox, "\n")+"\n")
	}
	used := map[string]int{}
	for _, rule := range im.rules {
		if used[rule.ID]++; used[rule.ID] > 1 {
			rule.ID += fmt.Sprintf("-%d", used[rule.ID])
		}
		sections = append(sections, config.FormatRule(rule, im.user.Home))
	}
	im.result.TOML = strings.Join(sections, "\n")
	return im.result
}
