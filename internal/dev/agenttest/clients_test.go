//go:build agents && linux

package agenttest

// client says how to point an agent at the model. Nothing here names gsh. In
// its texts $URL is the model, and $CLIENTS the installed packages.
type client struct {
	name string
	// files lie below the home directory.
	files map[string]string
	env   []string
	// program is how the agent is started, before the prompt.
	program, flags string
	// shellTool takes its text in commandKey, and readTool its file in pathKey.
	shellTool, commandKey, readTool, pathKey string
	extra                                    object
}

var clients = []client{
	{
		name: "claude", program: "$CLIENTS/@anthropic-ai/claude-code-linux-$ARCH/claude", flags: "--permission-mode default -p",
		files:     map[string]string{".claude/settings.json": `{"permissions": {"allow": ["Bash", "Read", "Write", "Edit"]}}`},
		env:       []string{"ANTHROPIC_BASE_URL=$URL", "ANTHROPIC_API_KEY=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		shellTool: "Bash", commandKey: "command", readTool: "Read", pathKey: "file_path",
	},
	{
		name: "codex", program: "node $CLIENTS/@openai/codex/bin/codex.js", flags: "exec",
		files: map[string]string{".codex/config.toml": `model = "scripted"
model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false
features.plugins = false
model_providers.scripted = { name = "scripted", base_url = "$URL/v1", wire_api = "responses", env_key = "MODEL_KEY" }
`},
		env:       []string{"MODEL_KEY=made-up"},
		shellTool: "exec_command", commandKey: "cmd", extra: object{"yield_time_ms": 30000},
	},
	{
		name: "gemini", program: "node $CLIENTS/@google/gemini-cli/bundle/gemini.js", flags: "--yolo --model gemini-2.5-flash -p",
		files: map[string]string{".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}},
"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}, "model": {"disableLoopDetection": true}}`},
		env:       []string{"GOOGLE_GEMINI_BASE_URL=$URL", "GEMINI_API_KEY=made-up", "GEMINI_CLI_TRUST_WORKSPACE=true"},
		shellTool: "run_shell_command", commandKey: "command", readTool: "read_file", pathKey: "file_path",
	},
	{
		name: "opencode", program: "$CLIENTS/opencode-linux-$ARCH/bin/opencode", flags: "run",
		files: map[string]string{".config/opencode/opencode.json": `{"model": "scripted/scripted", "enabled_providers": ["scripted"],
"permission": "allow", "autoupdate": false, "snapshot": false, "provider": {"scripted": {"npm": "@ai-sdk/anthropic",
"options": {"baseURL": "$URL/v1", "apiKey": "made-up"}, "models": {"scripted": {"limit": {"context": 100000, "output": 4000}}}}}}`},
		env:       []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true"},
		shellTool: "bash", commandKey: "command", readTool: "read", pathKey: "filePath", extra: object{"description": "A step"},
	},
	{
		name: "pi", program: "node $CLIENTS/@mariozechner/pi-coding-agent/dist/cli.js", flags: "--provider scripted --model scripted -p",
		files: map[string]string{".pi/agent/models.json": `{"providers": {"scripted":
{"baseUrl": "$URL", "api": "anthropic-messages", "apiKey": "made-up", "models": [{"id": "scripted"}]}}}`},
		env:       []string{"PI_OFFLINE=1"},
		shellTool: "bash", commandKey: "command", readTool: "read", pathKey: "path",
	},
}
