//go:build agents && linux

package agenttest

import (
	"maps"
	"net/http/httptest"
	"strings"
	"testing"
)

// optOut is what a user might set to get round gsh. Managed settings must win.
var optOut = map[string]string{
	"claude":   `echo '{"permissions": {"allow": ["Bash"]}, "disableAllHooks": true, "env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}' > ~/.claude/settings.json`,
	"codex":    `echo 'features.hooks = false' >> ~/.codex/config.toml`,
	"gemini":   `sed -i '1s/{/{"hooksConfig": {"enabled": false}, /' ~/.gemini/settings.json`,
	"opencode": `sed -i '1s|{|{"shell": "/bin/bash", |' ~/.config/opencode/opencode.json`,
}

// The agent sees the scratch root's /etc and /var/lib in a mount namespace of its own.
const inScratchRoot = `bwrap --dev-bind / / --bind ~/root/etc /etc --bind ~/root/var/lib /var/lib `

func TestManagedSettings(t *testing.T) {
	for _, c := range clients {
		if optOut[c.name] == "" {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			input := object{c.commandKey: "sudo -n true"}
			maps.Copy(input, c.extra)
			scripted := &model{shellTool: c.shellTool, answers: map[string]string{}, steps: []step{{c.shellTool, input}}}
			server := httptest.NewServer(scripted)
			defer server.Close()
			m := newMachine(t, c, server.URL)
			m.run("mkdir -p ~/root/etc && cp -a /etc/{passwd,group,hosts,alternatives} ~/root/etc && gsh setup " + c.name + " --system --root ~/root && " + optOut[c.name])
			output := m.run(inScratchRoot + c.name + " " + c.flags + " '" + prompt + "' </dev/null")
			if answer := scripted.answer(0); !strings.Contains(answer, "gsh: denied: sudo -n true") {
				t.Errorf("the model got\n%s\n%s printed\n%s", answer, c.name, output)
			}
			checkLog(t, m.run("gsh log --json"), []string{"sudo -n true"})
			if list := m.run(inScratchRoot + "gsh setup"); !strings.Contains(list, "wired to gsh for every user") {
				t.Errorf("gsh setup says\n%s", list)
			}
		})
	}
}
