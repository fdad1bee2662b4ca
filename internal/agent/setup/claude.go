package setup

import (
	"path/filepath"

	"gsh/internal/agent"
)

func claude() wiring {
	return wiring{title: "Claude Code", parts: claudeParts, obstacles: claudeObstacles}
}

func claudeParts(_ Machine, l layout) []part {
	file, about := "settings.json", "env.CLAUDE_CODE_SHELL names that link; hooks log prompts, and judge and save for the file tools"
	if l.Managed {
		file, about = "managed-settings.json", about+"; Claude Code's own sandbox is off, since gsh's takes its place"
	}
	prompt, tool, edited := hooksOf(agent.Claude, l)
	settings := append(l.pins(pinned{false, []string{"sandbox", "enabled"}}), shellSetting{l.shell(), []string{"env", "CLAUDE_CODE_SHELL"}}, prompt, tool, edited)
	return []part{shellLink(l), settingsFile(filepath.Join(l.Settings, file), about, withComments, settings...)}
}

func claudeObstacles(m Machine, l layout, root string) (found []Obstacle) {
	files := []string{filepath.Join(l.Settings, "settings.json")}
	if root != m.User.Home {
		files = append(files, filepath.Join(root, ".claude", "settings.json"), filepath.Join(root, ".claude", "settings.local.json"))
	}
	// Later files win.
	var sandboxedBy, unhookedBy string
	for i, file := range files {
		if i > 0 {
			found = append(found, otherShell(file, "env", "CLAUDE_CODE_SHELL")...)
		}
		d := readSettings(file)
		note := func(by *string, path ...string) {
			if isSet(d, true, path...) {
				*by = file
			} else if isSet(d, false, path...) {
				*by = ""
			}
		}
		note(&sandboxedBy, "sandbox", "enabled")
		note(&unhookedBy, "disableAllHooks")
	}
	if sandboxedBy != "" {
		found = append(found, Obstacle{
			What: "Claude Code's own sandbox is on, and inside it gsh can neither write its log nor start its sandbox",
			Fix:  "set sandbox.enabled to false in " + sandboxedBy + "; gsh's sandbox takes its place",
		})
	}
	if unhookedBy != "" {
		found = append(found, Obstacle{
			What: "hooks are off, so prompts are not logged and the file tools are not judged",
			Fix:  "take disableAllHooks out of " + unhookedBy, Partial: true,
		})
	}
	return found
}
