package packs

import (
	"strconv"
	"strings"
	"time"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// The deadlines of slow kinds of work.
const (
	BuildTime  = 10 * time.Minute
	ServerTime = time.Hour
)

// builders are programs that build, test, lint or transfer, whatever their arguments.
const builders = "make cmake ninja meson ctest bazel bazelisk buck2 just task mage mise gradle mvn ant sbt lein xcodebuild swift msbuild dotnet " +
	"go golangci-lint staticcheck goreleaser cargo rustc rustup gcc g++ cc c++ clang clang++ zig cabal stack ghc dune mix rebar3 flutter dart " +
	"npm npx pnpm pnpx yarn bun bunx deno turbo nx lerna tsc vite webpack rollup next nuxt astro ng jest vitest mocha playwright cypress eslint " +
	"pytest unittest tox nox mypy pyright pylint pip pipx uv uvx poetry pdm hatch pipenv conda mamba micromamba sphinx-build pre-commit " +
	"bundle gem rails rspec rubocop composer phpunit phpstan pod nix nix-build configure bats " +
	"docker docker-compose terraform pulumi cdk helm ansible-playbook packer apt apt-get dnf yum apk brew rsync scp ffmpeg"

var slowForms = []Form{
	{Program: "git", Words: "clone|fetch|pull|push|commit|rebase|merge|submodule|gc|bisect|lfs"},
	{Program: "gh", Words: "run watch"}, {Program: "gh", Words: "pr checks", Flags: "--watch"}, {Program: "gh", Words: "repo clone"},
	{Program: "kubectl", Words: "wait|rollout"}, {Program: "node", Flags: "--test"}, {Program: "python", Words: "*manage.py|setup.py"},
	{Program: "curl", Flags: "-o -O --output --remote-name"}, {Program: "wget"},
}

const serving = "dev|dev:*|start|start:*|serve|preview|watch"

// servers run until they are stopped, and usually read .env.
var servers = []Form{
	{Program: "npm", Words: "start"}, {Program: "npm", Words: "run " + serving},
	{Program: "pnpm", Words: serving}, {Program: "pnpm", Words: "run " + serving},
	{Program: "yarn", Words: serving}, {Program: "yarn", Words: "run " + serving},
	{Program: "bun", Words: serving}, {Program: "bun", Words: "run " + serving}, {Program: "deno", Words: "task " + serving},
	{Program: "vite", When: func(m match) bool { return !argv.AnyIn(m.rest, "build optimize --version") }},
	{Program: "next", Words: serving}, {Program: "nuxt", Words: serving}, {Program: "astro", Words: serving}, {Program: "ng", Words: serving},
	{Program: "wrangler", Words: "** dev"}, {Program: "nodemon"}, {Program: "node", Flags: "--watch --env-file"},
	{Program: "uvicorn"}, {Program: "gunicorn"}, {Program: "flask", Words: "run"}, {Program: "fastapi", Words: "dev|run"},
	{Program: "streamlit", Words: "run"}, {Program: "python", Words: "*manage.py runserver"}, {Program: "django-admin", Words: "runserver"},
	{Program: "rails", Words: "server|s"}, {Program: "puma"}, {Program: "foreman", Words: "start"},
	{Program: "php", Words: "*artisan serve"}, {Program: "mix", Words: "phx.server"}, {Program: "air"},
	{Program: "dotenv"}, {Program: "dotenvx", Words: "run"},
}

var staticServers = []Form{
	{Program: "http.server"}, {Program: "http-server"}, {Program: "php", Flags: "-S"}, {Program: "jupyter", Words: "lab|notebook"},
	{Program: "hugo", Words: "server|serve"}, {Program: "mkdocs", Words: "serve"}, {Program: "jekyll", Words: "serve"},
	{Program: "docker", Words: "compose up", Unless: "-d --detach"}, {Program: "kubectl", Words: "port-forward"},
}

// Deadline returns the time that a command needs, or 0 for the usual.
func Deadline(c *facts.Command) time.Duration {
	switch {
	case c.Builtin:
		return 0
	case c.Program == "timeout":
		return ownTimeout(c)
	case anyForm(servers, c), anyForm(staticServers, c):
		return ServerTime
	case argv.In(c.Program, builders), anyForm(slowForms, c):
		return BuildTime
	}
	return 0
}

// ownTimeout leaves timeout(1) a moment to act first and report.
func ownTimeout(c *facts.Command) time.Duration {
	o := argv.ParseLeading(c.Rest(), "-s -k --signal --kill-after")
	limit := coreutilsDuration(o.Operand(0))
	if limit == 0 {
		return 0
	}
	return limit + coreutilsDuration(o.Value("-k --kill-after")) + 2*time.Second
}

func coreutilsDuration(text string) time.Duration {
	number, unit := strings.TrimRight(text, "smhd"), time.Second
	switch text[len(number):] {
	case "m":
		unit = time.Minute
	case "h":
		unit = time.Hour
	case "d":
		unit = 24 * time.Hour
	}
	amount, err := strconv.ParseFloat(number, 64)
	if err != nil || !(amount > 0) {
		return 0
	}
	return time.Duration(min(amount*float64(unit), float64(365*24*time.Hour)))
}
