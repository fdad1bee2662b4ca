//go:build unix

package main

import (
	"errors"
	"os"

	"gsh/internal/agent"
	"gsh/internal/cli"
	"gsh/internal/cli/selftest"
	"gsh/internal/shell"
	"gsh/internal/supervisor"
	"gsh/internal/wire"
	"gsh/interp"
)

func playRole(role wire.Role, args []string) (status int, played bool) {
	switch role {
	case wire.Shell:
		return shell.Main(args, cli.Tree), true
	case wire.Granted:
		return shell.Granted(args), true
	case wire.Agent:
		return shell.Agent(args), true
	case wire.Job:
		return shell.Job(args), true
	case wire.Stub:
		return shell.Stub(args), true
	case wire.SelfTest:
		return selftest.Inside(args), true
	case wire.Warden:
		return supervisor.Warden(), true
	}
	if address := os.Getenv(wire.AddressVariable); address != "" && shell.IsSigner(args) {
		return shell.Signer(address, args), true
	}
	return 0, false
}

func runSubcommand(args []string) int {
	if cli.Reach(args) != supervisor.Anywhere {
		if call := shell.Join(os.Getenv(wire.AddressVariable)); call != nil {
			return call.Subcommand(args)
		}
	}
	return cli.Run(args)
}

func runShell(request supervisor.Shell) int {
	if call := shell.Join(os.Getenv(wire.AddressVariable)); call != nil {
		return runNested(call, request)
	}
	// Codex and Gemini run their hooks through their shell, which may be gsh.
	if name, program, ok := agent.RunsHook(request.Invocation.Command, os.Environ()); ok {
		os.Args[0] = program
		return cli.Run([]string{"hook", string(name)})
	}
	status, err := supervisor.Run(request)
	if err == nil {
		return status
	}
	// Under `env -i` the first sign of an enclosing call is its hidden state folder.
	if _, hidden := errors.AsType[*supervisor.LogError](err); hidden {
		if call := shell.Join(wire.GuessAddress()); call != nil {
			return runNested(call, request)
		}
	}
	status = fail(err)
	supervisor.OfferRescue(request)
	return status
}

func runNested(call *shell.Enclosing, request supervisor.Shell) int {
	if request.Result != "" {
		return fail(errors.New("--result: this gsh was started inside a call of another, and has no result of its own; give --result to the outer one"))
	}
	return call.Shell(request.Invocation, cli.Tree)
}

// describeShell answers `bash --version` and `bash --help`, which run nothing.
func describeShell(invocation interp.Invocation) int {
	return interp.Run(interp.Config{Invocation: invocation})
}
