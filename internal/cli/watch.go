package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"gsh/internal/cli/watch"
	"gsh/internal/site"
)

func newWatchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "See what agents run, and answer their requests as they come",
		Long: `Show every workspace's calls as they happen. While it runs, a call that needs
approval waits up to 90 seconds for one of these keys:

  y  yes, once          n  no
  s  yes, this session  m  no, with a message for the agent
  a  yes, always        l  later (r brings it back)
  q  quit`,
		Args: cobra.NoArgs,
		RunE: withSite(locateSite, func(command *cobra.Command, here *site.Site, _ []string) error {
			// The terminal's settings must be put back.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
			defer stop()
			return watch.Run(ctx, here.User, os.Stdin, os.Stdout)
		}),
	}
}
