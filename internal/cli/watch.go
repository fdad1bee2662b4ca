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
	var asJSON bool
	command := &cobra.Command{
		Use:   "watch [--json]",
		Short: "See what agents run, and answer their requests as they come",
		Long: `Show every workspace's calls as they happen. While it runs, a call that needs
approval waits up to 90 seconds for one of these keys:

  y  yes                n  no
  o  yes, once          m  no, with a message for the agent
  s  yes, this session  l  later
  p  yes, this project  r  review what is stale or put off
  a  yes, always        q  quit

A plain yes is for one run, or for the session when the request is for access
alone. A request that no call has made for 10 minutes is stale, and is not
brought up. With --json it takes no keys, and calls do not wait for it.`,
		Args: cobra.NoArgs,
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, _ []string) error {
			// The terminal's settings must be put back.
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
			defer stop()
			if asJSON {
				return watch.Stream(ctx, here.User, os.Stdout)
			}
			return watch.Run(ctx, here.User, os.Stdin, os.Stdout)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print each log record and request as a line of JSON")
	return command
}
