package packs

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sensitive/dotenv"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// ReadyGrant is a ready-made grant. It is off until the user accepts it.
type ReadyGrant struct {
	ID, Reason string
	// Commands are what an accepted offer covers, as in a user's rule. When
	// there are none, it covers the command that prompted it.
	Commands []string
	// Read and Write are relative to the home directory. Hosts and Env are word lists.
	Read, Write []string
	Hosts, Env  string
	// Logins is a word list too. Where the proxy can add them, they take the place of Read and Env.
	Logins string
	// UsualHosts adds the user's registries, the repository's remotes and gh's hosts.
	UsualHosts bool
	// EnvFiles adds the project's hidden .env files.
	EnvFiles  bool
	NoSandbox bool
	// RunsProject is set when the command runs code that the agent can edit.
	RunsProject bool

	Forms []Form
}

// DevelopmentID is shared by the offers that one yes accepts together.
const DevelopmentID = "grant-development"

// PublishID is shared by the offers of a registry's whole login.
const PublishID = "grant-publish"

const publishReason = "commands get the registry's login only for downloading"

const developmentReason = "one yes opens your package registries and this repository's remotes, and lets their tools use your logins"

var installs = []Form{
	{Program: "npm", Words: "install|i|ci|add|update|up|uninstall"}, {Program: "pnpm", Words: "install|i|add|update|up|remove|dlx"},
	{Program: "yarn", Words: "install|add|upgrade|up|remove|dlx"}, {Program: "yarn", When: func(m match) bool { return len(m.rest) == 0 }},
	{Program: "bun", Words: "install|i|add|update|remove"},
	{Program: "pip", Words: "install|download", Unless: "--no-index"}, {Program: "uv", Words: "sync|add|lock"}, {Program: "uv", Words: "pip|tool install|sync"},
	{Program: "poetry", Words: "install|add|update|lock"}, {Program: "pdm", Words: "install|add|update"}, {Program: "pipenv", Words: "install|sync"},
	{Program: "cargo", Words: "add|fetch|update|install"}, {Program: "go", Words: "get"}, {Program: "go", Words: "mod download"},
	{Program: "bundle", Words: "install|update|add"}, {Program: "gem", Words: "install|update"},
	{Program: "composer", Words: "install|update|require"}, {Program: "dotnet", Words: "restore"}, {Program: "mix", Words: "deps.get"},
}

