package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var unknownRules = []*Rule{&unknownForce, &unknownDestroy}

var unknownForce = Rule{
	ID: "unknown-force", Depth: onlyTyped, Hosts: onlyLocal, NeedsReach: true,
	Reason:  "--force overrides a program's own safety check, and gsh does not know what this one protects",
	Instead: "run it without --force, and read what it objects to",
	Covers:  "`--force` or `--no-dry-run` on a program that no rule knows, unless it reads, adds or builds.",
	Match:   []string{"./scripts/rollout --force", "acmectl apply --force"},
	NoMatch: []string{"npm install --force", "acmectl plugin install ./x --force", "echo --force"},
}

var unknownDestroy = Rule{
	ID: "unknown-destroy", Depth: notInTools, NeedsReach: true,
	Reason:  "it tells a program to destroy something, and gsh does not know what",
	Instead: "list what would go, and let the user confirm it",
	Covers:  "The verbs of `cloud-delete`, given to any other program, or called as a library's method in a one-liner.",
	Match:   []string{"acmectl clusters delete live", "acmectl DeleteQueue --name jobs", "yes | acmectl reset"},
	NoMatch: []string{"acmectl clusters list --yes", "acmectl jobs describe delete-old", "acmectl stop"},
}

// commonWords are programs whose names are as likely to be another tool's subcommand.
const commonWords = "at service stack node task bundle pod vault console migrate init mount umount pass security port snap shutdown reboot halt " +
	"poweroff kill date kind render atlas copilot cap surge ip passwd su install script watch time env exec command sync flux tilt " +
	"composer spring retry dotenv screen nix deno python ruby php java go swift dart chroot ssh http https"

// Wrapped returns the command that an unknown program seems to run: its operands,
// if they start with a program that the rules know.
func Wrapped(c *facts.Command) []string {
	args := c.Rest()
	if len(args) < 2 || c.Builtin || c.Depth != facts.Typed || !isUnknown(c.Program) {
		return nil
	}
	if at := slices.Index(args, "--"); at >= 0 && isWrappable(args[at+1:], true) {
		return args[at+1:]
	}
	for i, arg := range args {
		switch {
		case argv.IsFlag(arg) || argv.IsAssignment(arg):
		case isWrappable(args[i:], false):
			return args[i:]
		case !argv.MayBeValue(args, i) && !argv.In(arg, "run exec proxy"):
			return nil
		}
	}
	return nil
}

// isWrappable reports whether words are a command of a known program. After
// "--" any such name counts; elsewhere only one that is no ordinary word.
func isWrappable(words []string, afterDashes bool) bool {
	if len(words) < 2 || strings.Contains(words[0], ":") {
		return false
	}
	switch program := argv.Program(words[0]); {
	case afterDashes:
		return !isUnknown(program)
	case program == "rm", program == "sh", program == "bash":
		return argv.IsFlag(words[1])
	default:
		return argv.In(program, "cat head tail grep rg sed find npx bunx uvx scp wget timeout xargs") || Names(program) && !argv.In(program, commonWords)
	}
}
