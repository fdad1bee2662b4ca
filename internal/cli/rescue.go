//go:build unix

package cli

import (
	"github.com/spf13/cobra"

	"gsh/internal/supervisor"
)

func newRescueCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rescue",
		Short: "Start the system's shell, with no guards",
		Long: `Start the system's shell, with no guards and no start-up files, for what gsh
never allows: editing its configuration, sudo, chsh. exit returns to gsh.

It asks you to confirm. A login shell without human_login = true asks for your
password instead. An agent is refused.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return supervisor.Rescue() },
	}
}
