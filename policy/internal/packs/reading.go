package packs

import (
	"cmp"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

// readers change nothing, apart from the files that files.Accesses finds in their arguments.
const readers = "cat tac nl head tail less more bat grep rg ag ack ls dir tree eza exa lsd stat file wc du df pwd realpath readlink " +
	"basename dirname sort uniq cut tr paste join comm diff diff3 cmp colordiff column fold fmt expand unexpand rev seq yes tee " +
	"jq yq sed awk find fd xxd od hexdump strings base64 base32 md5sum sha1sum sha256sum sha512sum shasum cksum b2sum zcat zipinfo " +
	"echo printf true false test [ expr bc sleep date cal uname arch hostname whoami id groups who w uptime nproc free lscpu lsblk " +
	"env printenv locale getconf getent tty which whereis man apropos ps pgrep pidof pstree lsof ss netstat " +
	"nm objdump readelf cloc tokei scc shellcheck"

// readingForms are the reading subcommands of programs that can also write.
var readingForms = []Form{
	{Program: "git", Words: "status|log|show|diff|blame|annotate|grep|shortlog|describe|whatchanged|ls-files|ls-tree|cat-file|" +
		"rev-parse|rev-list|name-rev|merge-base|show-ref|show-branch|for-each-ref|diff-tree|diff-index|diff-files|range-diff|" +
		"cherry|check-ignore|check-attr|count-objects|version|help", When: gitOnlyReads},
	{Program: "git", Words: "branch|tag", Unless: "-d -D -m -M -c -C -f -u --delete --move --copy --force --set-upstream-to --unset-upstream --edit-description",
		When: func(m match) bool {
			o := argv.Parse(m.rest, "--contains --merged --no-merged --points-at --sort --format")
			return gitOnlyReads(m) && (len(o.Operands) == 0 || o.Has("-l --list"))
		}},
	{Program: "git", Words: "remote|reflog", When: func(m match) bool {
		return gitOnlyReads(m) && (len(argv.Parse(m.rest, "-n").Operands) == 0 || argv.In(argv.At(m.rest, 0), "show get-url"))
	}},
	{Program: "git", Words: "stash|worktree|submodule|notes list|show|status", When: gitOnlyReads},
	{Program: "git", Words: "config", When: func(m match) bool { return gitOnlyReads(m) && !changesGitConfig(readGitConfig(m.rest)) }},
	{Program: "gh", Words: "* view|list|status|diff|checks", Unless: "-w --web"}, {Program: "gh", Words: "search|status"},
	{Program: "gh", Words: "api", When: onlyFetches},
	{Program: "docker", Words: "ps|images|logs|inspect|version|info|top|history"},
	{Program: "docker", Words: "compose|container|image|volume|network ps|ls|logs|inspect|config"},
	{Program: "kubectl", Words: "get|describe|logs|top|explain|version|api-resources|cluster-info"},
	{Program: "helm", Words: "list|ls|status|get|show|history|version"},
	{Program: "aws", Words: "* describe-*|list-*|ls|get-caller-identity"},
	{Program: "terraform", Words: "show|validate|version"},
	{Program: "npm", Words: packageQueries}, {Program: "pnpm", Words: packageQueries}, {Program: "yarn", Words: "list|info|why"},
	{Program: "pip", Words: "list|show|freeze|check"},
	{Program: "go", Words: "version|doc|list|env", When: func(m match) bool { return !argv.Parse(m.rest, "-toolexec").Has("-w -u -toolexec") }},
	{Program: "cargo", Words: "tree|metadata|version"},
	{Program: "gofmt", Unless: "-w"}, {Program: "unzip", Flags: "-l -p -t"}, {Program: "crontab", Flags: "-l"},
	{Program: "tar", Flags: "-t --list", Unless: "-I --use-compress-program --checkpoint-action --to-command"},
	{Program: "systemctl", Words: "status|show|is-*|list-*"},
	{Program: "gsh", Words: "check|log|ps|sandbox"}, {Program: "gsh", Words: "policy show|test"},
}

const packageQueries = "ls|list|view|info|why|explain|outdated|root|prefix"

func gitOnlyReads(m match) bool {
	return gitOptions(m.Command).Only("-C -P --no-pager --no-optional-locks --git-dir --work-tree") &&
		!argv.Parse(m.rest, "").Unabbreviated("--output --open-files-in-pager").Has("-O --output --open-files-in-pager")
}

// Reads reports whether a command changes nothing by itself. The commands inside
// it, and its redirections, are judged apart.
func Reads(c *facts.Command, accesses []files.Access) bool {
	args := c.Rest()
	switch {
	case slices.ContainsFunc(accesses, func(a files.Access) bool { return a.Op.Writes() && !IsHarmlessDevice(a.Path) && !c.IsAgentNote(a.Path) }):
		return false
	case c.Role == facts.Transparent || c.Role == facts.Carrier:
		return c.Program != "time" || !argv.HasFlag(args, "-o --output")
	case c.Role != facts.Plain:
		return false
	case c.Builtin:
		return c.Program != "kill" || argv.HasFlag(args, "-0 -l")
	case len(args) == 1 && argv.In(args[0], "--version --help") && !strings.Contains(c.Args[0], "/"):
		return true
	case c.Program == "mkdir" && len(accesses) > 0: // only an agent's own folder gets this far
		return true
	case argv.In(c.Program, readers):
		return !writesAnyway(c)
	}
	return anyForm(readingForms, c)
}

// HasHookVariable reports whether the line has set a variable that makes a
// program load or run other code.
func HasHookVariable(c *facts.Command) bool {
	for _, name := range sensitive.CodeVariables(c.Program) {
		if value := c.Getenv(name); argv.Known(value) && !argv.In(value, "cat less true") && value != "" && !c.IsInherited(name, value) {
			return true
		}
	}
	return false
}

// writesAnyway finds the flags and scripts with which a reader writes or runs something.
func writesAnyway(c *facts.Command) bool {
	args := c.Rest()
	switch c.Program {
	case "sed":
		o := argv.Parse(args, "-e -f --expression --file")
		script := cmp.Or(strings.Join(o.Values("-e --expression"), "\n"), o.Operand(0))
		return o.Has("-f --file") || sedActs(script)
	case "awk":
		o := argv.Parse(args, "-F -v -f")
		script := strings.ReplaceAll(o.Operand(0), "||", "")
		_, printed, _ := strings.Cut(script, "print")
		return o.Has("-f -i -l --file --include --load") || strings.Contains(script, "system") || strings.Contains(script, "getline") ||
			strings.Contains(printed, ">") || strings.Contains(printed, "|")
	case "rg":
		return argv.Parse(args, "").Has("--pre --hostname-bin")
	case "grep":
		return argv.Parse(args, "").Has("--filter --pager --view --save-config")
	case "sort":
		return argv.Parse(args, "").Has("--compress-program")
	case "tree":
		return argv.HasFlag(args, "-o")
	case "xxd":
		return len(argv.Parse(args, "-l -s -c -g").Operands) > 1
	case "date":
		return argv.Parse(args, "-d -f -r -I").Has("-s --set")
	case "man", "bat", "less":
		return argv.Parse(args, "").Has("-P -o -O --pager")
	case "hostname":
		return len(argv.Parse(args, "").Operands) > 0
	}
	return false
}

// sedActs reports whether a sed script may hold a w or e command or flag.
func sedActs(script string) bool {
	for i := 0; i < len(script); i++ {
		switch letter := script[i]; {
		case letter == '/':
			i = pastDelimiter(script, i+1, '/')
		case (letter == 's' || letter == 'y') && i+1 < len(script):
			delimiter := script[i+1]
			i = pastDelimiter(script, pastDelimiter(script, i+2, delimiter)+1, delimiter)
		case letter == 'w' || letter == 'W' || letter == 'e':
			return true
		}
	}
	return false
}

// pastDelimiter returns the position of the next unescaped delimiter.
func pastDelimiter(text string, at int, delimiter byte) int {
	for ; at < len(text) && text[at] != delimiter; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return at
}

// Modifies reports whether a command that does not only read is known to change something.
func Modifies(c *facts.Command) bool {
	return argv.In(c.Program, "git gh glab docker docker-compose kubectl helm terraform aws gcloud az kill pkill killall") ||
		anyForm(installs, c)
}
