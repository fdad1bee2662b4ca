//go:build unix

package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"gsh/internal/agent"
	"gsh/internal/agent/setup"
	"gsh/internal/supervisor"
	"gsh/internal/sys/term"
)

// A command that could run the hook could put words in the user's mouth.
// statusBlock is the only failure at which agents stop.
const statusBlock = 2

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Handle an event from an agent's hook; `gsh setup` installs this",
		Long: `Handle one event from an agent's hook, given as JSON on stdin. It logs the
user's prompt, applies the rules and the mode to the agent's file tools, saves
the files that they change, and makes sure that shell commands reach gsh. Where
the agent can ask its user, it puts a request in the agent's own dialog.

Exit status: 0 go ahead, 2 blocked. Every failure blocks.`,
		ValidArgs: agentNames(),
		RunE: func(command *cobra.Command, args []string) error {
			answer, err := answerHook(args)
			if err == nil {
				_, err = command.OutOrStdout().Write(answer.Output)
			}
			switch {
			case err != nil:
				return statusError{err, statusBlock}
			case answer.Refusal != "":
				fmt.Fprint(command.ErrOrStderr(), answer.Refusal)
				return exitStatus(statusBlock)
			}
			fmt.Fprint(command.ErrOrStderr(), answer.Warning)
			return nil
		},
	}
}

func answerHook(args []string) (answer supervisor.HookAnswer, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in the hook: %v", fault)
		}
	}()
	if len(args) != 1 || term.IsTerminal(os.Stdin) {
		return answer, errors.New("usage: gsh hook AGENT <EVENT.json; `gsh setup AGENT` has the agent run it")
	}
	name, err := agent.Parse(args[0])
	if err != nil {
		return answer, err
	}
	self, err := setup.Program()
	if err != nil {
		return answer, err
	}
	return supervisor.Hook(name, os.Stdin, self)
}
