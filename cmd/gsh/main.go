// Gsh is a guarded shell for coding agents.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"gsh/internal/cli"
	"gsh/internal/supervisor"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/interp"
	"gsh/sandbox"
)

// statusNotFound is what bash exits with when its script is missing.
const statusNotFound = 127

func main() {
	supervisor.Guarded(func() { os.Exit(run()) })
}

func run() int {
	if err := sandbox.Enter(); err != nil {
		return fail(err)
	}
	argv := os.Args
	if len(argv) == 0 {
		argv = []string{"gsh"}
	}
	if status, played := playRole(wire.Role(argv[0]), argv[1:]); played {
		return status
	}
	if len(argv) > 1 && !supervisor.ShellOnly(argv[0]) && cli.Handles(argv[1]) && !cli.YieldsToScript(argv[1]) {
		return runSubcommand(argv[1:])
	}
	if len(argv) > 1 && !supervisor.ShellOnly(argv[0]) && !strings.HasPrefix(argv[1], "-") {
		if hint := cli.Mistyped(argv[1]); hint != "" {
			fmt.Fprint(os.Stderr, hint)
			return statusNotFound
		}
	}
	argv, human := withoutHuman(argv)
	invocation, err := interp.ParseInvocation(argv)
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %s\nRun `gsh --help` for usage.\n", safetext.Line(argv[0]), safetext.Line(err.Error()))
		return wire.StatusSyntax
	case invocation.Version || invocation.Help:
		return describeShell(invocation)
	}
	return runShell(supervisor.Shell{Argv: argv, Invocation: invocation, Human: human, Reach: cli.Reach})
}

// withoutHuman takes gsh's one option out from among bash's.
func withoutHuman(argv []string) (rest []string, human bool) {
	for i := 1; i < len(argv) && strings.HasPrefix(argv[i], "-") && argv[i] != "--"; i++ {
		if argv[i] == "--human" {
			return slices.Delete(slices.Clone(argv), i, i+1), true
		}
	}
	return argv, false
}

func fail(err error) int {
	fmt.Fprint(os.Stderr, supervisor.Failure(err))
	return wire.StatusNoGuards
}
