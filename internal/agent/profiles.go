package agent

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// The agents that `gsh launch` knows, and `gsh setup` does not.
const (
	Qwen    Name = "qwen"
	Copilot Name = "copilot"
)

// Profile is what a program gets under `gsh launch` that its commands do not.
// Its paths are absolute.
type Profile struct {
	Name Name
	// Folders hold its state and its login, and can be written.
	Folders []string
	// Logins can be read, and lie elsewhere.
	Logins []string
	// Caches can be written without the user's own changing.
	Caches []string
	// Protected are the entries of Folders that it runs or obeys, besides Settings.
	Protected []string
	Settings  []SettingsFile
	// Variables holds patterns for the names of its keys.
	Variables []string
	Hosts     []string
}

// packages tell an agent from a part of its program's path.
var packages = [...]struct {
	name Name
	mark string
}{
	{Claude, "@anthropic-ai/claude-code"}, {Claude, "/claude/versions/"}, {Codex, "@openai/codex"}, {Gemini, "@google/gemini-cli"},
	{Opencode, "opencode-ai"}, {Pi, "/pi-coding-agent"}, {Qwen, "@qwen-code/qwen-code"}, {Copilot, "@github/copilot"},
}

// Recognise returns the agent that a command line starts, or Other. The first
// count words name the program, as in `npx -y PACKAGE`.
func Recognise(argv []string) (name Name, count int) {
	count = 1
	if lists.In(filepath.Base(argv[0]), "node bun deno npx bunx pnpx uvx python python3 ruby sh bash") {
		if at := slices.IndexFunc(argv[1:], func(word string) bool { return !strings.HasPrefix(word, "-") }); at >= 0 {
			count = at + 2
		}
	}
	program := argv[count-1]
	for _, known := range packages {
		_, rest, marked := strings.Cut(program, known.mark)
		// A package's name is also the start of its platforms' packages, and of others'.
		marked = marked && (rest == "" || strings.ContainsAny(rest[:1], "/@0123456789") || strings.HasPrefix(rest, "-linux") || strings.HasPrefix(rest, "-darwin"))
		if marked || filepath.Base(program) == string(known.name) {
			return known.name, count
		}
	}
	return Other, count
}

// ProviderKeys are the variables in which agents of any make look for a model's key.
var ProviderKeys = []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN", "OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "GEMINI_API_KEY",
	"GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY", "GROQ_API_KEY", "MISTRAL_API_KEY", "XAI_API_KEY", "DEEPSEEK_API_KEY",
	"CEREBRAS_API_KEY", "DASHSCOPE_API_KEY", "OPENCODE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK",
}

