package cli

import (
	"errors"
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
	var forSession, always bool
	command := &cobra.Command{
		Use:   "approve [ID] [--session | --always]",
		Short: "Say yes to a request, or list those that wait",
		Long: `Say yes to a request, from any directory. Without ID, list the waiting
requests and what each answer would grant.

A plain yes lets the command run once. A request for access alone, such as a
host, is granted for the session.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeIDs((*approval.Store).Waiting),
		RunE: withSite(locateSite, func(command *cobra.Command, here *site.Site, args []string) error {
			store := approval.Open(here.User)
			var scope approval.Scope
			switch {
			case always:
				scope = approval.Always
			case forSession:
				scope = approval.Session
			}
			switch {
			case len(args) == 1:
				return approve(command.OutOrStdout(), store, args[0], scope)
			case scope != "":
				return statusError{errors.New("name the request to approve; `gsh approve` lists them"), 2}
			}
			return listWaiting(command.OutOrStdout(), store)
		}),
	}
	command.Flags().BoolVar(&forSession, "session", false, "allow it for the rest of the agent's session")
	command.Flags().BoolVar(&always, "always", false, "allow it for good, by a rule in your configuration")
	command.MarkFlagsMutuallyExclusive("session", "always")
	return command
}

func approve(out io.Writer, store *approval.Store, id string, scope approval.Scope) error {
	entry, err := store.Approve(id, scope, approval.Person("gsh approve"))
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Approved %s %s:\n", entry.ID, safetext.Line(entry.Reach(entry.Scope)))
	for _, line := range entry.Gives(entry.Scope) {
		fmt.Fprintf(out, "  %s\n", safetext.Line(line))
	}
	if entry.RisksEditing() {
		fmt.Fprintf(out, "Warning: %s.\n", approval.EditableWarning)
	}
	fmt.Fprintf(out, "The command can now be repeated. `gsh grants --revoke %s` takes this back.\n", entry.ID)
	return nil
}

func listWaiting(out io.Writer, store *approval.Store) error {
	waiting, err := store.Waiting()
	if err != nil {
		return err
	}
	if len(waiting) == 0 {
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
	fmt.Fprintln(out, "Answer with `gsh approve ID [--session | --always]` or `gsh reject ID [--say TEXT]`.")
	return nil
}

func newRejectCommand() *cobra.Command {
	var say string
	command := &cobra.Command{
		Use:               "reject ID [--say TEXT]",
		Short:             "Say no to a request",
		ValidArgsFunction: completeIDs((*approval.Store).Waiting),
		RunE: withSite(locateSite, func(command *cobra.Command, here *site.Site, args []string) error {
			if len(args) != 1 {
				return statusError{errors.New("name one request, and put the text of --say in quotes; `gsh approve` lists the requests"), 2}
			}
			entry, err := approval.Open(here.User).Reject(args[0], say, approval.Person("gsh reject"))
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Rejected %s: %s\n", entry.ID, safetext.Line(entry.Summary()))
			}
			return err
		}),
	}
	command.Flags().StringVar(&say, "say", "", "a sentence that the agent receives")
	return command
}

func completeIDs(list func(*approval.Store) ([]*approval.Entry, error)) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		if here, err := locateSite(); err == nil {
			entries, _ := list(approval.Open(here.User))
			for _, entry := range entries {
				ids = append(ids, cobra.CompletionWithDesc(entry.ID, safetext.Line(safetext.Shorten(entry.Summary(), 80))))
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp
	}
}
