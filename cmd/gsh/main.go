// The supervisor sets GOMAXPROCS itself, and Go's watch over it slows each start.
//go:debug updatemaxprocs=0

// Gsh is a guarded shell for coding agents.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"gsh/internal/cli"
	"gsh/internal/supervisor"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
	"gsh/interp"
	"gsh/sandbox"
)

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
			return wire.StatusNotFound
		}
	}
	shell, err := readOptions(argv)
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %s\nRun `gsh --help` for usage.\n", safetext.Line(argv[0]), safetext.Line(err.Error()))
		return wire.StatusSyntax
	case shell.Invocation.Version || shell.Invocation.Help:
		return describeShell(shell.Invocation)
	}
	return runShell(shell)
}

// readOptions takes gsh's own options out from among bash's, and reads the rest as bash would.
func readOptions(argv []string) (shell supervisor.Shell, err error) {
	shell = supervisor.Shell{Argv: []string{argv[0]}, Reach: cli.Reach}
	rest := argv[1:]
	for ; len(rest) > 0 && strings.HasPrefix(rest[0], "-") && rest[0] != "--"; rest = rest[1:] {
		switch name, value, attached := strings.Cut(rest[0], "="); {
		case rest[0] == "--human":
			shell.Human = true
		case name == "--result":
			if !attached && len(rest) > 1 {
				value, rest = rest[1], rest[1:]
			}
			if shell.Result = value; value == "" || value[0] == '-' {
				return shell, errors.New("--result needs the name of a file")
			}
		default:
			shell.Argv = append(shell.Argv, rest[0])
		}
	}
	shell.Argv = append(shell.Argv, rest...)
	shell.Invocation, err = interp.ParseInvocation(shell.Argv)
	return shell, err
}

func fail(err error) int {
	fmt.Fprint(os.Stderr, supervisor.Failure(err))
	return wire.StatusNoGuards
}
