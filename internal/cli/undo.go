//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/approval"
	"gsh/internal/cli/review"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
)

// undoer is one run of gsh undo.
type undoer struct {
	*review.Workspace
	out, stderr                               io.Writer
	list, dryRun, force, keep, forget, asJSON bool
}

func newUndoCommand() *cobra.Command {
	var span spanFlags
	var u undoer
	command := &cobra.Command{
		Use:   "undo [ID | SPAN] [--dry-run] [--force | --keep-edits] [-- PATH...]",
		Short: "Take back a call, a prompt or a whole session",
		Long: `Put back the files, and git's HEAD, branches, tags, stashes and index, as they
were before a call or a span. By default that is the last call which changed
something and has not been undone, so repeating the command steps further back.
With paths, only those files go back, and git's state stays.

An undo is one step with an ID of its own, and can be undone. If something has
changed again since, or is open for writing, nothing is touched until you choose
--force or --keep-edits.

` + spanHelp,
		RunE: func(command *cobra.Command, args []string) error {
			by, paths, err := span.read(command, args)
			if err != nil {
				return err
			}
			u.out, u.stderr = command.OutOrStdout(), command.ErrOrStderr()
			return u.run(by, paths)
		},
	}
	span.addTo(command)
	flags := command.Flags()
	flags.BoolVarP(&u.list, "list", "l", false, "list the calls that can be undone; with ID, the files that it would put back")
	flags.BoolVarP(&u.dryRun, "dry-run", "n", false, "say what it would do, and change nothing")
	flags.BoolVarP(&u.force, "force", "f", false, "also overwrite what has changed since, or is in use")
	flags.BoolVar(&u.keep, "keep-edits", false, "leave what has changed since, and restore the rest")
	flags.BoolVar(&u.forget, "forget", false, "delete what was saved for the ID or SPAN, to free its room; it can then not be undone")
	flags.BoolVar(&u.asJSON, "json", false, "print JSON")
	command.MarkFlagsMutuallyExclusive("list", "force", "keep-edits", "forget")
	command.MarkFlagsMutuallyExclusive("dry-run", "forget")
	return command
}

func (u *undoer) onEdits() undo.OnEdits {
	if u.force {
		return undo.Overwrite
	} else if u.keep {
		return undo.Keep
	}
	return undo.Stop
}

func (u *undoer) run(by review.Selector, paths []string) error {
	here, err := loadSite()
	if err != nil {
		return err
	}
	u.Workspace = &review.Workspace{Site: here, Store: undo.StoreOf(here.User, here.Workspace, here.Config.Undo)}
	u.Store.OnFullDisk = func(evicted undo.Eviction) { warnOf(u.stderr, evicted.String()) }
	if paths, err = realPaths(u.Workspace, paths); err != nil {
		return err
	}
	lock, err := u.Store.Lock()
	if err != nil {
		return err
	}
	defer lock.Release()
	undo.SweepGone(here.User, here.Config.Undo.MaxAge, true)
	if evicted := u.Store.Prune(); evicted.Calls > 0 {
		warnOf(u.stderr, evicted.String())
	}
	if err := u.Reload(); err != nil {
		return err
	}
	if u.forget {
		return u.forgetSpan(by, paths)
	} else if u.list && by.ID == "" {
		return u.listEntries(by)
	}
	u.dryRun = u.dryRun || u.list
	// An undo that was cut short comes first, unless it is itself to be taken back.
	if open, found := u.History.Unfinished(); found && !u.list && (by.ID == "" || !strings.HasPrefix(open.ID, by.ID)) {
		asked, _ := u.choose(by, paths)
		isAsked := by.IsZero() || !slices.ContainsFunc(asked.Entries, func(e undo.Entry) bool { return !slices.Contains(open.Undoes, e.ID) })
		if err := u.finish(open); err != nil || isAsked || u.dryRun {
			return err
		} else if err := u.Reload(); err != nil {
			return err
		}
	}
	chosen, err := u.choose(by, paths)
	if err != nil {
		return err
	}
	warnOf(u.stderr, u.Gaps(chosen)...)
	request := undo.Request{Entries: chosen.Entries, Paths: paths, OnEdits: u.onEdits(), Command: undoCommand(by, chosen, u.Dir, paths)}
	if u.dryRun {
		return u.showPlan(request)
	}
	result, err := u.History.Undo(request)
	return u.conclude("Undid", titleOf(chosen), request, result, err)
}

func (u *undoer) finish(open undo.Entry) error {
	request := u.History.Remainder(open, u.onEdits())
	if u.dryRun {
		warnOf(u.stderr, "`"+open.Command+"` was cut short, and would be finished first")
		return u.showPlan(request)
	}
	result, err := u.History.Finish(open, u.onEdits())
	return u.conclude("Finished", open.ID+": "+commandOf(open), request, result, err)
}

