//go:build unix

package cli

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"gsh/internal/cli/logview"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

func newStatusCommand() *cobra.Command {
	var span spanFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "status [SPAN] [--json]",
		Short: "Show what a session did, on one screen",
		Long: `Show what was done in a span, which is the latest session unless you name
another: its prompts, files, commits, hosts and refusals, the requests that
wait, and what is still running.

` + spanHelp,
		RunE: func(command *cobra.Command, args []string) error {
			by, paths, err := span.read(command, args)
			if err != nil {
				return err
			} else if len(paths) > 0 {
				return usageError("status takes no paths; see `gsh diff --stat -- PATH`")
			}
			w, err := openHistory()
			if err != nil {
				return err
			}
			chosen, err := selectSpan(w, by)
			if isEmpty := errors.Is(err, logview.ErrEmpty); isEmpty && !asJSON {
				_, err = io.WriteString(command.OutOrStdout(), "Nothing has run in "+safetext.Line(w.Workspace.Root)+".\n")
				return err
			} else if err != nil && !isEmpty {
				return err
			}
			status, err := w.Status(chosen)
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(command.OutOrStdout(), status)
			}
			_, err = io.WriteString(command.OutOrStdout(), status.Text(term.PainterFor(os.Stdout)))
			return err
		},
	}
	span.addTo(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}
