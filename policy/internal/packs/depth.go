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
		if len(args) == 1 { // npm and others put their command in their title
			args = strings.Fields(args[0])
		}
		if len(args) == 0 {
			continue
		}
		// What git starts through a shell is an alias, a hook or rebase --exec.
		if name := argv.Program(args[0]); (name == "git" || strings.HasPrefix(name, "git-")) && i == len(ancestors)-1 && !startsUsersCommand(args) {
			return facts.InTool
		}
		if runsHooks(args) || isTool(args) || isTool(scriptOf(args)) {
			return facts.InTool
		}
	}
	return facts.Scripted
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

func isTool(args []string) bool {
	if len(args) == 0 {
		return false
	}
	name := argv.Program(args[0])
	for _, suffix := range [...]string{".js", ".cjs", ".mjs", "-cli"} {
		name = strings.TrimSuffix(name, suffix)
	}
	c := &facts.Command{Args: args, Program: name}
	return argv.In(name, selfContained) || strings.HasSuffix(name, ".test") || argv.In(name, "git-submodule git-filter-branch git-subtree") ||
		anyForm(toolForms, c) || anyForm(installs, c)
}
