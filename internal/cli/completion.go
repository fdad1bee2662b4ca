package cli

import (
	"github.com/spf13/cobra"

	"gsh/completions"
)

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
				return usageError("name one shell: bash, zsh or fish")
			}
			return completions.Script(command.OutOrStdout(), args[0], command.Root())
		},
	}
}
