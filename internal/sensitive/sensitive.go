// Package sensitive names what holds secrets and what is obeyed outside the
// sandbox. The rules and the sandbox share these lists, so that they agree.
package sensitive

import (
	"path"
	"strings"
)

// HomeSecrets are the files and folders below the home directory that hold
// keys and credentials.
var HomeSecrets = []string{
	// Keys and password stores.
	".ssh", ".gnupg", ".password-store", ".local/share/keyrings", ".local/share/kwalletd", ".pki",
	".config/sops", ".config/age", ".config/op", ".config/Bitwarden CLI", ".vault-token", ".doppler", ".infisical",
	"Library/Keychains",
	// Clouds and hosting.
	".aws", ".azure", ".kube", ".oci", ".config/gcloud", ".boto", ".s3cfg", ".config/rclone", ".config/doctl",
	".config/hcloud", ".config/scw", ".fly/config.yml", ".config/netlify", ".local/share/com.vercel.cli",
	".wrangler/config", ".config/.wrangler/config", ".railway/config.json", ".supabase/access-token",
	".config/configstore/firebase-tools.json", ".config/stripe", ".databrickscfg", ".cloudflared",
	".terraform.d/credentials.tfrc.json", ".terraformrc", ".pulumi/credentials.json",
	".docker/config.json", ".config/containers/auth.json",
	// Code hosts and package registries.
	".netrc", ".authinfo", ".git-credentials", ".config/git/credentials", ".config/gh/hosts.yml", ".config/hub",
	".config/glab-cli", ".npmrc", ".yarnrc.yml", ".pypirc", ".config/pypoetry/auth.toml",
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".local/share/gem/credentials",
	".composer/auth.json", ".config/composer/auth.json", ".m2/settings-security.xml", ".hex/hex.config",
	".cache/huggingface/token", ".kaggle",
	// Databases, and histories in which passwords end up.
	".pgpass", ".my.cnf", ".mylogin.cnf", ".bash_history", ".zsh_history", ".psql_history", ".mysql_history",
	".local/share/fish/fish_history", ".local/share/atuin", ".rediscli_history",
	// Browsers and mail.
	".mozilla", ".thunderbird", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware",
	".config/microsoft-edge", "Library/Cookies", "Library/Application Support/Google/Chrome",
	"Library/Application Support/Firefox", "Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge",
	".config/mozilla", ".config/vivaldi", ".config/opera", ".librewolf", "snap/firefox", "snap/chromium", "snap/thunderbird",
	".var/app/org.mozilla.firefox", ".var/app/org.mozilla.Thunderbird", ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium",
	".var/app/com.brave.Browser", ".var/app/com.microsoft.Edge", ".var/app/com.bitwarden.desktop",
	// Coding agents' logins.
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".gemini/.env",
	".local/share/opencode/auth.json", ".pi/agent/auth.json", ".config/github-copilot",
	".claude.json", ".claude/.claude.json", ".claude.json.backup", ".claude/backups", ".codex/.credentials.json", ".gemini/gemini-credentials.json",
	".gemini/mcp-oauth-tokens.json", ".local/share/opencode/mcp-auth.json", ".copilot/config.json", ".qwen/oauth_creds.json",
	".config/cursor/auth.json",
}

// SystemSecrets are the files and folders outside any home that hold passwords and keys.
var SystemSecrets = []string{
	"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/master.passwd", "/etc/ssl/private",
	"/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key", "/etc/ssh/ssh_host_ed25519_key",
	"/etc/kubernetes/admin.conf", "/etc/rancher/k3s/k3s.yaml", "/run/secrets", "/var/run/secrets",
}

// HomeStartup are the files and folders below the home directory that run, or
// decide what runs, when the user logs in or starts a program.
var HomeStartup = []string{
	".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".bashrc.d", ".profile",
	".zshrc", ".zshenv", ".zprofile", ".zlogin", ".zlogout", ".oh-my-zsh", ".kshrc", ".cshrc", ".tcshrc",
	".config/fish", ".config/nushell", ".inputrc", ".pam_environment", ".config/environment.d",
	".xinitrc", ".xprofile", ".xsession", ".config/autostart", ".config/systemd", "Library/LaunchAgents",
	".gitconfig", ".config/git", ".vimrc", ".config/nvim", ".emacs", ".emacs.d", ".tmux.conf", ".config/direnv",
	".ssh/authorized_keys", ".ssh/config", ".ssh/rc",
	".claude/settings.json", ".claude/hooks", ".claude.json", ".codex/config.toml", ".codex/hooks.json",
	".gemini/settings.json", ".config/opencode", ".pi/agent/settings.json", ".pi/agent/extensions",
	".codex/rules", ".cursor/hooks.json", ".cursor/mcp.json", ".qwen/settings.json", ".copilot/hooks", ".copilot/mcp-config.json",
	".config/goose", ".config/crush", ".config/amp", ".kiro/settings", ".aider.conf.yml", ".local/share/gsh",
}

// WorkspaceProtected are the files and folders below a workspace, apart from
// git's, that a program outside the sandbox later runs or obeys.
var WorkspaceProtected = []string{
	".gsh.toml", ".mcp.json", ".envrc", ".gitmodules",
	".claude", ".codex", ".gemini", ".agents", ".opencode", "opencode.json", "opencode.jsonc", ".pi",
	".cursor", ".crush.json", "crush.json", ".aider.conf.yml", ".qwen", ".kiro", ".clinerules", ".amp", ".openhands", ".roo", ".windsurf",
	".continue", ".github/hooks", ".devcontainer", ".devcontainer.json", ".vscode", ".idea", ".zed",
}

// GitProtected are the names inside a git folder that git runs or obeys.
var GitProtected = []string{"hooks", "config", "config.worktree", "commondir"}

// IsEnvFile reports whether a file's base name marks it as a dotenv file with
// real values, as opposed to a template or source code.
func IsEnvFile(name string) bool {
	if name != ".env" && !strings.HasPrefix(name, ".env.") && name != ".dev.vars" {
		return false
	}
	return !IsTemplate(name)
}

// IsTemplate reports whether a base name marks an example or source code, which has no real values.
func IsTemplate(name string) bool {
	for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' || r == '_' }) {
		switch part {
		case "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema",
			"md", "ts", "js", "mjs":
			return true
		}
	}
	return false
}

// IsKeyFile reports whether a file's base name marks it as a private key or a
// store of credentials, wherever it lies.
func IsKeyFile(name string) bool {
	switch name {
	case "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk", "master.key",
		".netrc", ".pgpass", ".git-credentials", ".pypirc", "credentials.json", "service-account.json",
		"secrets.json", "secrets.yml", "secrets.yaml", "secrets.toml", "key.pem", "privkey.pem":
		return true
	}
	switch path.Ext(name) {
	case ".env", ".p12", ".pfx", ".jks", ".ppk", ".kdbx", ".key":
		return !IsTemplate(name) && !strings.Contains(name, "pub")
	case ".pem":
		return strings.Contains(name, "priv") || strings.Contains(name, "key") && !strings.Contains(name, "pub")
	}
	return false
}

// IsPublic reports whether a file's base name marks it as harmless although it
// lies among secrets.
func IsPublic(name string) bool {
	return strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "known_hosts") || name == "allowed_signers"
}
