package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"gsh/internal/approval"
	"gsh/internal/site"
)

func newGrantsCommand() *cobra.Command {
	var revoke []string
	var asJSON bool
	command := &cobra.Command{
		Use:   "grants [--revoke ID]",
		Short: "List what has been approved, or take an answer back",
		Args:  cobra.NoArgs,
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, _ []string) error {
			store := approval.Open(here.User)
			if !command.Flags().Changed("revoke") {
				return listGrants(command.OutOrStdout(), store, asJSON)
			}
			for _, id := range revoke {
				entry, err := store.Revoke(id, approval.Person("gsh grants"))
				if err != nil {
					return err
				}
				printLine(command.OutOrStdout(), "Revoked %s: %s", entry.ID, entry.Summary())
			}
			return nil
		}),
	}
	command.Flags().StringArrayVar(&revoke, "revoke", nil, "take back the answer with this `ID`")
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	command.MarkFlagsMutuallyExclusive("revoke", "json")
	_ = command.RegisterFlagCompletionFunc("revoke", completeIDs((*approval.Store).Grants)) // fails only for an unknown flag
	return command
}

func listGrants(out io.Writer, store *approval.Store, asJSON bool) error {
	grants, err := store.Grants()
	if err == nil && asJSON {
		return printJSON(out, approval.Reports(grants))
	}
	if err == nil && len(grants) == 0 {
		fmt.Fprintln(out, "Nothing is approved.")
	}
	for _, entry := range grants {
		kind, lines := string(entry.Scope), entry.Gives(entry.Scope)
		where := "in " + entry.Workspace + " until " + entry.Expires.Local().Format(time.DateTime)
		switch {
		case entry.State == approval.Rejected:
			kind, lines = "rejected", []string{entry.Summary()}
		case entry.Scope == approval.Session:
			where = "session " + entry.Session + " " + where
		case entry.Scope == approval.Project:
			where = "in " + entry.Workspace + " and its worktrees"
		case entry.Scope == approval.Always:
			where = "a rule in " + entry.ConfigFile
		}
		printLine(out, "%s  %-8s  by %s; %s", entry.ID, kind, entry.By, where)
		for _, line := range lines {
			printLine(out, "      %s", line)
		}
	}
	return err
}
