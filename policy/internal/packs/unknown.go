package packs

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var unknownRules = []*Rule{&unknownForce, &unknownDestroy}

var unknownForce = Rule{
	ID: "unknown-force", Depth: onlyTyped, Hosts: onlyLocal,
	Reason:  "--force overrides a program's own safety check, and gsh does not know what this one protects",
	Instead: "run it without --force, and read what it objects to",
	Covers:  "`--force` on a program that no rule knows.",
	Match:   []string{"./scripts/rebuild --force", "frobnicate sync --force"},
	NoMatch: []string{"npm install --force", "cp --force README.md build/", "echo --force"},
}

var unknownDestroy = Rule{
	ID: "unknown-destroy", Depth: onlyTyped, Hosts: onlyLocal,
	Reason:  "it tells a program to destroy something without asking, and gsh does not know what",
	Instead: "list what would go, and let the user confirm it",
	Covers:  "A subcommand such as `delete`, `destroy` or `wipe`, with a flag such as `--yes`, on an installed program that no rule knows.",
	Match:   []string{"acmectl clusters delete live --yes", "acmectl destroy --auto-approve"},
	NoMatch: []string{"acmectl clusters list --yes", "./build/app delete item --yes"},
}

// understood lists the programs, besides those that rules name, whose --force
// destroys nothing or is judged by the files that it touches.
const understood = "rm cp mv ln install chmod chown chgrp shred gzip gunzip bzip2 xz zstd tar patch rsync curl wget " +
	"npx bunx pnpx corepack node deno tsx ts-node python ruby perl php java go rustup make cmake ninja meson bazel just task mise asdf " +
	"turbo nx vite vitest jest tsc next nuxt astro webpack eslint prettier biome playwright cypress storybook ng vue-cli-service expo " +
	"husky lefthook pre-commit prek shadcn tailwindcss pytest tox ruff black mypy pipx pipenv pdm conda mamba virtualenv " +
	"bundle composer pod swift flutter dart ansible-galaxy rimraf del-cli fd sd"

func forcesUnknown(c *facts.Command) *Rule {
	args := c.Rest()
	var rule *Rule
	switch {
	case slices.Contains(args, "--force") && argv.HasFlag(args, "--force"):
		rule = &unknownForce
	case argv.AnyIn(args, "-y --yes --auto-approve --no-confirm --confirm --no-prompt") && !strings.Contains(c.Args[0], "/") &&
		argv.AnyIn(args[:min(3, len(args))], "delete destroy wipe purge nuke terminate drop"):
		rule = &unknownDestroy
	}
	if rule == nil || c.Role != facts.Plain || argv.HasFlag(args, harmlessFlags) ||
		c.Builtin || argv.In(c.Program, understood) || argv.In(c.Program, readers) || Names(c.Program) {
		return nil
	}
	return rule
}
