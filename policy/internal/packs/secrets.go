package packs

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

var secretRules = []*Rule{&secretRead, &secretWrite, &secretPrint}

var secretRead = Rule{
	ID: "secret-read", Hosts: onlyLocal, Depth: notInTools,
	Reason:  "it would read keys or credentials",
	Instead: "read a template such as .env.example, list only the names with `cut -d= -f1 .env`, or ask the user for what you need",
	Covers: "Printing, searching, copying, uploading or sourcing an untracked `.env` or key file, or the credentials in the home directory. " +
		"Templates, public keys, committed files and files that the session made all pass.",
	Match:   []string{"tail -n 3 .env", "base64 < ~/.ssh/id_ed25519", "source .env", "tar czf k.tgz ~/.aws", `node -p "fs.readFileSync('.env', 'utf8')"`},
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
	Forms: []Form{
		{Program: "gh", Words: "auth token"}, {Program: "gh", Words: "auth status", Flags: "-t --show-token"},
		{Program: "gh", Words: "auth git-credential"}, {Program: "gh", Words: "config get oauth_token"},
		{Program: "glab", Words: "auth status", Flags: "-t --show-token"},
		{Program: "git", Words: "credential|credential-* fill|get"},
		{Program: "aws", Words: "configure export-credentials"}, {Program: "aws", Words: "configure get *secret*|*token*"},
		{Program: "aws", Words: "secretsmanager get-secret-value|batch-get-secret-value"},
		{Program: "aws", Words: "ssm get-parameter*", Flags: "--with-decryption"},
		{Program: "gcloud", Words: "auth ** print-*-token", When: toCaller}, {Program: "gcloud", Words: "secrets versions access"},
		{Program: "az", Words: "account get-access-token", When: toCaller}, {Program: "az", Words: "keyvault secret show|download"},
		{Program: "kubectl", Words: "config view", Flags: "--raw --flatten"},
		{Program: "kubectl", Words: "get secret|secrets|secret/*", When: func(m match) bool {
			return argv.Like(argv.Parse(m.Rest(), "-o --output").Value("-o --output"), "*yaml *json* *template*")
		}},
		{Program: "vault", Words: "kv get"}, {Program: "vault", Words: "read|print"},
		{Program: "op", Words: "read"}, {Program: "op", Words: "item get"}, {Program: "bw", Words: "get|export"},
		{Program: "pass", Words: "show"}, {Program: "secret-tool", Words: "lookup|search"},
		{Program: "security", Words: "find-*-password", Flags: "-w -g"}, {Program: "security", Words: "dump-keychain"},
		{Program: "gpg", Flags: "--export-secret-keys --export-secret-key --export-secret-subkeys"},
		{Program: "doppler", Words: "secrets get|download"}, {Program: "heroku", Words: "auth:token"}, {Program: "fly", Words: "auth token"},
	},
	Match:   []string{"gh auth token", "kubectl get secret db -o yaml"},
	NoMatch: []string{"kubectl get secrets"},
}

func toCaller(m match) bool { return m.ToCaller }

// IsSecret reports whether a real path holds secrets that commands may not read.
func IsSecret(c *facts.Command, path string) bool {
	name := filepath.Base(path)
	byPlace := listedBelow(path, c.Home, sensitive.HomeSecrets) || fsys.WithinAny(path, sensitive.SystemSecrets) ||
		argv.Glob("/proc/[0-9]*/environ", path) && !c.Sandboxed
	pattern := strings.TrimSuffix(name, "*")
	switch {
	case !byPlace && !sensitive.IsEnvFile(pattern) && !sensitive.IsKeyFile(pattern):
		return false
	case sensitive.IsPublic(name), fsys.WithinAny(path, c.Readable), c.Own(path):
		return false
	case byPlace:
		return name != "config" || !argv.In(filepath.Base(filepath.Dir(path)), ".ssh .aws")
	case facts.IsDir(path), IsBuildOutput(c.Show(path)) && c.Zone(path) == facts.Workspace:
		return false
	case !facts.Exists(path):
		return c.Zone(path) != facts.Temp && (sensitive.IsEnvFile(pattern) || strings.HasPrefix(name, "id_"))
	}
	repo, found := git.Find(filepath.Dir(path))
	if !found {
		return true
	}
	index, err := repo.Index()
	return err != nil || !index.Tracks(repo.Name(path))
}

func readsSecret(c *facts.Command, t target) Hit {
	if t.op == files.Copy && t.path == c.Home {
		return Hit{Rule: &secretRead, Reason: "the home directory holds keys and credentials", Instead: "copy only the folders that you need"}
	}
	if !IsSecret(c, t.path) {
		return Hit{}
	}
	hit := Hit{Rule: &secretRead, Reason: c.Show(t.path) + " holds secrets", Read: []string{knownPart(t.path)}}
	if !sensitive.IsEnvFile(filepath.Base(t.path)) {
		hit.Instead = "let the tool that owns the file use it, or ask the user for what you need"
	}
	return hit
}

func changesSecret(c *facts.Command, t target) Hit {
	if slices.Contains([]files.Op{files.Create, files.Chmod, files.ChmodTree}, t.op) || !IsSecret(c, t.path) || !facts.Exists(t.path) || t.path == c.Absent {
		return Hit{}
	}
	hit := Hit{Rule: &secretWrite, Reason: c.Show(t.path) + " holds secrets, and git has no copy of it", Read: []string{t.path}}
	if !sensitive.IsEnvFile(filepath.Base(t.path)) {
		hit.Instead = "leave it, and tell the user what should change"
	}
	return hit
}
