// Package sensitive names what holds secrets and what is obeyed outside the
// sandbox. The rules and the sandbox share these lists, so that they agree.
package sensitive

import "strings"

// HomeSecrets are the files and folders below the home directory that hold
// keys and credentials.
var HomeSecrets = []string{
	".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker/config.json", ".netrc", ".git-credentials",
	".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".vault-token", ".password-store",
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json",
	".config/gh/hosts.yml", ".config/gcloud", ".config/git/credentials", ".local/share/keyrings",
	".mozilla", ".config/google-chrome", ".config/chromium",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".local/share/opencode/auth.json", ".pi/agent/auth.json",
}

// WorkspaceProtected are the files and folders below a workspace, apart from
// git's, that a program outside the sandbox later runs or obeys.
var WorkspaceProtected = []string{
	".gsh.toml", ".mcp.json", ".envrc", ".gitmodules",
	".claude", ".codex", ".gemini", ".agents", ".opencode", "opencode.json", ".pi", ".vscode", ".idea",
}

// GitProtected are the names inside a git folder that git runs or obeys.
var GitProtected = []string{"hooks", "config", "config.worktree", "commondir"}

// IsEnvFile reports whether a file's base name marks it as a dotenv file with
// real values, as opposed to a template.
func IsEnvFile(name string) bool {
	if name != ".env" && !strings.HasPrefix(name, ".env.") {
		return false
	}
	for part := range strings.SplitSeq(name, ".") {
		switch part {
		case "example", "sample", "template", "dist", "defaults", "schema":
			return false
		}
	}
	return true
}

// IsSecretVariable reports whether an environment variable's name marks its
// value as a token, key or password.
func IsSecretVariable(name string) bool {
	name = strings.ToUpper(name)
	for word := range strings.SplitSeq(name, "_") {
		switch word {
		case "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIALS", "PGPASSWORD":
			return true
		}
	}
	return strings.HasSuffix(name, "_KEY")
}
