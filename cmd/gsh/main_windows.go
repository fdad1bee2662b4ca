package main

import (
	"errors"

	"gsh/internal/cli"
	"gsh/internal/supervisor"
	"gsh/internal/wire"
	"gsh/interp"
)

func playRole(wire.Role, []string) (status int, played bool) { return 0, false }

func runSubcommand(args []string) int { return cli.Run(args) }

func runShell(supervisor.Shell) int {
	return fail(errors.New("commands cannot run on Windows, where gsh has no sandbox\n  fix: install gsh inside WSL 2 and run the agent there; `gsh check` works here"))
}

func describeShell(interp.Invocation) int { return cli.Run([]string{"--help"}) }
