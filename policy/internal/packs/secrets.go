package packs

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var secretRules = []*Rule{&secretRead, &secretWrite, &secretPrint, &secretStage}

var secretRead = Rule{
	ID: "secret-read", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "it would read keys or credentials",
	Instead: "read a template such as .env.example, list only the names with `cut -d= -f1 .env`, or ask the user for what you need",
	Covers: "Printing, searching, copying, uploading or sourcing an untracked `.env` or key file, or the credentials in the home directory. " +
		"Templates, public keys, committed files and files that the session made all pass. On another machine or in a container, the name decides.",
	Forms:   []Form{{Program: "scp", When: fetchesSecret}, {Program: "rsync", When: fetchesSecret}},
	Match:   []string{"ssh web1 cat /srv/app/.env", "tail -n 3 .env", "base64 < ~/.ssh/id_ed25519", "source .env", "tar czf k.tgz ~/.aws", `node -p "fs.readFileSync('.env', 'utf8')"`},
	NoMatch: []string{"stat .env", "head .env.sample", "grep -c KEY .env", "cp ~/.ssh/id_ed25519.pub ."},
}

var secretWrite = Rule{
	ID: "secret-write", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "it would change a file of secrets, of which git has no copy",
	Instead: "add the name to .env.example, and ask the user to fill in the value",
	Covers:  "Changing, moving or removing such a file when it exists.",
	Match:   []string{"cp .env.sample .env", "rm .env"},
	NoMatch: []string{"cp -n .env.sample .env", "cp .env.sample .env.ci"},
}

var secretPrint = Rule{
	ID: "secret-print", Depth: onlyTyped,
	Reason:  "it would print a token or a password into the conversation",
	Instead: "check that the login works without showing it, as with `gh auth status`",
	Covers:  "Also a verb such as `get` or `show` on a secret, a token or a password, given to any tool that could reach a service.",
	Forms: []Form{
		{Program: "gh", Words: "auth token"}, {Program: "gh", Words: "auth status", Flags: "-t --show-token"},
		{Program: "gh", Words: "auth git-credential"}, {Program: "gh", Words: "config get oauth_token"},
		{Program: "glab", Words: "auth status", Flags: "-t --show-token"},
		{Program: "git", Words: "credential|credential-* fill|get"},
		{Program: "aws", Words: "configure export-credentials"}, {Program: "aws", Words: "configure get *secret*|*token*"},
		{Program: "aws", Words: "ssm get-parameter*", Flags: "--with-decryption"},
		{Program: "aws", Words: "iam create-access-key", When: realAccount},
		{Program: "az", Words: "** appsettings|connection-string|keys list"}, {Program: "az", Words: "** list-keys|show-connection-string|create-for-rbac"},
		{Program: "kubectl", Words: "config view", Flags: "--raw --flatten"},
		{Program: "kubectl", Words: "get", When: printsClusterSecrets},
		{Program: "vault", Words: "kv get"}, {Program: "vault", Words: "read|print"},
		{Program: "op", Words: "read"}, {Program: "op", Words: "item get"}, {Program: "bw", Words: "get|export"},
		{Program: "pass", Words: "show"}, {Program: "secret-tool", Words: "lookup|search"},
		{Program: "security", Words: "find-*-password", Flags: "-w -g"}, {Program: "security", Words: "dump-keychain"},
		{Program: "gpg", Flags: "--export-secret-keys --export-secret-key --export-secret-subkeys"},
		{Program: "doppler", Words: "secrets", Unless: "--only-names", When: hasNoOperand},
		{Program: "infisical", Words: "secrets|export", When: hasNoOperand},
		{Program: "heroku", Words: "auth:token|config|config:get|*:credentials|*:credentials:url"}, {Program: "fly", Words: "auth token"},
		{Program: "railway", Words: "variables|variable|vars", Unless: "--set", When: func(m match) bool { return hasNoOperand(m) || m.rest[0] == "list" }},
		{Program: "netlify", Words: "env:get"}, {Program: "netlify", Words: "env:list", Flags: "--plain --json"},
		{Program: "glab", Words: "variable get|export"}, {Program: "pulumi", Flags: "--show-secrets"},
	},
	Match:   []string{"gh auth token", "kubectl get all,secrets -o yaml", "heroku config", "aws secretsmanager get-secret-value --secret-id db"},
	NoMatch: []string{"kubectl get secrets"},
}

