package cli

import (
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"gsh/audit"
	"gsh/internal/cli/logview"
	"gsh/internal/sys/term"
)

// logSource yields what is new in some workspaces' logs and passes the filter.
type logSource struct {
	options *logOptions
	logs    []*openLog
	feed    logview.Feed
	format  logview.Format
	stderr  io.Writer
	// found is set once a record has been read, and warned once damage has been reported.
	found, warned bool
}

type openLog struct {
	dir    string
	reader *audit.Reader
	// shown is the last record that was read from the end. The reader may come to it again.
	shown int64
}

func newLogSource(o *logOptions, dirs []string, stderr io.Writer) *logSource {
	s := &logSource{options: o, stderr: stderr, format: logview.Format{Painter: term.PainterFor(os.Stdout), Verbose: o.verbose, Workspaces: o.all}}
	for _, dir := range dirs {
		s.logs = append(s.logs, &openLog{dir: dir, reader: audit.NewReader(dir)})
	}
	return s
}

// readable passes on the entries until one fails for another reason than damage.
func (s *logSource) readable(entries iter.Seq2[audit.Entry, error], failure *error) iter.Seq[audit.Entry] {
	return func(yield func(audit.Entry) bool) {
		for entry, err := range entries {
			switch {
			case err == nil:
				if s.found = true; !yield(entry) {
					return
				}
			case !errors.Is(err, audit.ErrDamaged):
				*failure = err
				return
			case !s.warned:
				s.warned = true
				printLine(s.stderr, "gsh: warning: %v; `gsh log --verify` says where", err)
			}
		}
	}
}

// merged puts several logs' entries in order of time.
func (s *logSource) merged(entries []audit.Entry) []audit.Entry {
	if len(s.logs) > 1 {
		slices.SortStableFunc(entries, func(a, b audit.Entry) int { return a.Time.Compare(b.Time) })
	}
	return entries
}

// fresh returns the entries that have not been read yet.
func (s *logSource) fresh() (entries []audit.Entry, err error) {
	for _, log := range s.logs {
		for entry := range s.readable(log.reader.Entries(), &err) {
			if entry.Seq > log.shown || entry.Seq == 0 {
				entries = append(entries, entry)
			}
		}
		log.shown = 0
	}
	return s.merged(entries), err
}

// lastLines returns the last lines, and reads no more of each log than it takes to find them.
func (s *logSource) lastLines(count int) (lines []string, err error) {
	var entries []audit.Entry
	for _, log := range s.logs {
		if s.options.follow {
			_ = log.reader.Skip() // reading reports it
		}
		var newestFirst []audit.Entry
		enough := 4 * count
		for entry := range s.readable(audit.Backward(log.dir, ""), &err) {
			log.shown = max(log.shown, entry.Seq)
			if newestFirst = append(newestFirst, entry); len(newestFirst) < enough {
				continue
			}
			// An item's line stands where it began, so one that began earlier is not among the last.
			// One more than is needed, since an approval comes before its call.
			trial := logSource{options: s.options, feed: logview.Feed{MidWay: !s.options.follow}}
			if enough *= 2; len(trial.lines(reversed(newestFirst), 0)) > count {
				s.feed.MidWay = !s.options.follow
				break
			}
		}
		entries = append(entries, reversed(newestFirst)...)
	}
	if s.options.asJSON {
		lines = s.lines(s.merged(entries), 0)
		return lines[max(len(lines)-count, 0):], err
	}
	items := s.items(s.merged(entries), 0)
	return s.show(items[max(len(items)-count, 0):]), err
}

func reversed(entries []audit.Entry) []audit.Entry {
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	return entries
}

func (s *logSource) items(entries []audit.Entry, patience time.Duration) []*logview.Item {
	for _, entry := range entries {
		s.feed.Add(entry.Record)
	}
	return slices.DeleteFunc(s.feed.Take(patience), func(item *logview.Item) bool {
		return item.Detail && !s.options.verbose || !s.options.filter.Match(item.Record)
	})
}

func (s *logSource) show(items []*logview.Item) (lines []string) {
	for _, item := range items {
		lines = append(lines, s.format.Line(item)+"\n")
	}
	return lines
}

func (s *logSource) lines(entries []audit.Entry, patience time.Duration) (lines []string) {
	if !s.options.asJSON {
		return s.show(s.items(entries, patience))
	}
	for _, entry := range entries {
		if s.options.filter.Match(entry.Record) {
			lines = append(lines, string(entry.Line))
		}
	}
	return lines
}
