package sensitive

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

// HomeNeeded are the files below the home directory that often hold a token,
// and without which shells or git do not work.
var HomeNeeded = []string{
	".profile", ".bash_profile", ".bash_login", ".bashrc", ".bash_aliases", ".zshenv", ".zprofile", ".zshrc", ".zlogin",
	".kshrc", ".cshrc", ".tcshrc", ".config/fish/config.fish", ".gitconfig", ".config/git/config",
}

// HomeSettings are those of HomeSecrets that many people have with no login in them.
var HomeSettings = []string{
	".npmrc", ".yarnrc.yml", ".pypirc", ".docker/config.json", ".config/containers/auth.json", ".my.cnf", ".terraformrc", ".boto",
}

// HomeLogins are the small files among HomeSecrets that a grant opens to a tool, which may then print from them.
var HomeLogins = []string{
	".netrc", ".git-credentials", ".config/git/credentials", ".config/gh/hosts.yml", ".config/glab-cli/config.yml", ".config/hub",
	".npmrc", ".yarnrc.yml", ".pypirc", ".cargo/credentials.toml", ".gem/credentials", ".docker/config.json", ".aws/credentials",
	".kube/config", ".vault-token", ".terraform.d/credentials.tfrc.json", ".fly/config.yml", ".my.cnf", ".cache/huggingface/token",
	".ssh/id_rsa", ".ssh/id_ecdsa", ".ssh/id_ed25519",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env", ".local/share/opencode/auth.json", ".pi/agent/auth.json",
}

// WorkspaceSettings are the files in a project in which people put tokens for their agents and shells.
var WorkspaceSettings = []string{
	".envrc", ".npmrc", ".mcp.json", ".claude/settings.local.json", ".cursor/mcp.json", ".vscode/mcp.json", ".gemini/settings.json", "opencode.json",
}

// HoldsNoSecret reports whether one of HomeSettings is there, and has only settings in it.
func HoldsNoSecret(path string) bool {
	content, err := fsys.Read(path, maxSettings)
	for line := range strings.Lines(string(fsys.NormalizeText(content))) {
		// Here any value counts, however much it looks like a word.
		name, _, assigns := strings.Cut(strings.NewReplacer(":", "=", `"`, "").Replace(line), "=")
		line = strings.TrimSpace(line)
		isUnderstood := assigns || line == "" || strings.ContainsAny(line[:1], "#;[]{}-") || strings.HasSuffix(line, "{")
		if !isUnderstood || HoldsLogin(line) || assigns && namesSecret(strings.Trim(name, " \t#;{")) {
			return false
		}
	}
	return err == nil
}

// IsToolFolder reports whether a folder, named from the home directory with
// slashes, is one in which a tool may keep its settings.
func IsToolFolder(name string) bool {
	if !strings.HasPrefix(name, ".") || slices.Contains(HomeSecrets, name) {
		return false
	}
	for _, shared := range [...]string{".config/", ".local/share/"} {
		if tool, below := strings.CutPrefix(name, shared); below {
			name = tool
		}
	}
	tool, inner, _ := strings.Cut(name, "/")
	switch tool {
	case ".cache", ".git", ".Trash", "Trash", ".gvfs", "gsh":
		return false
	case ".local":
		return inner == "" || inner == "share"
	}
	return slices.Contains([]string{"", "config", "conf", "conf.d", "custom", "auth", "credentials", "keys", "secrets", "tokens", "agent", "User"}, inner)
}

// IsSettingsFile reports whether a file, named as for IsToolFolder, may hold a tool's or a shell's settings.
func IsSettingsFile(name string) bool {
	dir, base := filepath.Split(name)
	switch {
	case slices.Contains(HomeSecrets, name), strings.Contains(base, "history"), strings.HasPrefix(base, ".zcompdump"), IsPublic(base):
		return false
	case dir == "":
		return strings.HasPrefix(base, ".")
	case !IsToolFolder(strings.TrimSuffix(dir, "/")), IsTemplate(base), isVariable(base), base == "package.json", base == "package-lock.json":
		return false
	}
	return slices.Contains([]string{
		"", ".json", ".jsonc", ".yml", ".yaml", ".toml", ".ini", ".conf", ".cfg", ".cnf", ".config", ".Config", ".xml", ".properties", ".env",
		".txt", ".fish", ".zsh", ".local", ".pem", ".key", ".token", ".secret", ".credentials", ".db",
	}, filepath.Ext(base[1:]))
}
