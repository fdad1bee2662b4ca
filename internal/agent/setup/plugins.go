package setup

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"
	"strings"

	"gsh/internal/agent"
)

// opencode and pi have a setting for the shell, and load JavaScript in place of hooks.
var (
	//go:embed js/hook.js
	hookJS string
	//go:embed js/opencode.js
	opencodeJS string
	//go:embed js/pi.js
	piJS string
)

const pluginJob = "logs prompts, names the session and judges the file tools"

func plugin(l layout, name agent.Name, body string) string {
	return strings.NewReplacer(
		"$MARK", ownMark, "$PROGRAM", asJSON(l.Program), "$AGENT", asJSON(name), "$TOOLS", asJSON(name.ToolMatcher()), "$EDITS", asJSON(name.EditMatcher()),
	).Replace(hookJS) + "\n" + body
}

// pluginFile takes any plugin of gsh's that runs the same program for an earlier release's.
func pluginFile(path, about string, l layout, name agent.Name, body string) part {
	p := ownFile(path, about, plugin(l, name, body))
	p.former = func(content []byte) ([]byte, error) {
		if bytes.Contains(content, []byte(ownMark)) && bytes.Contains(content, []byte("const program = "+asJSON(l.Program)+";")) {
			return content, nil
		}
		return p.add(content)
	}
	return p
}

func opencode() wiring {
	return wiring{
		title: "opencode",
		parts: func(m Machine, l layout) []part {
			// It reads both files, and this one wins.
			file := filepath.Join(l.Settings, "opencode.jsonc")
			if _, err := os.Stat(m.Root + file); err != nil {
				file = strings.TrimSuffix(file, "c")
			}
			code, settings := filepath.Join(l.Settings, "plugins", "gsh.js"), []setting{shellSetting{l.shell(), []string{"shell"}}}
			if l.Managed {
				settings = append(settings, listedPlugin(code))
			}
			return []part{
				shellLink(l),
				settingsFile(file, "shell names that link", withComments, settings...),
				pluginFile(code, "a plugin that "+pluginJob, l, agent.Opencode, opencodeJS),
			}
		},
		obstacles: func(_ Machine, _ layout, root string) (found []Obstacle) {
			for _, name := range []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"} {
				found = append(found, otherShell(filepath.Join(root, name), "shell")...)
			}
			return found
		},
	}
}

func pi() wiring {
	return wiring{
		title: "pi",
		parts: func(_ Machine, l layout) []part {
			return []part{
				shellLink(l),
				settingsFile(filepath.Join(l.Settings, "settings.json"), "shellPath names that link", plainJSON, shellSetting{l.shell(), []string{"shellPath"}}),
				pluginFile(filepath.Join(l.Settings, "extensions", "gsh.js"), "an extension that "+pluginJob, l, agent.Pi, piJS),
			}
		},
		obstacles: func(_ Machine, _ layout, root string) []Obstacle {
			return otherShell(filepath.Join(root, ".pi", "settings.json"), "shellPath")
		},
	}
}
