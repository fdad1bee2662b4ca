package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"gsh/audit"
	"gsh/internal/cli/logview"
	"gsh/internal/site"
	"gsh/internal/sys/fsys"
)

type logOptions struct {
	filter                                        logview.Filter
	since, until                                  string
	last                                          uint
	asJSON, follow, verbose, verify, summary, all bool
}

func newLogCommand() *cobra.Command {
	var o logOptions
	command := &cobra.Command{
		Use:   "log [--json] [--all] [--denied] [--since T] [--follow] [--verify [FILE...]] [--summary]",
		Short: "Read this workspace's audit log",
		Long: `Read this workspace's audit log, one line to a call, in local time.

A time T is an age (30m, 2d), a time of day (14:05), a date (2026-03-01,
2026-03-01T14:05), today or yesterday.`,
		RunE: func(command *cobra.Command, files []string) error {
			if len(files) > 0 && o.verify {
				return verifyCollected(command.OutOrStdout(), files, o.asJSON)
			}
			if err := cobra.NoArgs(command, files); err != nil {
				return err
			}
			return o.run(command.OutOrStdout(), command.ErrOrStderr())
		},
	}
	flags := command.Flags()
	flags.BoolVar(&o.asJSON, "json", false, "print the records as JSON Lines")
	flags.BoolVar(&o.all, "all", false, "the logs of every workspace, merged by time")
	flags.BoolVar(&o.filter.Denied, "denied", false, "only what was denied, left unapproved or blocked")
	flags.BoolVar(&o.filter.Failed, "failed", false, "only calls that ended with a status other than 0")
	flags.StringVar(&o.since, "since", "", "only from the time `T` on")
	flags.StringVar(&o.until, "until", "", "only before the time `T`")
	flags.StringVar(&o.filter.Session, "session", "", "only the session with this `ID`")
	flags.StringVar(&o.filter.Call, "call", "", "only the call with this `ID`")
	flags.StringVar(&o.filter.Agent, "agent", "", "only the agent with this `NAME`")
	flags.StringVar(&o.filter.Rule, "rule", "", "only what the rule with this `ID` decided")
	flags.StringVar(&o.filter.Text, "grep", "", "only commands, paths, hosts and prompts that hold `TEXT`")
	flags.UintVarP(&o.last, "last", "n", 0, "only the last `N` lines")
	flags.BoolVarP(&o.follow, "follow", "f", false, "keep printing as calls happen")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "add call and session ids, file changes and scripts' programs, and shorten nothing")
	flags.BoolVar(&o.verify, "verify", false, "check that no record was edited or removed, here or in a collector's files; exit 1 if one was")
	flags.BoolVar(&o.summary, "summary", false, "list the most frequent refusals, with the way forward for each; `gsh status` sums up a session")
	command.MarkFlagsMutuallyExclusive("verify", "summary", "follow")
	command.MarkFlagsMutuallyExclusive("all", "verify")
	command.MarkFlagsMutuallyExclusive("all", "summary")
	return command
}

func (o *logOptions) run(out, stderr io.Writer) (err error) {
	for _, bound := range []struct {
		text string
		time *time.Time
	}{{o.since, &o.filter.Since}, {o.until, &o.filter.Until}} {
		if bound.text == "" {
			continue
		}
		if *bound.time, err = logview.ParseTime(bound.text, time.Now()); err != nil {
			return usageError("%w", err)
		}
	}
	here, err := site.Here()
	if err != nil {
		return err
	}
	dir := here.User.StateOf(here.Workspace)
	if o.verify {
		return verifyLog(out, dir, o.asJSON)
	}
	dirs := []string{dir}
	if o.all {
		dirs, _ = fsys.List(filepath.Dir(dir), -1)
		for i, name := range dirs {
			dirs[i] = filepath.Join(filepath.Dir(dir), name)
		}
	}
	if err := o.completeIDs(dirs, stderr); err != nil {
		return err
	}
	source := newLogSource(o, dirs, stderr)
	var lines []string
	var entries []audit.Entry
	if o.last > 0 && !o.summary {
		lines, err = source.lastLines(int(min(o.last, 1<<28)))
	} else if entries, err = source.fresh(); o.summary && err == nil {
		return summarizeLog(out, source.items(entries, 0), o)
	} else {
		lines = source.lines(entries, 0)
	}
	if err == nil && !source.found && !o.asJSON && !o.follow {
		printLine(stderr, "gsh: nothing is logged for the workspace %s", here.Workspace.Root)
	}
	for buffered := bufio.NewWriter(out); ; time.Sleep(100 * time.Millisecond) {
		for _, line := range lines {
			_, _ = buffered.WriteString(line) // Flush reports it
		}
		if err := errors.Join(err, buffered.Flush()); err != nil || !o.follow {
			return err
		}
		entries, err = source.fresh()
		lines = source.lines(entries, time.Second)
	}
}

// completeIDs turns the starts of ids into whole ones. One that is not in the log yet may come.
func (o *logOptions) completeIDs(dirs []string, stderr io.Writer) error {
	for _, field := range []struct {
		what string
		id   *string
		ids  func(dir, prefix string) iter.Seq[string]
	}{{"session", &o.filter.Session, logview.Sessions}, {"call", &o.filter.Call, logview.Calls}} {
		if *field.id == "" {
			continue
		}
		var sources []iter.Seq[string]
		for _, dir := range dirs {
			sources = append(sources, field.ids(dir, *field.id))
		}
		switch whole, err := logview.Unique(*field.id, sources...); {
		case err != nil:
			return usageError("%w", err)
		case whole != "":
			*field.id = whole
		case !o.follow:
			fmt.Fprintf(stderr, "gsh: no %s in the log has the ID %.40q\n", field.what, *field.id)
		}
	}
	return nil
}
