// Package cli holds gsh's subcommands, one to a file.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/site"
	"gsh/internal/supervisor"
	"gsh/internal/sys/release"
	"gsh/internal/sys/safetext"
	"gsh/internal/wire"
)

// subcommand is built only when gsh runs as a tool, so the shell pays nothing for it.
type subcommand struct {
	name  string
	build func() *cobra.Command
	reach supervisor.Reach
}

// Who may run a subcommand from inside a call.
const (
	personOnly = supervisor.PersonOnly
	hostOnly   = supervisor.HostOnly
	anywhere   = supervisor.Anywhere
)

var subcommands = []subcommand{
	{"allow", newAllowCommand, personOnly},
	{"approve", newApproveCommand, personOnly},
	{"check", newCheckCommand, hostOnly},
	{"completion", newCompletionCommand, anywhere},
	{"diff", newDiffCommand, hostOnly},
	{"doctor", newDoctorCommand, hostOnly},
	{"grants", newGrantsCommand, personOnly},
	{"hook", newHookCommand, personOnly},
	{"launch", newLaunchCommand, anywhere},
	{"log", newLogCommand, hostOnly},
	{"policy", newPolicyCommand, hostOnly},
	{"preview", newPreviewCommand, hostOnly},
	{"ps", newPsCommand, hostOnly},
	{"reject", newRejectCommand, personOnly},
	{"rescue", newRescueCommand, personOnly},
	{"sandbox", newSandboxCommand, hostOnly},
	{"setup", newSetupCommand, personOnly},
	{"status", newStatusCommand, hostOnly},
	{"stop", newStopCommand, hostOnly},
	{"trust", newTrustCommand, personOnly},
	{"undo", newUndoCommand, personOnly},
	{"watch", newWatchCommand, personOnly},
}

// exitStatus ends a subcommand that has already said all it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// failUnless gives the exit status of a report that has been printed.
func failUnless(good bool) error {
	if good {
		return nil
	}
	return exitStatus(1)
}

// Handles reports whether word, as gsh's first argument, is for Run rather
// than for the shell.
func Handles(word string) bool {
	switch word {
	case "help", "--help", "--version", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd:
		return true
	}
	return slices.ContainsFunc(subcommands, func(s subcommand) bool { return s.name == word })
}

// Reach tells who may run the subcommand in args from inside a call.
func Reach(args []string) supervisor.Reach {
	if !Handles(args[0]) {
		return personOnly
	}
	at := slices.IndexFunc(subcommands, func(s subcommand) bool { return s.name == args[0] })
	if at < 0 || len(args) == 2 && (args[1] == "--help" || args[1] == "-h") {
		return anywhere
	}
	if args[0] == "policy" && slices.Contains(args, "import") || args[0] == "log" && namesCollectedFiles(args[1:]) {
		return anywhere // on the host it could read a file that the sandbox hides
	}
	if args[0] == "log" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "--all") }) {
		return personOnly // other workspaces are none of a call's business
	}
	return subcommands[at].reach
}

// Run runs the subcommand in args and returns its exit status.
func Run(args []string) int {
	root := Tree()
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintf(os.Stderr, "gsh: %s\n", safetext.Block(err.Error()))
	if failure, ok := errors.AsType[statusError](err); ok {
		return failure.status
	}
	return 1
}

// statusError is an error with an exit status other than 1.
type statusError struct {
	error
	status int
}

func usageError(format string, args ...any) error {
	return statusError{fmt.Errorf(format, args...), wire.StatusSyntax}
}

// Tree builds the subcommands. gsh's own prompt completes from it too.
func Tree() *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use: "gsh",
		Long: `gsh is a guarded shell for coding agents. It runs bash as bash would, judges
each command, runs it in a sandbox under a timeout, logs it, and can undo it.

  gsh -c COMMAND [NAME [ARG...]]   run a command
  gsh FILE [ARG...]                run a script
  gsh [-s]                         read commands from the terminal or stdin

The shell takes bash's options, --human to prompt on its own terminal, and
--result FILE to write the call's outcome there as JSON.
Its exit status is the command's, or 126 refused, 124 timed out, 125 the guards
could not be set up, 2 syntax error.`,
		// Cobra's own --version takes a template, and linking those makes every start slower.
		RunE: func(command *cobra.Command, _ []string) error {
			if !version {
				return command.Help()
			}
			_, err := fmt.Fprintln(command.OutOrStdout(), "gsh", release.Version())
			return err
		},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().BoolVar(&version, "version", false, "version for gsh")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return usageError("%w; see `%s --help`", err, command.CommandPath())
	})
	for _, s := range subcommands {
		root.AddCommand(s.build())
	}
	return root
}

// withSite runs a subcommand on what find returns: site.Here or loadSite.
func withSite(find func() (*site.Site, error), run func(*cobra.Command, *site.Site, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		here, err := find()
		if err != nil {
			return err
		}
		return run(command, here, args)
	}
}
