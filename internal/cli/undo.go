//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gsh/audit"
	"gsh/internal/approval"
	"gsh/internal/site"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
	"gsh/internal/wire"
)

// maxPathsShown is how many paths of one kind an undo names.
const maxPathsShown = 20

func newUndoCommand() *cobra.Command {
	var list, force, keep bool
	command := &cobra.Command{
		Use:   "undo [ID] [--list] [--force | --keep-edits]",
		Short: "Put back the files that a call changed",
		Long: `Put back the workspace's files as they were before a call. Without ID that is
the last call which changed files and has not been undone, so repeating the
command steps further back. An undo has an ID of its own, and can be undone.

If files have changed again since the call, nothing is touched until you choose
--force or --keep-edits. Commits, branches and git's index are not undone.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeUndoIDs,
		RunE: func(command *cobra.Command, args []string) error {
			u, err := openUndo(command.OutOrStdout())
			if err != nil {
				return err
			}
			if list && len(args) == 0 {
				u.list()
				return nil
			}
			entry, err := u.choose(args)
			switch {
			case err != nil:
				return err
			case list:
				return u.listPaths(entry)
			case force:
				return u.restore(entry, undo.Overwrite)
			case keep:
				return u.restore(entry, undo.Keep)
			}
			return u.restore(entry, undo.Stop)
		},
	}
	command.Flags().BoolVarP(&list, "list", "l", false, "list the calls that can be undone; with ID, the files that it would put back")
	command.Flags().BoolVarP(&force, "force", "f", false, "also overwrite files that have changed since")
	command.Flags().BoolVar(&keep, "keep-edits", false, "leave files that have changed since, and restore the rest")
	command.MarkFlagsMutuallyExclusive("list", "force", "keep-edits")
	return command
}

type undoer struct {
	out     io.Writer
	here    *site.Site
	store   undo.Store
	entries []undo.Entry
}

func openUndo(out io.Writer) (*undoer, error) {
	here, err := loadSite()
	if err != nil {
		return nil, err
	}
	u := &undoer{out: out, here: here, store: undo.StoreOf(here.User, here.Workspace, here.Config.Undo)}
	u.entries, err = u.store.List()
	return u, err
}

func completeUndoIDs(*cobra.Command, []string, string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if u, err := openUndo(io.Discard); err == nil {
		for _, entry := range u.entries {
			ids = append(ids, cobra.CompletionWithDesc(entry.ID, commandOf(entry)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func commandOf(entry undo.Entry) string {
	return safetext.Line(safetext.Shorten(audit.Redact(strings.TrimSpace(entry.Command)), 120))
}

func (u *undoer) whyEmpty() string {
	switch {
	case !u.store.Enabled:
		return "undo is switched off in the configuration"
	case u.here.Workspace.TooWide:
		return "this folder is not a workspace; run it in the project's folder"
	case len(u.entries) > 0:
		return "every saved call has been undone; see `gsh undo --list`"
	}
	return "no saved call has changed files in " + safetext.Line(u.here.Workspace.Root)
}

func (u *undoer) list() {
	if len(u.entries) == 0 {
		fmt.Fprintf(u.out, "Nothing to undo: %s.\n", u.whyEmpty())
	}
	for _, entry := range u.entries {
		note := ""
		switch {
		case entry.Running:
			note = "  # still running"
		case entry.Undone:
			note = "  # undone"
		case entry.Interrupted:
			note = "  # was killed"
		}
		fmt.Fprintf(u.out, "%-10s  %s  %11s  %s%s\n",
			safetext.Line(entry.ID), entry.Time.Format(time.DateTime), counted(entry.Files, "path"), commandOf(entry), note)
	}
}

func (u *undoer) choose(args []string) (undo.Entry, error) {
	if len(args) == 0 {
		if at := slices.IndexFunc(u.entries, func(e undo.Entry) bool { return e.Undoes == "" && !e.Undone }); at >= 0 {
			return u.entries[at], nil
		}
		return undo.Entry{}, errors.New("nothing to undo: " + u.whyEmpty())
	}
	matches := slices.DeleteFunc(slices.Clone(u.entries), func(e undo.Entry) bool { return args[0] == "" || !strings.HasPrefix(e.ID, args[0]) })
	switch len(matches) {
	case 0:
		return undo.Entry{}, fmt.Errorf("no saved call has the ID %q; it may have changed no file, or have expired; see `gsh undo --list`", args[0])
	case 1:
		return matches[0], nil
	}
	return undo.Entry{}, statusError{fmt.Errorf("%d IDs start with %q; give more of it", len(matches), args[0]), wire.StatusSyntax}
}

func (u *undoer) listPaths(entry undo.Entry) error {
	planned, err := u.store.Plan(entry)
	if err == nil && len(planned) == 0 {
		fmt.Fprintln(u.out, "The files are already as they were before that call.")
	}
	for _, step := range planned {
		action, note := "restore", ""
		if step.Removes {
			action = "remove"
		}
		if step.Unsaved {
			action, note = "lost", "  # it was not saved"
		} else if step.Edited {
			note = "  # changed again since"
		}
		fmt.Fprintf(u.out, "%-8s %s%s\n", action, u.name(step.Path), note)
	}
	return err
}

func (u *undoer) restore(entry undo.Entry, onEdits undo.OnEdits) error {
	result, err := u.store.Restore(entry, onEdits)
	if errors.Is(err, undo.ErrEdited) {
		var text strings.Builder
		u.show(&text, "changed", result.Edited)
		return fmt.Errorf("nothing was undone, because %s changed again after %s (%s):\n%s"+
			"  `gsh undo %[2]s --keep-edits` restores the rest; `gsh undo %[2]s --force` overwrites the edits too, and can be undone",
			counted(len(result.Edited), "path"), entry.ID, commandOf(entry), text.String())
	}
	if result.ID != "" {
		fmt.Fprintf(u.out, "Undid %s: %s\n", entry.ID, commandOf(entry))
		err = errors.Join(err, u.log(entry, result))
	} else if err == nil && len(result.Failed)+len(result.Edited)+len(result.Kept) == 0 {
		fmt.Fprintf(u.out, "The files are already as they were before %s: %s\n", entry.ID, commandOf(entry))
	}
	u.show(u.out, "restored", result.Restored)
	u.show(u.out, "removed", result.Removed)
	if onEdits == undo.Keep {
		u.show(u.out, "kept", result.Edited)
	} else {
		u.show(u.out, "overwrote later edits to", result.Edited)
	}
	u.show(u.out, "kept, since it holds other files:", result.Kept)
	u.show(u.out, "no copy was kept of", u.describe(result.Unsaved))
	if result.ID != "" {
		fmt.Fprintf(u.out, "To take this back: gsh undo %s\n", result.ID)
	}
	if len(result.Failed) > 0 {
		var text strings.Builder
		u.show(&text, "failed", u.describe(result.Failed))
		err = errors.Join(err, fmt.Errorf("%s could not be put back:\n%s", counted(len(result.Failed), "path"), strings.TrimSuffix(text.String(), "\n")))
	}
	return err
}

func (u *undoer) log(entry undo.Entry, result undo.Result) error {
	return approval.Record(u.here.User, u.here.Config.Audit, audit.Record{
		Event: audit.File, Op: "undo", Call: result.ID, Workspace: u.here.Workspace.Root, Dir: u.here.Dir,
		Command: "gsh undo " + entry.ID, Count: len(result.Restored) + len(result.Removed), By: approval.Person("gsh undo"),
	})
}

func (*undoer) describe(problems []undo.Problem) (lines []string) {
	for _, problem := range problems {
		lines = append(lines, problem.Path+": "+problem.Cause.Error())
	}
	return lines
}

func (u *undoer) show(out io.Writer, label string, paths []string) {
	for i, path := range slices.Sorted(slices.Values(paths)) {
		if i == maxPathsShown {
			fmt.Fprintf(out, "  and %d more\n", len(paths)-i)
			break
		}
		fmt.Fprintf(out, "  %-8s %s\n", label, u.name(path))
	}
}

func (u *undoer) name(path string) string { return nameIn(u.here.Workspace.Root, path) }

// nameIn returns a path for display, relative to root when it lies below it.
func nameIn(root, path string) string { return safetext.Line(strings.TrimPrefix(path, root+"/")) }
