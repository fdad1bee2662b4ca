package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"gsh/completions"
)

// Tree builds the subcommands, for completion at gsh's own prompt.
func Tree() *cobra.Command { return newRoot() }

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the script with which bash, zsh or fish completes gsh's subcommands",
		Example: `  source <(gsh completion bash)    # in ~/.bashrc
  source <(gsh completion zsh)     # in ~/.zshrc, after compinit
  gsh completion fish | source     # in ~/.config/fish/config.fish`,
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return statusError{errors.New("name one shell: bash, zsh or fish"), 2}
			}
			return completions.Script(command.OutOrStdout(), args[0], command.Root())
		},
	}
}