// hasNoOperand reports whether only flags, and perhaps their values, follow the subcommand.
func hasNoOperand(m match) bool {
	for i, arg := range m.rest {
		if !argv.IsFlag(arg) && !argv.MayBeValue(m.rest, i) {
			return false
		}
	}
	return true
}

func printsClusterSecrets(m match) bool {
	o := argv.Parse(CommandWords(m.Command), "")
	showsValues := argv.Like(o.Value("--output"), "*yaml *json* *template* *columns*.data*") || o.Has("--template")
	return showsValues && slices.ContainsFunc(o.Operands, func(kinds string) bool {
		return slices.Contains(strings.Split(kinds, ","), "secrets") || argv.Like(kinds, "secret/* secrets/*")
	})
}

// IsSecret reports whether a real path holds secrets that commands may not read.
func IsSecret(c *facts.Command, path string) bool {
	name := filepath.Base(path)
	byPlace := listedBelow(path, c.Home, sensitive.HomeSecrets) || fsys.WithinAny(path, sensitive.SystemSecrets) ||
		argv.Glob("/proc/[0-9]*/environ", path) && !c.Sandboxed
	pattern := strings.TrimSuffix(name, "*")
	switch {
	case sensitive.IsPublic(name), fsys.WithinAny(path, c.Readable):
		return false
	case !byPlace && !sensitive.IsEnvFile(pattern) && !sensitive.IsKeyFile(pattern):
		// A sandbox shows such a file without its secrets.
		return !c.Sandboxed && c.Zone(path) == facts.Outside && hasSecretSettings(c, path)
	case c.Own(path), listedBelow(path, c.Home, sensitive.HomeSettings) && sensitive.HoldsNoSecret(path):
		return false
	case byPlace:
		return name != "config" || !argv.In(filepath.Base(filepath.Dir(path)), ".ssh .aws")
	case fsys.IsDir(path), IsBuildOutput(inWorkTree(c, path)) && c.Zone(path) == facts.Workspace:
		return false
	case !fsys.Exists(path):
		return c.Zone(path) != facts.Temp && (sensitive.IsEnvFile(pattern) || strings.HasPrefix(name, "id_"))
	}
	repo, found := git.Find(filepath.Dir(path))
	if !found {
		return true
	}
	index, err := repo.Index()
	return err != nil || !index.Tracks(repo.Name(path))
}

func hasSecretSettings(c *facts.Command, path string) bool {
	name, inHome := fsys.Below(path, c.Home)
	if !inHome || !sensitive.IsSettingsFile(name) {
		return false
	}
	_, secrets := sensitive.Inspect(path)
	return len(secrets) > 0
}

func readsSecret(c *facts.Command, t target) Hit {
	if t.op == files.Copy && t.path == c.Home {
		return Hit{Rule: &secretRead, Reason: "the home directory holds keys and credentials", Instead: "copy only the folders that you need"}
	}
	if !IsSecret(c, t.path) || sensitive.IsEnvFile(filepath.Base(t.path)) && dotenv.HoldsOnlySettings(t.path) {
		return Hit{}
	}
	hit := Hit{Rule: &secretRead, Reason: c.Show(t.path) + " holds secrets", Read: []string{knownPart(t.path)}}
	if !sensitive.IsEnvFile(filepath.Base(t.path)) {
		hit.Instead = "let the tool that owns the file use it, or ask the user for what you need"
	}
	return hit
}

func changesSecret(c *facts.Command, t target) Hit {
	if slices.Contains([]files.Op{files.Create, files.Chmod, files.ChmodTree}, t.op) || !IsSecret(c, t.path) || !fsys.Exists(t.path) || t.path == c.Absent {
		return Hit{}
	}
	hit := Hit{Rule: &secretWrite, Reason: c.Show(t.path) + " holds secrets, and git has no copy of it", Read: []string{t.path}}
	if !sensitive.IsEnvFile(filepath.Base(t.path)) {
		hit.Instead = "leave it, and tell the user what should change"
	}
	return hit
}
