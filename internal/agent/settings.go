package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"gsh/internal/agent/setup/jsonedit"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

// MaxSettings is the size of the largest settings file that is read.
const MaxSettings = 32 << 20

// SettingsFile is one of the user's, which the agent also obeys outside gsh.
// Keys are dotted, and cover those below them. * is any name, and $ROOT the workspace.
type SettingsFile struct {
	Path string
	// Preferences are the keys that the agent may save, since they run and open nothing.
	Preferences []string
	// Obeyed, if set, makes preferences of all other keys.
	Obeyed []string
}

// setting is one value of a file, with the names that lead to it.
type setting struct {
	key   []string
	value string
}

// settingsIn returns what a content holds besides preferences, in a fixed order.
func (f SettingsFile) settingsIn(content []byte, root string) (found []setting, err error) {
	tree := map[string]any{}
	switch content = fsys.NormalizeText(content); {
	case len(bytes.TrimSpace(content)) == 0:
	case filepath.Base(f.Path) == ".env":
		for _, entry := range dotenv.Parse(content) {
			tree[entry.Name] = entry.Value
		}
	case filepath.Ext(f.Path) == ".toml":
		err = toml.Unmarshal(content, &tree)
	case json.Unmarshal(content, &tree) != nil: // it may have comments
		var document *jsonedit.Document
		if document, err = jsonedit.Parse(content); err == nil && !document.Get(&tree) {
			err = errors.New("it is not a JSON object")
		}
	}
	var walk func(key []string, node any)
	walk = func(key []string, node any) {
		switch node := node.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(node)) {
				walk(append(key, name), node[name])
			}
		case []any:
			for i, item := range node {
				walk(append(key, strconv.Itoa(i)), item)
			}
		default:
			if !covers(f.Preferences, key, root) && (f.Obeyed == nil || covers(f.Obeyed, key, root)) {
				found = append(found, setting{slices.Clone(key), fmt.Sprint(node)})
			}
		}
	}
	walk(nil, tree)
	return found, err
}

func covers(patterns, key []string, root string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		parts := strings.Split(pattern, ".")
		return len(parts) <= len(key) && slices.EqualFunc(parts, key[:len(parts)], func(part, name string) bool {
			return part == name || part == "*" || part == "$ROOT" && name == root
		})
	})
}

// OnlyPreferencesDiffer reports whether the agent may save after in place of before.
func (f SettingsFile) OnlyPreferencesDiffer(before, after []byte, root string) bool {
	was, err := f.settingsIn(before, root)
	now, laterErr := f.settingsIn(after, root)
	return err == nil && laterErr == nil && len(f.Preferences)+len(f.Obeyed) > 0 &&
		slices.EqualFunc(was, now, func(a, b setting) bool { return a.value == b.value && slices.Equal(a.key, b.key) })
}

// Configured is what the user has pointed an agent at.
type Configured struct {
	// Hosts are those of its gateways and its remote MCP servers.
	Hosts []string
	// Variables are the ones that its settings name, and Keys those of them that hold a key.
	Variables, Keys []string
}

// Configured reads the agent's variables and the user's settings. It reads none
// in the workspace, where a repository could name a host or a secret.
func (p Profile) Configured(env environ.List, root string) (c Configured) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(p.Variables, func(pattern string) bool { matched, _ := path.Match(pattern, name); return matched }) {
			c.addHost(name, value)
		}
	}
	for _, file := range p.Settings {
		content, _ := fsys.Read(file.Path, MaxSettings) // the agent reports a file that is broken
		settings, _ := file.settingsIn(content, root)
		for _, s := range settings {
			c.add(s, env)
		}
	}
	return c
}

func (c *Configured) add(s setting, env environ.List) {
	name := strings.ToLower(s.key[len(s.key)-1])
	if _, err := strconv.Atoi(name); err == nil && len(s.key) > 1 {
		name = s.key[len(s.key)-2]
	}
	isKey := strings.HasSuffix(name, "key") || strings.Contains(name, "token")
	valueOf := func(variable string) string {
		variable, fallback, _ := strings.Cut(strings.TrimPrefix(variable, "env:"), ":-")
		value, isSet := env.Lookup(variable)
		if !isSet {
			return fallback
		}
		if c.Variables = append(c.Variables, variable); isKey {
			c.Keys = append(c.Keys, variable)
		}
		return value
	}
	if isKey || strings.HasSuffix(name, "vars") {
		valueOf(s.value)
	}
	c.addHost(name, os.Expand(strings.ReplaceAll(s.value, "{env:", "${"), valueOf))
}

func (c *Configured) addHost(name, value string) {
	name = strings.ToLower(name)
	if !strings.HasSuffix(name, "url") && !strings.HasSuffix(name, "endpoint") && !strings.HasSuffix(name, "api_base") {
		return
	}
	address, err := url.Parse(value)
	if err != nil || address.Hostname() == "" || strings.ContainsAny(address.Host, "*!") {
		return
	}
	host := address.Host
	if port := map[string]string{"http": "80", "ws": "80", "https": "443", "wss": "443"}[address.Scheme]; port == "" {
		return
	} else if address.Port() == "" {
		host += ":" + port
	}
	if !slices.Contains(c.Hosts, host) {
		c.Hosts = append(c.Hosts, host)
	}
}
