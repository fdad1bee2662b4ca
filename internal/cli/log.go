package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"gsh/audit"
	"gsh/internal/cli/logview"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

type logOptions struct {
	filter                                   logview.Filter
	since, until                             string
	last                                     uint
	asJSON, follow, verbose, verify, summary bool
}

func newLogCommand() *cobra.Command {
	var o logOptions
	command := &cobra.Command{
		Use:   "log [--json] [--denied] [--since T] [--follow] [--verify [FILE...]] [--summary]",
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
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "add call ids, file changes and scripts' programs, and shorten nothing")
	flags.BoolVar(&o.verify, "verify", false, "check that no record was edited or removed, here or in a collector's files; exit 1 if one was")
	flags.BoolVar(&o.summary, "summary", false, "list the most frequent refusals, with what would allow each")
	command.MarkFlagsMutuallyExclusive("verify", "summary", "follow")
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
			return statusError{err, 2}
		}
	}
	here, err := locateSite()
	if err != nil {
		return err
	}
	dir := here.User.StateOf(here.Workspace)
	if o.verify {
		return verifyLog(out, dir, o.asJSON)
	}
	source := logSource{options: o, reader: audit.NewReader(dir), stderr: stderr}
	if o.summary {
		items, err := source.items(0)
		if err != nil {
			return err
		}
		return summarizeLog(out, items, o)
	}
	lines, err := source.lines(0)
	if o.last > 0 && uint(len(lines)) > o.last {
		lines = lines[uint(len(lines))-o.last:]
	}
	if err == nil && !source.found && !o.asJSON && !o.follow {
		fmt.Fprintf(stderr, "gsh: nothing is logged for the workspace %s\n", safetext.Line(here.Workspace.Root))
	}
	for buffered := bufio.NewWriter(out); ; time.Sleep(100 * time.Millisecond) {
		for _, line := range lines {
			_, _ = buffered.WriteString(line) // Flush reports it
		}
		if err := errors.Join(err, buffered.Flush()); err != nil || !o.follow {
			return err
		}
		lines, err = source.lines(time.Second)
	}
}

// logSource yields what is new in a log and passes the filter.
type logSource struct {
	options *logOptions
	reader  *audit.Reader
	feed    logview.Feed
	stderr  io.Writer
	// found is set once a record has been read, and warned once damage has been reported.
	found, warned bool
}

func (s *logSource) each(use func(audit.Entry)) error {
	for entry, err := range s.reader.Entries() {
		switch {
		case err == nil:
			s.found = true
			use(entry)
		case !errors.Is(err, audit.ErrDamaged):
			return err
		case !s.warned:
			s.warned = true
			fmt.Fprintf(s.stderr, "gsh: warning: %s; `gsh log --verify` says where\n", safetext.Line(err.Error()))
		}
	}
	return nil
}

func (s *logSource) items(patience time.Duration) ([]*logview.Item, error) {
	err := s.each(func(entry audit.Entry) { s.feed.Add(entry.Record) })
	return slices.DeleteFunc(s.feed.Take(patience), func(item *logview.Item) bool {
		return item.Detail && !s.options.verbose || !s.options.filter.Match(item.Record)
	}), err
}

func (s *logSource) lines(patience time.Duration) (lines []string, err error) {
	if s.options.asJSON {
		err = s.each(func(entry audit.Entry) {
			if s.options.filter.Match(entry.Record) {
				lines = append(lines, string(entry.Line))
			}
		})
		return lines, err
	}
	items, err := s.items(patience)
	format := logview.Format{Painter: term.PainterFor(os.Stdout), Verbose: s.options.verbose}
	for _, item := range items {
		lines = append(lines, format.Line(item)+"\n")
	}
	return lines, err
}