// undoCommand returns the line that repeats an undo in dir.
func undoCommand(by review.Selector, span review.Span, dir string, paths []string) string {
	arguments := argumentsFor(by, span)
	if len(paths) > 0 {
		arguments = append(arguments, "--")
	}
	for _, path := range paths {
		name, _ := filepath.Rel(dir, path) // both are absolute
		arguments = append(arguments, agent.Quote(name))
	}
	return "gsh undo " + strings.Join(arguments, " ")
}

// argumentsFor names a span in a way that does not depend on when it is read.
func argumentsFor(by review.Selector, span review.Span) (arguments []string) {
	if span.Call != "" {
		return []string{span.Call}
	}
	if by.BySession {
		arguments = append(arguments, "--session="+span.Session)
	}
	if by.Prompts > 0 {
		arguments = append(arguments, fmt.Sprint("--prompt=", by.Prompts))
	}
	if by.From != "" {
		arguments = append(arguments, "--from="+by.From)
	}
	if !by.Since.IsZero() {
		arguments = append(arguments, "--since="+by.Since.Format("2006-01-02T15:04:05"))
	}
	return arguments
}

func titleOf(span review.Span) string {
	if span.Call != "" {
		return span.Call + ": " + commandOf(span.Entries[0])
	}
	return safetext.Line(span.Title) + ": " + safetext.Counted(len(span.Entries), "call")
}

// choose returns a span that has entries.
func (u *undoer) choose(by review.Selector, paths []string) (review.Span, error) {
	if by.IsZero() {
		return u.lastCall(paths)
	}
	span, err := selectSpan(u.Workspace, by)
	switch {
	case err != nil || len(span.Entries) > 0:
		return span, err
	case by.ID != "":
		return span, fmt.Errorf("no saved call has the ID %q; it may have changed no file, or have expired; see `gsh undo --list`", by.ID)
	case span.Undone > 0:
		return span, fmt.Errorf("nothing to undo: every change in %s has been undone", safetext.Line(span.Title))
	}
	return span, errors.New("nothing to undo: " + u.whyEmpty("no saved change belongs to "+safetext.Line(span.Title)))
}

// lastCall returns the latest call that stands, or with paths the latest that changed one of them.
func (u *undoer) lastCall(paths []string) (review.Span, error) {
	for _, entry := range u.History.Entries {
		if !entry.Stands() {
			continue
		}
		// An agent may have announced an edit that it never made.
		if len(paths) > 0 || entry.Kind == undo.ByTool && entry.Interrupted {
			if planned, _, err := u.History.Plan(undo.Request{Entries: []undo.Entry{entry}, Paths: paths}); err == nil && len(planned) == 0 {
				continue
			}
		}
		return review.Span{Call: entry.ID, Entries: []undo.Entry{entry}}, nil
	}
	why := "no saved call has changed files in " + safetext.Line(u.Site.Workspace.Root)
	if len(paths) > 0 {
		why = "no saved call has a change to " + safetext.Line(u.Name(paths[0])) + " left to take back"
	} else if len(u.History.Entries) > 0 {
		why = "every saved call has been undone; see `gsh undo --list`"
	}
	warnOf(u.stderr, u.Damage()...)
	return review.Span{}, errors.New("nothing to undo: " + u.whyEmpty(why))
}

func (u *undoer) whyEmpty(otherwise string) string {
	switch {
	case !u.Store.Enabled:
		return "undo is switched off in the configuration"
	case u.Site.Workspace.TooWide:
		return "this folder is not a workspace; run it in the project's folder"
	}
	return otherwise
}

func (u *undoer) forgetSpan(by review.Selector, paths []string) error {
	if by.IsZero() || len(paths) > 0 {
		return usageError("--forget needs an ID or a span, and takes no paths")
	}
	span, err := selectSpan(u.Workspace, by)
	if err != nil {
		return err
	}
	freed, err := u.Store.Forget(span.Entries)
	if u.asJSON {
		return errors.Join(err, printJSON(u.out, forgetReport{len(span.Entries), freed}))
	}
	fmt.Fprintf(u.out, "Forgot %s, which frees %d MB.\n", safetext.Counted(len(span.Entries), "call"), freed>>20)
	return err
}

func (u *undoer) log(request undo.Request, result undo.Result) error {
	record := audit.Record{
		Event: audit.Undo, Call: result.ID, Workspace: u.Site.Workspace.Root, Dir: u.Dir,
		Command: request.Command, Count: len(result.Done), By: approval.Person("gsh undo"),
	}
	if len(result.Failed) > 0 {
		record.Reason = safetext.Counted(len(result.Failed), "path") + " could not be put back"
	}
	sessions := map[string]bool{}
	for _, entry := range request.Entries {
		sessions[entry.Session], record.Session = true, entry.Session
	}
	if len(sessions) > 1 {
		record.Session = ""
	}
	return approval.Record(u.User, u.Config.Audit, record)
}
