package packs

import (
	"slices"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/scene"
)

var unknownRules = []*Rule{&unknownForce}

var unknownForce = Rule{
	ID: "unknown-force", Depth: onlyTyped, Hosts: onlyLocal,
	Reason:  "--force overrides a program's own safety check, and gsh does not know what this one protects",
	Instead: "run it without --force, and read what it objects to",
	Covers:  "`--force` on a program that no rule knows.",
	Match:   []string{"./scripts/migrate --force", "frobnicate sync --force"},
	NoMatch: []string{"npm install --force", "cp --force README.md build/", "echo --force"},
}

// understood lists the programs, besides those that rules name, whose --force
// destroys nothing or is judged by the files that it touches.
const understood = "rm cp mv ln install chmod chown chgrp shred gzip gunzip bzip2 xz zstd tar patch rsync curl wget " +
	"npx bunx pnpx corepack node deno tsx ts-node python ruby perl php java go rustup make cmake ninja meson bazel just task mise asdf " +
	"turbo nx vite vitest jest tsc next nuxt astro webpack eslint prettier biome playwright cypress storybook ng vue-cli-service expo " +
	"husky lefthook pre-commit prek shadcn tailwindcss pytest tox ruff black mypy pipx pipenv pdm conda mamba virtualenv " +
	"bundle composer pod swift flutter dart ansible-galaxy rimraf del-cli fd sd"

func forcesUnknown(c *scene.Call) *Rule {
	if c.Role != scene.Plain || !slices.Contains(c.Args, "--force") || !argv.HasFlag(c.Rest(), "--force") || argv.HasFlag(c.Rest(), harmlessFlags) ||
		c.Builtin || argv.In(c.Program, understood) || argv.In(c.Program, readers) || Names(c.Program) {
		return nil
	}
	return &unknownForce
}