// ReadyGrants lists the ready-made grants.
var ReadyGrants = []ReadyGrant{
	{
		ID: DevelopmentID, Reason: developmentReason, Commands: []string{"gh"}, UsualHosts: true, Logins: "gh git ssh",
		Read:  []string{".config/gh", ".ssh"},
		Env:   "GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN SSH_AUTH_SOCK",
		Forms: []Form{{Program: "gh", Words: "api|auth|pr|issue|repo|run|workflow|release|search|status|gist|label|project|cache|secret|variable|ruleset|org"}},
	},
	{
		ID: DevelopmentID, Reason: developmentReason, UsualHosts: true, Logins: "git ssh",
		Commands: []string{"git push", "git fetch", "git pull", "git clone", "git ls-remote", "git remote update", "git submodule update"},
		Read:     []string{".ssh", ".git-credentials", ".config/git/credentials", ".netrc", ".config/gh"},
		Env:      "GH_TOKEN GITHUB_TOKEN SSH_AUTH_SOCK",
		Forms: []Form{
			{Program: "git", Words: "push|fetch|pull|clone|ls-remote", When: gitUsesNetwork},
			{Program: "git", Words: "remote|submodule update", When: gitUsesNetwork},
		},
	},
	{ID: DevelopmentID, Reason: developmentReason, UsualHosts: true, Logins: "npm pip cargo", Forms: installs},
	{
		ID: PublishID, Reason: publishReason, Logins: "npm-publish", RunsProject: true,
		Forms: []Form{
			{Program: "npm", Words: "publish|unpublish|deprecate", Unless: "--dry-run"}, {Program: "npm", Words: "dist-tag|owner add|rm"},
			{Program: "pnpm", Words: "publish|unpublish", Unless: "--dry-run"}, {Program: "yarn", Words: "publish"}, {Program: "bun", Words: "publish", Unless: "--dry-run"},
			{Program: "lerna", Words: "publish"}, {Program: "changeset", Words: "publish"},
		},
	},
	{
		ID: PublishID, Reason: publishReason, Logins: "cargo-publish", RunsProject: true,
		Forms: []Form{{Program: "cargo", Words: "publish|yank|owner", Unless: "-n --dry-run"}},
	},
	{
		ID: "grant-ssh", Reason: "your ssh keys are hidden. gsh's agent would sign for it, and show it none of them", Logins: "ssh",
		Commands: []string{"ssh", "scp", "sftp", "rsync"},
		Forms: []Form{
			{Program: "ssh", When: logsInOverSSH}, {Program: "scp", When: logsInOverSSH}, {Program: "sftp", When: logsInOverSSH}, {Program: "rsync", When: logsInOverSSH},
		},
	},
	{
		ID: "grant-env-file", Reason: "the server would read blank values in place of the project's .env", EnvFiles: true, RunsProject: true,
		Forms: servers,
	},
	{
		ID: "grant-docker", Reason: "Docker's socket is hidden, since it gives full control of the machine", NoSandbox: true,
		Commands: []string{"docker", "docker-compose"},
		Forms:    []Form{{Program: "docker", Words: "*"}, {Program: "docker-compose", Words: "*"}},
	},
	{
		ID: "grant-kubernetes", Reason: "the cluster and its credentials are out of the sandbox's reach", NoSandbox: true,
		Commands: []string{"kubectl", "helm"},
		Forms: []Form{
			{Program: "kubectl", Words: "*", Unless: "--client", When: func(m match) bool { return !argv.AnyIn(m.Args, "kustomize completion") }},
			{Program: "helm", Words: "install|upgrade|uninstall|delete|list|ls|status|get|history|rollback"},
		},
	},
	{
		ID: "grant-aws", Reason: "AWS and its credentials are out of the sandbox's reach", Commands: []string{"aws"},
		Read: []string{".aws"}, Write: []string{".aws/cli", ".aws/sso"}, Hosts: "*.amazonaws.com *.awsapps.com", Env: awsVariables,
		Forms: []Form{{Program: "aws", Words: "* *", When: realAccount}},
	},
	{
		ID: "grant-gcloud", Reason: "Google Cloud and its credentials are out of the sandbox's reach", Commands: []string{"gcloud", "gsutil", "bq"},
		Read: []string{".config/gcloud", ".boto"}, Write: []string{".config/gcloud"}, Hosts: "*.googleapis.com accounts.google.com",
		Env:   "GOOGLE_APPLICATION_CREDENTIALS",
		Forms: []Form{{Program: "gcloud", Words: "* *"}, {Program: "gsutil", Words: "*"}, {Program: "bq", Words: "*"}},
	},
	{
		ID: "grant-azure", Reason: "Azure and its credentials are out of the sandbox's reach", Commands: []string{"az"},
		Read: []string{".azure"}, Write: []string{".azure"}, Hosts: "*.azure.com *.azure.net *.windows.net login.microsoftonline.com graph.microsoft.com",
		Env:   "AZURE_CLIENT_SECRET",
		Forms: []Form{{Program: "az", Words: "* *"}},
	},
	{
		ID: "grant-infrastructure", Reason: "it needs its providers and your cloud credentials", NoSandbox: true, RunsProject: true,
		Forms: []Form{
			{Program: "terraform", Words: "init|plan|apply|destroy|import|refresh"}, {Program: "pulumi", Words: "preview|up|destroy|refresh"},
			{Program: "cdk", Words: "diff|deploy|destroy"},
		},
	},
	{
		ID: "grant-hosting", Reason: "the service and its login are out of the sandbox's reach", NoSandbox: true,
		Forms: []Form{
			{Program: "fly", Words: "*"}, {Program: "heroku", Words: "*"}, {Program: "doctl", Words: "*"}, {Program: "glab", Words: "*"},
			{Program: "vercel", Words: "deploy|ls|list|logs|env|inspect|whoami"}, {Program: "netlify", Words: "deploy|status|sites:*|env:*"},
			{Program: "wrangler", Words: "deploy|tail|whoami|secret"}, {Program: "firebase", Words: "deploy|projects:*"},
		},
	},
}

const awsVariables = "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN"

// ReadyGrantFor returns the ready-made grant that a command needs, or nil.
func ReadyGrantFor(c *facts.Command) *ReadyGrant {
	for i := range ReadyGrants {
		if anyForm(ReadyGrants[i].Forms, c) && !argv.HasFlag(c.Rest(), "--help --offline") {
			return &ReadyGrants[i]
		}
	}
	return nil
}

