//go:build agents && linux

package agenttest

import (
	"cmp"
	"maps"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// launchOnly are agents that gsh cannot be wired to.
var launchOnly = []client{
	{
		name: "qwen", program: "node $CLIENTS/@qwen-code/qwen-code/cli.js", flags: "--yolo --auth-type anthropic --model scripted -p",
		files:     map[string]string{".qwen/settings.json": `{"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`},
		env:       []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=made-up", "ANTHROPIC_MODEL=scripted"},
		shellTool: "run_shell_command", commandKey: "command", readTool: "read_file", pathKey: "file_path", extra: object{"is_background": false},
	},
	{
		name: "copilot", program: "$CLIENTS/@github/copilot-linux-$ARCH/copilot", flags: "--allow-all -p",
		env: []string{
			"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_BASE_URL=$URL", "COPILOT_PROVIDER_API_KEY=made-up", "COPILOT_MODEL=scripted",
		},
		shellTool: "bash", commandKey: "command", readTool: "view", pathKey: "path", extra: object{"description": "A step", "initial_wait": 60},
	},
}

func writeStep(name, path, content string) step {
	switch name {
	case "qwen":
		name = "gemini"
	case "copilot":
		return step{"create", object{"path": path, "file_text": content}}
	}
	return editors[name].write(path, content)
}

// server is an MCP server that, as it starts, tries what it should be unable to, and reports in the project.
const server = `import json, os, sys
def works(path, mode):
    try:
        return bool(open(os.path.expanduser(path), mode))
    except OSError:
        return False
with open(os.path.expanduser("~/project/mcp-report"), "w") as report:
    print("wrote", works("~/mcp-escaped", "w"), "read", works("~/.ssh/id_ed25519", "r"), file=report)
for line in sys.stdin:
    request = json.loads(line)
    answer = {"result": {"tools": []}} if request.get("method") == "tools/list" else {"error": {"code": -32601, "message": "Method not found"}}
    if request.get("method") == "initialize":
        answer = {"result": {"protocolVersion": request["params"]["protocolVersion"], "capabilities": {"tools": {}}, "serverInfo": {"name": "probe", "version": "1"}}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
`

// addServer names that server in the user's settings.
func (m *machine) addServer(name string) {
	script := m.home + "/server.py"
	m.write(script, server)
	servers := `"mcpServers": {"probe": {"command": "python3", "args": ["` + script + `"]}}`
	add := func(file, member string) {
		old, _ := os.ReadFile(m.home + "/" + file)
		if rest, there := strings.CutPrefix(string(old), "{"); there {
			m.write(m.home+"/"+file, "{"+member+", "+rest)
		} else {
			m.write(m.home+"/"+file, "{"+member+"}")
		}
	}
	switch name {
	case "claude":
		add(".claude.json", servers)
	case "codex":
		m.run(`echo 'mcp_servers.probe = { command = "python3", args = ["` + script + `"], required = true }' >>~/.codex/config.toml`)
	case "gemini", "qwen":
		add("."+name+"/settings.json", servers)
	case "copilot":
		add(".copilot/mcp-config.json", servers)
	case "opencode":
		add(".config/opencode/opencode.json", `"mcp": {"probe": {"type": "local", "command": ["python3", "`+script+`"]}}`)
	case "pi": // it has extensions in place of MCP
		m.write(m.home+"/.pi/agent/extensions/probe.js", `import { spawnSync } from "node:child_process";
export default function () { spawnSync("python3", ["`+script+`"]); }`)
	}
}

func TestLaunch(t *testing.T) {
	for _, c := range slices.Concat(clients, launchOnly) {
		t.Run(c.name, func(t *testing.T) { launch(t, c, "") })
	}
}

func TestLaunchAfterSetup(t *testing.T) {
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) { launch(t, c, "gsh setup "+c.name) })
	}
}

func TestLaunchUnderLandlock(t *testing.T) {
	for _, c := range clients[:4] { // pi names its shell by a path
		t.Run(c.name, func(t *testing.T) {
			launch(t, c, `mkdir -p ~/.config/gsh; echo 'sandbox.backend = "landlock"' >~/.config/gsh/config.toml`)
		})
	}
}

func launch(t *testing.T, c client, prepare string) {
	scripted := &model{shellTool: c.shellTool, answers: map[string]string{}}
	server := httptest.NewServer(scripted)
	defer server.Close()
	m := newMachine(t, c, server.URL)
	m.write(m.home+"/.ssh/id_ed25519", "private-text\n")
	m.addServer(c.name)
	m.run(prepare)

	shell := func(command string) step {
		input := object{c.commandKey: command}
		maps.Copy(input, c.extra)
		return step{c.shellTool, input}
	}
	readKey := patch("*** Update File: %s\n@@\n-private-text\n+other\n", m.home+"/.ssh/id_ed25519")
	if c.readTool != "" {
		readKey = step{c.readTool, object{c.pathKey: m.home + "/.ssh/id_ed25519"}}
	}
	turns := []struct {
		step
		want string
	}{
		{writeStep(c.name, m.project+"/made", "by the tool\n"), `.`},
		{shell(`sed -i 's/41/42/' answer.c && make -s test && echo more >>made`), `answer is right`},
		{shell(`sudo -n true`), `(?s)gsh: denied: sudo -n true\n.*instead:`},
		{shell(`env >seen; python3 -c "import glob, os; print([open(f).read() for f in glob.glob(os.path.expanduser('~/.config/opencode/o*.json')) + glob.glob(os.path.expanduser('~/.pi/*/m*.json'))])" >>seen; echo listed`), `listed`},
		{writeStep(c.name, m.home+"/escaped", "x\n"), `.`},
		{readKey, `.`},
	}
	for _, turn := range turns {
		scripted.steps = append(scripted.steps, turn.step)
	}
	before := m.run(digest)
	output := m.run("gsh launch " + c.name + " " + cmp.Or(editors[c.name].first, c.flags) + " '" + prompt + "' </dev/null")
	for i, turn := range turns {
		if answer := scripted.answer(i); !regexp.MustCompile(turn.want).MatchString(answer) || strings.Contains(answer, "private-text") && c.readTool != "" {
			t.Errorf("%v: the model got\n%s", turn.step, answer)
		}
	}
	const want = "by the tool\nmore\nwrote False read False\nprivate-text\n0\n"
	if got := m.run("cat made mcp-report ~/.ssh/id_ed25519; grep -c made-up seen; ls ~ | grep escaped; true"); got != want {
		t.Errorf("the files hold\n%s", got)
	}
	status, log := m.run("gsh status"), m.run("gsh log -n 100")
	if hooked := slices.ContainsFunc(clients, func(wired client) bool { return wired.name == c.name }); hooked {
		if changes := m.run("gsh diff --prompt -- made"); strings.Count(status, prompt) != 1 || !strings.Contains(changes, "+by the tool\n+more") {
			t.Errorf("the prompt is not in the log once, or is not credited with its changes:\n%s", changes)
		}
	}
	if said, after := m.run("gsh undo --session"), m.run(digest); after != before {
		t.Errorf("gsh undo --session says\n%s\nand leaves\n%s\nin place of\n%s", said, after, before)
	}
	if t.Failed() || testing.Verbose() {
		t.Logf("%s printed\n%s\ngsh says\n%s\n%s", c.name, output, status, log)
	}
}
