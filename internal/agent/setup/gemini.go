package setup

import (
	"bytes"
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/sys/fsys"
)

// Gemini CLI runs the first bash on PATH, so a launcher puts gsh there. When it
// is started in another way, the hook rewrites each command to `gsh -c`.
func gemini() wiring {
	return wiring{title: "Gemini CLI", parts: geminiParts, obstacles: geminiObstacles}
}

func (l layout) launcher() string { return filepath.Join(l.Own, "bin", "gemini") }

func geminiParts(_ Machine, l layout) []part {
	prompt, tool, edited := hooksOf(agent.Gemini, l)
	return []part{
		shellLink(l),
		ownFile(l.launcher(), "a launcher that makes that link Gemini's bash", `#!/bin/sh
# `+ownMark+`. Gemini CLI runs its commands with the first bash on PATH.
shell=`+agent.Quote(l.shell())+`
if ! [ -x "$shell" ]; then
	echo "gsh: $shell leads nowhere; run 'gsh setup gemini' again, or delete $0" >&2
	exit 125
fi
set -f
IFS=:
rest=
for dir in $PATH; do
	[ "$dir/gemini" -ef "$0" ] || rest=$rest:$dir
done
export PATH="${shell%/*}$rest" GSH_SESSION="${GSH_SESSION:-gemini-$$-$(date +%s)}"
exec gemini "$@"
`),
		pathLine(l.Startup, filepath.Dir(l.launcher())),
		settingsFile(filepath.Join(l.Settings, "settings.json"),
			"hooks log prompts, judge the file tools, and send commands to gsh when the launcher was not used", withComments,
			append(l.pins(pinned{true, []string{"hooksConfig", "enabled"}}, pinned{false, []string{"tools", "sandbox"}}), prompt, tool, edited)...),
	}
}

// startupFile returns the file that the user's own shell reads in a new terminal.
func (m Machine) startupFile() string {
	home := m.User.Home
	switch filepath.Base(m.Env.Get("SHELL")) {
	case "zsh":
		return filepath.Join(cmp.Or(m.Env.Get("ZDOTDIR"), home), ".zshrc")
	case "fish":
		return filepath.Join(m.Env.PathOr("XDG_CONFIG_HOME", filepath.Join(home, ".config")), "fish", "config.fish")
	case "sh", "dash", "ksh":
		return filepath.Join(home, ".profile")
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, ".bash_profile") // its terminals start login shells
	}
	return filepath.Join(home, ".bashrc")
}

// pathLine puts dir first on PATH, in a shell's start-up file.
func pathLine(file, dir string) part {
	const mark = " # " + ownMark + " gemini"
	line := "export PATH=" + agent.Quote(dir) + `:"$PATH"` + mark
	if strings.HasSuffix(file, ".fish") {
		line = "set -gx PATH " + agent.Quote(dir) + " $PATH" + mark
	}
	drop := withoutLinesMarked(mark)
	return part{path: file, about: "one line puts the launcher on PATH", drop: drop, add: func(content []byte) ([]byte, error) {
		if bytes.Contains(content, []byte(line)) {
			return content, nil
		}
		content, err := drop(content, nil)
		return appendLines(content, line+"\n"), err
	}}
}

func geminiObstacles(m Machine, l layout, root string) (found []Obstacle) {
	hooked := true
	for _, file := range slices.Compact([]string{filepath.Join(l.Settings, "settings.json"), filepath.Join(root, ".gemini", "settings.json")}) {
		d := readSettings(file)
		var container string
		if isSet(d, true, "tools", "sandbox") || d.Get(&container, "tools", "sandbox") && container != "" {
			found = append(found, Obstacle{What: "Gemini's own sandbox is on, and gsh is not inside it", Fix: "take tools.sandbox out of " + file})
		}
		if isSet(d, false, "hooksConfig", "enabled") {
			hooked = false
			found = append(found, Obstacle{
				What: "hooks are off, so prompts are not logged and the file tools are not judged",
				Fix:  "take hooksConfig.enabled out of " + file, Partial: true,
			})
		}
	}
	if programs := m.onPath("gemini"); len(programs) == 0 || fsys.RealPath(programs[0]) != fsys.RealPath(l.launcher()) {
		found = append(found, Obstacle{
			What: "the launcher is not the first gemini on PATH, and without it commands reach gsh only in folders that Gemini trusts",
			Fix:  "open a new terminal, or start " + l.launcher(), Partial: hooked,
		})
	}
	return found
}