// MayNeedReadyGrant reports whether ReadyGrantFor could find a grant that opens more than
// hosts, without asking git or searching the disk.
func MayNeedReadyGrant(c *facts.Command) bool {
	for i := range ReadyGrants {
		ready := &ReadyGrants[i]
		if ready.UsualHosts && len(ready.Commands) == 0 { // an install: the proxy sees what it lacks
			continue
		}
		for j := range ready.Forms {
			if ready.Forms[j].mayMatch(c) {
				return true
			}
		}
	}
	return false
}

func gitUsesNetwork(m match) bool {
	remote := argv.Parse(m.rest, "-b -o -j --branch --depth --origin").Operand(0)
	if isURL(remote) || strings.ContainsAny(remote, "/.") && fsys.Exists(facts.Abs(gitDir(m.Command), remote)) {
		return isURL(remote)
	}
	repo, known := gitRepo(m.Command)
	return known && slices.ContainsFunc(repo.RemoteURLs(), isURL)
}

func isURL(remote string) bool {
	return strings.Contains(remote, ":") && !strings.HasPrefix(remote, "file:") && !strings.HasPrefix(remote, "/") && !isLoopback(hostOf(remote))
}

// StartsOtherProgram reports whether a command's arguments or variables name a
// program for it to run, which would then inherit its grant.
func StartsOtherProgram(c *facts.Command) bool {
	if HasHookVariable(c) {
		return true
	}
	switch c.Program {
	case "git":
		o := argv.Parse(argv.From(gitWords(c), 1), "").Unabbreviated("--upload-pack --receive-pack --exec --config --template")
		return !gitOptions(c).Only("-C -P --no-pager") || o.Has("--upload-pack --receive-pack --exec --config --template") ||
			argv.At(gitWords(c), 0) == "clone" && o.Has("-u -c")
	case "ssh", "scp", "sftp", "rsync":
		return sshStartsOtherProgram(c)
	case "gh":
		return argv.In(argv.At(c.Args, 1), "alias extension ext") || slices.Contains(c.Args, "--")
	}
	return false
}

const serversDotenvs = ".env .env.local .env.development .env.development.local .dev.vars"

// EnvFiles returns the hidden .env files of a command's directory, of the packages below that, and of its workspace.
func EnvFiles(c *facts.Command) []string {
	var found []string
	dirs := slices.Compact([]string{c.Dir, c.Workspace})
	// The frameworks' servers read only their own package's files.
	if argv.In(c.Program, "vite next nuxt astro") {
		dirs = dirs[:1]
	}
	for _, dir := range dirs {
		for name := range strings.SplitSeq(serversDotenvs, " ") {
			if path := filepath.Join(dir, name); dir != "" && fsys.Exists(path) && IsSecret(c, path) && !losesNoValue(path) {
				found = append(found, path)
			}
		}
	}
	if c.StandIns == nil {
		return found
	}
	for _, path := range c.StandIns() {
		if fsys.Within(path, c.Dir) && c.Zone(path) == facts.Workspace && argv.In(filepath.Base(path), serversDotenvs) && !slices.Contains(found, path) && !losesNoValue(path) {
			found = append(found, path)
		}
	}
	return found
}

// losesNoValue reports whether a .env file's stand-in is as good as the file.
func losesNoValue(path string) bool {
	content, err := fsys.Read(path, fsys.SmallFile)
	return err == nil && !slices.ContainsFunc(dotenv.Parse(content), dotenv.Entry.IsSecret)
}

// RemoteHosts returns the other machines that a command names.
func RemoteHosts(c *facts.Command) []string {
	if !argv.In(c.Program, "curl wget git") || c.Program == "git" && !argv.In(argv.At(gitWords(c), 0), "clone fetch pull push ls-remote") {
		return otherHosts(c)
	}
	var hosts []string
	for _, operand := range argv.Parse(c.Rest(), "-d -H -e -F -x --data --data-raw --header --json --referer --proxy").Operands {
		if host := hostOf(operand); argv.Like(operand, "http://* https://* ssh://* git@*") && argv.Known(host) && host != "" && !isLoopback(host) {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func hostOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	if literal, _, bracketed := strings.Cut(address, "]"); bracketed {
		return literal + "]"
	}
	host, _, _ := strings.Cut(address, ":")
	return strings.ToLower(host)
}

// isLoopback also counts the address that a server listens on, which people copy from its output.
func isLoopback(host string) bool { return sensitive.IsLoopback(host) || host == "0.0.0.0" }