// ProfileOf returns an agent's profile. That of a program which gsh does not know is empty.
func ProfileOf(name Name, home string, env environ.List) Profile {
	const (
		anthropic = "api.anthropic.com claude.ai claude.com platform.claude.com console.anthropic.com "
		openAI    = "api.openai.com auth.openai.com chatgpt.com "
		google    = "generativelanguage.googleapis.com cloudcode-pa.googleapis.com aiplatform.googleapis.com oauth2.googleapis.com www.googleapis.com "
		others    = "openrouter.ai api.groq.com api.mistral.ai api.x.ai api.deepseek.com api.cerebras.ai *.githubcopilot.com "
	)
	words := strings.Fields
	base := func(variable, fallback string) string {
		return fsys.RealPath(env.PathOr(variable, filepath.Join(home, fallback)))
	}
	in := func(dir, names string) (paths []string) {
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(dir, name))
		}
		return paths
	}
	own, cache, state := fsys.RealPath(Folder(name, home, env)), base("XDG_CACHE_HOME", ".cache"), base("XDG_STATE_HOME", ".local/state")
	p := Profile{Name: name}
	switch name {
	case Claude:
		p.Folders = []string{own, cache + "/claude-cli-nodejs", state + "/claude"}
		p.Logins = in(home, "Library/Keychains")
		p.Protected = in(own, "settings.local.json remote-settings.json .config.json keybindings.json CLAUDE.md hooks commands agents skills rules plugins output-styles workflows local bin chrome scripts")
		p.Settings = []SettingsFile{
			{Path: own + "/settings.json", Preferences: words("$schema model effortLevel theme alwaysThinkingEnabled fastMode language tui editorMode")},
			{Path: claudeRecord(home, env), Obeyed: words("env mcpServers projects.*.mcpServers projects.*.allowedTools projects.*.enabledMcpjsonServers projects.*.enableAllProjectMcpServers")},
		}
		p.Variables = words("ANTHROPIC_* CLAUDE_CODE_* AWS_BEARER_TOKEN_BEDROCK")
		p.Hosts = words(anthropic + "mcp-proxy.anthropic.com")
	case Codex:
		p.Folders = []string{own}
		p.Protected = in(own, "hooks.json managed_config.toml .env AGENTS.md AGENTS.override.md hooks rules prompts agents skills plugins packages bin")
		p.Settings = []SettingsFile{{Path: own + "/config.toml", Preferences: words("model model_reasoning_effort personality service_tier notice tui projects.$ROOT.trust_level")}}
		p.Variables = words("OPENAI_* CODEX_* AZURE_OPENAI_API_KEY")
		p.Hosts = words(openAI)
	case Gemini, Qwen:
		p.Variables, p.Hosts = words("GEMINI_* GOOGLE_API_KEY GOOGLE_GEMINI_* GOOGLE_VERTEX_*"), words(google)
		if name == Qwen {
			own = base("QWEN_HOME", ".qwen")
			p.Variables, p.Hosts = slices.Concat(ProviderKeys, words("OPENAI_* ANTHROPIC_* QWEN_* BAILIAN_*")), words("chat.qwen.ai portal.qwen.ai dashscope.aliyuncs.com dashscope-intl.aliyuncs.com")
		}
		p.Folders = []string{own}
		p.Protected = in(own, "trusted_hooks.json GEMINI.md QWEN.md hooks commands agents skills extensions policies bin tmp/bin")
		p.Settings = []SettingsFile{
			{Path: own + "/settings.json", Preferences: words("$version model.name ui.theme security.auth.selectedType")},
			{Path: own + "/trustedFolders.json", Preferences: words("$ROOT")}, {Path: own + "/.env"},
		}
	case Opencode:
		data := fsys.RealPath(DataHome(home, env)) + "/opencode"
		// It installs its plugins beside its settings, and in its cache.
		p.Folders, p.Logins, p.Caches = []string{data, state + "/opencode"}, []string{own}, []string{own, cache + "/opencode"}
		p.Protected = in(data, "bin")
		p.Settings = []SettingsFile{{Path: own + "/opencode.json"}, {Path: own + "/opencode.jsonc"}, {Path: own + "/config.json"}}
		p.Variables = slices.Concat(ProviderKeys, words("OPENCODE_* ANTHROPIC_BASE_URL OPENAI_BASE_URL"))
		p.Hosts = words(anthropic + openAI + google + others + "opencode.ai *.opencode.ai models.dev")
	case Pi:
		p.Folders = []string{own}
		p.Protected = in(own, "AGENTS.md SYSTEM.md APPEND_SYSTEM.md extensions skills prompts tools hooks bin git npm")
		p.Settings = []SettingsFile{
			{Path: own + "/settings.json", Preferences: words("defaultProvider defaultModel defaultThinkingLevel theme lastChangelogVersion")}, {Path: own + "/models.json"},
		}
		p.Variables, p.Hosts = slices.Concat(ProviderKeys, words("AZURE_OPENAI_*")), words(anthropic+openAI+google+others)
	case Copilot:
		own = base("COPILOT_HOME", ".copilot")
		p.Folders, p.Logins, p.Caches = []string{own}, in(home, "Library/Keychains"), []string{cache + "/copilot"}
		p.Protected = in(own, "lsp-config.json permissions-config.json copilot-instructions.md hooks agents skills extensions installed-plugins pkg")
		p.Settings = []SettingsFile{
			{Path: own + "/settings.json", Preferences: words("model theme")}, {Path: own + "/mcp-config.json"},
			{Path: own + "/config.json", Obeyed: words("hooks statusLine installedPlugins installed_plugins allowedUrls allowed_urls")},
		}
		p.Variables, p.Hosts = words("COPILOT_* GH_TOKEN GITHUB_TOKEN"), words("*.githubcopilot.com api.github.com github.com")
	}
	return p
}

// claudeRecord returns the file in which Claude Code keeps its state and its MCP servers.
func claudeRecord(home string, env environ.List) string {
	return fsys.RealPath(filepath.Join(cmp.Or(fsys.ExpandHome(env.Get("CLAUDE_CONFIG_DIR"), home), home), ".claude.json"))
}
