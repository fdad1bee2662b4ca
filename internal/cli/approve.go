package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/approval"
	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

func newApproveCommand() *cobra.Command {
	var asJSON bool
	scopes := map[approval.Scope]*bool{}
	command := &cobra.Command{
		Use:   "approve [ID] [--once | --session | --project | --always]",
		Short: "Say yes to a request, or list those that wait",
		Long: `Say yes to a request, from any directory. Without ID, list the waiting
requests and what each answer would grant.

A plain yes lets the command run once. A request for access alone, such as a
host, is granted for the session.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeIDs((*approval.Store).Waiting),
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, args []string) error {
			store := approval.Open(here.User)
			var scope approval.Scope
			for named, chosen := range scopes {
				if *chosen {
					scope = named
				}
			}
			switch {
			case len(args) == 1:
				return approve(command.OutOrStdout(), store, args[0], scope, asJSON)
			case scope != "":
				return usageError("name the request to approve; `gsh approve` lists them")
			}
			return listWaiting(command.OutOrStdout(), store, asJSON)
		}),
	}
	for scope, usage := range map[approval.Scope]string{
		approval.Once:    "allow it for one run",
		approval.Session: "allow it for the rest of the agent's session",
		approval.Project: "allow it for good in this project and its worktrees",
		approval.Always:  "allow it for good everywhere, by a rule in your configuration",
	} {
		scopes[scope] = command.Flags().Bool(string(scope), false, usage)
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the requests as JSON")
	command.MarkFlagsMutuallyExclusive("once", "session", "project", "always")
	return command
}

func approve(out io.Writer, store *approval.Store, id string, scope approval.Scope, asJSON bool) error {
	entry, err := store.Approve(id, scope, approval.Person("gsh approve"))
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(out, []approval.Report{entry.Report()})
	}
	printYes(out, "Approved", entry)
	fmt.Fprintf(out, "%s `gsh grants --revoke %s` takes this back.\n", entry.NextStep(), entry.ID)
	return nil
}

func printYes(out io.Writer, verb string, entry *approval.Entry) {
	printLine(out, "%s %s %s:", verb, entry.ID, entry.Reach(entry.Scope))
	for _, line := range entry.Gives(entry.Scope) {
		printLine(out, "  %s", line)
	}
	for _, warning := range entry.Warnings() {
		printLine(out, "Warning: %s.", warning)
	}
}

func listWaiting(out io.Writer, store *approval.Store, asJSON bool) error {
	waiting, err := store.Waiting()
	switch {
	case err != nil:
		return err
	case asJSON:
		return printJSON(out, approval.Reports(waiting))
	case len(waiting) == 0:
		fmt.Fprintln(out, "No requests are waiting.")
		return nil
	}
	columns := 0
	if term.IsTerminal(os.Stdout) {
		columns, _ = term.Size(os.Stdout)
	}
	for _, entry := range waiting {
		fmt.Fprintf(out, "%s\n\n", strings.Join(entry.Card().Rows(term.PainterFor(os.Stdout), columns), "\n"))
	}
	fmt.Fprintln(out, "Answer with `gsh approve ID [--session | --project | --always]`,\nor with `gsh reject ID [--say TEXT]` or `gsh reject --all`.")
	return nil
}

func completeIDs(list func(*approval.Store) ([]*approval.Entry, error)) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		if here, err := site.Here(); err == nil {
			entries, _ := list(approval.Open(here.User))
			for _, entry := range entries {
				ids = append(ids, cobra.CompletionWithDesc(entry.ID, safetext.Line(safetext.Shorten(entry.Summary(), 80))))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}
