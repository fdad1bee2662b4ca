package packs

import (
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// selfContained are programs whose descendants work for them: test runners,
// compilers' drivers, hook managers and installers.
const selfContained = "pytest py.test unittest tox nox jest vitest mocha ava tap karma playwright cypress rspec phpunit pest bats ctest prove " +
	"shellspec lint-staged pre-commit prek lefthook husky pip pipx conda mamba micromamba gem brew pod rustup nvm pyenv rbenv asdf " +
	"cmake meson configure config.status libtool autoreconf bazel bazelisk buck2 nix nix-build vcpkg conan git-filter-repo git-lfs"

var toolForms = []Form{
	{Program: "go", Words: "test|build|get|install|mod|vet|list"}, {Program: "cargo", Words: "test|nextest|build|check|clippy|fetch|install|update|bench"},
	{Program: "npm", Words: "test|t"}, {Program: "npm", Words: "run test*"}, {Program: "pnpm", Words: "test*"}, {Program: "yarn", Words: "test*"},
	{Program: "bun", Words: "test"}, {Program: "deno", Words: "test"}, {Program: "node", Flags: "--test"}, {Program: "dotnet", Words: "test|build"},
	{Program: "mvn", Words: "** test|verify"}, {Program: "gradle", Words: "** test|check"}, {Program: "mix", Words: "test"},
	{Program: "rails", Words: "test|spec"}, {Program: "swift", Words: "test|build|package"},
}

// DepthUnder says who chose to run a program, from its ancestors' arguments.
func DepthUnder(ancestors [][]string) facts.Depth {
	for i, args := range ancestors {
		if args = fromTitle(args); len(args) == 0 {
			continue
		}
		// What git starts through a shell is an alias, a hook or rebase --exec.
		if git.IsProgram(argv.Program(args[0])) && i == len(ancestors)-1 && !startsUsersCommand(args) {
			return facts.InTool
		}
		if runsHooks(args) || isTool(args) || isTool(scriptOf(args)) {
			return facts.InTool
		}
	}
	return facts.Scripted
}

// fromTitle returns the words of a program that has put its command in its title,
// as npm does. The room that is left over reads as empty arguments.
func fromTitle(args []string) []string {
	if len(args) > 0 && strings.Join(args[1:], "") == "" {
		return strings.Fields(args[0])
	}
	return args
}

// runsHooks recognises a commit. Its descendants are the hooks that the user
// installed, which set unstaged changes aside and put them back.
func runsHooks(args []string) bool {
	line := git.ReadCommandLine(args[1:])
	choosesHooks := func(setting string) bool { return strings.HasPrefix(strings.ToLower(setting), "core.") }
	return argv.Base(args[0]) == "git" && argv.At(line.Words, 0) == "commit" && !slices.ContainsFunc(line.Values("-c --config-env"), choosesHooks)
}

// startsUsersCommand reports whether a git process runs a command that git did not choose.
func startsUsersCommand(args []string) bool {
	words := git.ReadCommandLine(args[1:]).Words
	if argv.At(words, 0) == "maintenance" { // its "run" takes no command
		return false
	}
	return argv.Base(args[0]) == "git" && (!argv.In(argv.At(words, 0), gitWithHelpers) || argv.HasFlag(words, "-x --exec") || argv.AnyIn(words, "foreach run"))
}

const gitWithHelpers = "stash rebase merge pull am cherry-pick revert worktree submodule submodule--helper clone gc fetch " +
	"repack bisect commit checkout switch sparse-checkout filter-branch subtree receive-pack"

// scriptOf returns an interpreter's script or module, with its arguments.
func scriptOf(args []string) []string {
	if name := argv.Program(args[0]); !argv.IsInterpreter(name) && !argv.IsShell(name) || argv.HasFlag(args[1:min(2, len(args))], "-c") {
		return nil
	}
	return argv.ParseLeading(args[1:], "-W -X -r --require").Operands
}

// commandOf names a program as the user types it. It returns nil for no arguments.
func commandOf(args []string) *facts.Command {
	if len(args) == 0 {
		return nil
	}
	name := argv.Program(args[0])
	for _, suffix := range [...]string{".js", ".cjs", ".mjs", "-cli"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return &facts.Command{Args: args, Program: name}
}

func isTool(args []string) bool {
	c := commandOf(args)
	if c == nil {
		return false
	}
	name := c.Program
	return argv.In(name, selfContained) || strings.HasSuffix(name, ".test") || argv.In(name, "git-submodule git-filter-branch git-subtree") ||
		anyForm(toolForms, c) || anyForm(installs, c)
}

// ManagesPackages reports whether a file is a manifest or a lock file, and one of
// the programs is a package manager that is changing the project's dependencies.
func ManagesPackages(programs [][]string, name string) bool {
	isLock := argv.Like(name, lockFiles+" npm-shrinkwrap.json")
	if !isLock && !argv.In(name, "package.json pnpm-workspace.yaml go.mod Cargo.toml pyproject.toml Pipfile Gemfile composer.json") {
		return false
	}
	return slices.ContainsFunc(programs, func(args []string) bool {
		args = fromTitle(args)
		manages := func(args []string) bool {
			c := commandOf(args)
			return c != nil && (anyForm(installs, c) || c.Program == "go" && argv.At(args, 1) == "mod" ||
				isLock && argv.In(c.Program, "npm pnpm yarn bun deno cargo go uv poetry pdm bundle composer mix nix"))
		}
		return len(args) > 0 && (manages(args) || manages(scriptOf(args)))
	})
}
