package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"gsh/internal/approval"
	"gsh/internal/site"
)

func newRejectCommand() *cobra.Command {
	var say string
	var all, asJSON bool
	command := &cobra.Command{
		Use:               "reject ID | --all [--say TEXT]",
		Short:             "Say no to a request, or to all that wait",
		ValidArgsFunction: completeIDs((*approval.Store).Waiting),
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, ids []string) (err error) {
			if all && len(ids) > 0 || !all && len(ids) != 1 {
				return usageError("name one request or use --all, and put the text of --say in quotes; `gsh approve` lists the requests")
			}
			store, by, out := approval.Open(here.User), approval.Person("gsh reject"), command.OutOrStdout()
			rejected := make([]*approval.Entry, 1)
			if all {
				rejected, err = store.RejectAll(say, by)
			} else if rejected[0], err = store.Reject(ids[0], say, by); err != nil {
				return err
			}
			if asJSON {
				return errors.Join(err, printJSON(out, approval.Reports(rejected)))
			}
			for _, entry := range rejected {
				printLine(out, "Rejected %s: %s", entry.ID, entry.Summary())
			}
			if len(rejected) == 0 && err == nil {
				fmt.Fprintln(out, "No requests are waiting.")
			}
			return err
		}),
	}
	command.Flags().StringVar(&say, "say", "", "a sentence that the agent receives")
	command.Flags().BoolVar(&all, "all", false, "clear the waiting requests of every workspace")
	command.Flags().BoolVar(&asJSON, "json", false, "print what was rejected as JSON")
	return command
}
