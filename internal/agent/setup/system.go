package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/agent/setup/jsonedit"
	"gsh/internal/sys/fsys"
)

// An agent's managed settings are the administrator's. They hold for every user
// of the machine, and win over the user's and the project's.

// managedFolder returns where an agent looks for managed settings, or "" if it has none.
func managedFolder(name agent.Name) string {
	const support = "/Library/Application Support/"
	folders := map[agent.Name]struct{ linux, darwin string }{
		agent.Claude:   {"/etc/claude-code", support + "ClaudeCode"},
		agent.Codex:    {"/etc/codex", "/etc/codex"},
		agent.Gemini:   {"/etc/gemini-cli", support + "GeminiCli"},
		agent.Opencode: {"/etc/opencode", support + "opencode"},
	}
	if runtime.GOOS == "darwin" {
		return folders[name].darwin
	}
	return folders[name].linux
}

// CheckManaged returns an error for an agent that has no managed settings.
func CheckManaged(name agent.Name) error {
	if managedFolder(name) == "" {
		return fmt.Errorf("%s has no managed settings; have each user run `gsh setup %s`", Title(name), name)
	}
	return nil
}

func (m Machine) managedLayout(name agent.Name) layout {
	l := layout{Program: m.Program, Settings: managedFolder(name), Own: "/etc/gsh/" + string(name), Managed: true}
	if name == agent.Gemini {
		if l.Startup = "/etc/profile.d/gsh-gemini.sh"; runtime.GOOS == "darwin" {
			l.Startup = "/etc/zprofile"
		}
	}
	return l
}

// InForce returns the machine whose wiring of an agent counts: the system's, if there is one.
func (m Machine) InForce(name agent.Name) Machine {
	system := m
	if system.System = true; system.SetUp(name) {
		return system
	}
	return m
}

func (m Machine) stateDir() string {
	if m.System {
		return m.Root + agent.SystemStateDir
	}
	return m.User.StateDir
}

// makePublic creates a folder that every user can enter, whatever the umask.
func makePublic(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	if err := makePublic(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}

// pinned is a switch that users could otherwise use to get round the wiring.
type pinned struct {
	to   bool
	path []string
}

// pins returns the switches as settings, in a managed layout only.
func (l layout) pins(switches ...pinned) (settings []setting) {
	for _, s := range switches {
		if l.Managed {
			settings = append(settings, s)
		}
	}
	return settings
}

func (s pinned) add(d *jsonedit.Document) error {
	if isSet(d, s.to, s.path...) {
		return nil
	}
	return d.Set(s.to, s.path...)
}

func (s pinned) drop(d, original *jsonedit.Document) error {
	if !isSet(d, s.to, s.path...) {
		return nil
	}
	return restore(d, original, s.path)
}

// restore gives the value at path back as it was, or takes it out if there was none.
func restore(d, original *jsonedit.Document, path []string) error {
	var was json.RawMessage
	if original.Get(&was, path...) {
		return d.Set(was, path...)
	}
	d.Delete(path...)
	prune(d, original, path[:len(path)-1])
	return nil
}

// listedPlugin is a file in opencode's "plugin" list, since it searches no managed folder for them.
type listedPlugin string

func (p listedPlugin) url() string { return (&url.URL{Scheme: "file", Path: string(p)}).String() }

func (p listedPlugin) place(d *jsonedit.Document) string {
	for i := range d.Len("plugin") {
		var entry string
		if d.Get(&entry, "plugin", strconv.Itoa(i)) && entry == p.url() {
			return strconv.Itoa(i)
		}
	}
	return ""
}

func (p listedPlugin) add(d *jsonedit.Document) error {
	if p.place(d) != "" {
		return nil
	}
	return d.Append(p.url(), "plugin")
}

func (p listedPlugin) drop(d, original *jsonedit.Document) error {
	if at := p.place(d); at != "" {
		d.Delete("plugin", at)
		prune(d, original, []string{"plugin"})
	}
	return nil
}

// codexRequirement keeps users from switching hooks off, and gsh with them.
func codexRequirement(path string) part {
	const mark = " # " + ownMark
	required := func(text []byte) bool {
		parsed, err := parseCodexConfig(text)
		return err == nil && parsed.Features["hooks"] == true
	}
	add := func(content []byte) ([]byte, error) {
		text := fsys.DecodeText(content)
		if _, err := parseCodexConfig(text); err != nil || required(text) {
			return content, err
		}
		for _, wired := range [][]byte{
			slices.Concat([]byte("features.hooks = true"+mark+"\n"), text),
			bytes.Replace(text, []byte("[features]\n"), []byte("[features]\nhooks = true"+mark+"\n"), 1),
			bytes.Replace(text, []byte("[features]\r\n"), []byte("[features]\r\nhooks = true"+mark+"\r\n"), 1),
		} {
			if required(wired) {
				return wired, nil
			}
		}
		return nil, errors.New("gsh cannot add to its features; set hooks = true under [features] yourself")
	}
	return part{path: path, about: "users cannot switch hooks off", add: add, drop: withoutLinesMarked(mark)}
}

func withoutLinesMarked(mark string) func(content, _ []byte) ([]byte, error) {
	return func(content, _ []byte) ([]byte, error) {
		lines := slices.DeleteFunc(strings.SplitAfter(string(content), "\n"), func(l string) bool { return strings.Contains(l, mark) })
		return []byte(strings.Join(lines, "")), nil
	}
}
