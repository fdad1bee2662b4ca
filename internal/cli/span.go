//go:build unix

package cli

import (
	"errors"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"gsh/audit"
	"gsh/internal/cli/logview"
	"gsh/internal/cli/review"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
)

const spanHelp = `SPAN is --session[=ID] (the workspace's latest by default), --prompt[=N] (the last
N prompts), --since T, or --from ID (that call and all after it). They can be
combined. An ID can be any unique prefix, and T is as for gsh log.`

// barePrompt is the value of a bare --prompt.
const barePrompt = "1"

// spanFlags are the flags by which status, diff and undo name a part of the history.
type spanFlags struct{ session, prompts, since, from string }

func (f *spanFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.session, "session", "", "the session with this `ID`")
	flags.StringVar(&f.prompts, "prompt", "", "the last `N` prompts")
	flags.StringVar(&f.since, "since", "", "the calls from the time `T` on")
	flags.StringVar(&f.from, "from", "", "the call with this `ID`, and all after it")
	flags.Lookup("session").NoOptDefVal, flags.Lookup("prompt").NoOptDefVal = latestSession, barePrompt
	command.ValidArgsFunction = completeUndoIDs
	_ = command.RegisterFlagCompletionFunc("from", completeUndoIDs) // the flag exists
}

// read returns what the flags and arguments name, and the arguments after "--".
func (f spanFlags) read(command *cobra.Command, args []string) (by review.Selector, paths []string, err error) {
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		args, paths = args[:dash], args[dash:]
	}
	for _, name := range [...]string{"session", "prompt", "since", "from"} {
		if flag := command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return by, nil, usageError("--%s has an empty value", name)
		}
	}
	// As in `--prompt 2`, which pflag cannot tell from a flag and an argument.
	switch {
	case len(args) > 1:
		return by, nil, usageError("there is more than one ID; put paths after --, as in `%s -- %s`", command.CommandPath(), safetext.Line(args[1]))
	case len(args) == 0:
	case args[0] == "":
		return by, nil, usageError("the ID is empty")
	case f.prompts == barePrompt && strings.Trim(args[0], "0123456789") == "":
		f.prompts = args[0]
	case f.session == latestSession:
		f.session = args[0]
	case f != spanFlags{}:
		return by, nil, usageError("give either an ID or a span; paths go after --")
	default:
		by.ID = args[0]
	}
	if by.BySession, by.From = f.session != "", f.from; f.session != latestSession {
		by.Session = f.session
	}
	if by.Prompts, err = strconv.Atoi(f.prompts); f.prompts != "" && (err != nil || by.Prompts < 1) {
		return by, nil, usageError("--prompt takes a number from 1 up, not %q", f.prompts)
	}
	if err = nil; f.since != "" {
		if by.Since, err = logview.ParseTime(f.since, time.Now()); err != nil {
			err = usageError("%w", err)
		}
	}
	return by, paths, err
}

func openHistory() (*review.Workspace, error) {
	here, err := loadSite()
	if err != nil {
		return nil, err
	}
	return review.Open(here)
}

// selectSpan takes nothing to mean the latest session.
func selectSpan(w *review.Workspace, by review.Selector) (review.Span, error) {
	by.BySession = by.BySession || by.IsZero()
	span, err := w.Select(by)
	if _, ambiguous := errors.AsType[*logview.AmbiguousError](err); ambiguous {
		err = usageError("%w", err)
	}
	return span, err
}

// realPaths resolves paths, but not a link at the end of one, which is a file of its own.
func realPaths(w *review.Workspace, paths []string) ([]string, error) {
	for i, path := range paths {
		absolute := filepath.Clean(fsys.From(w.Dir, path))
		if paths[i] = filepath.Join(fsys.RealPath(filepath.Dir(absolute)), filepath.Base(absolute)); !w.Workspace.Contains(paths[i]) {
			paths[i] = fsys.RealPath(absolute)
		}
		if path == "" || !w.Workspace.Contains(paths[i]) {
			return nil, usageError("%q is not in the workspace %s", path, safetext.Line(w.Workspace.Root))
		}
	}
	return paths, nil
}

func warnOf(stderr io.Writer, sentences ...string) {
	for _, sentence := range sentences {
		printLine(stderr, "gsh: warning: %s", sentence)
	}
}

func completeUndoIDs(*cobra.Command, []string, string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if w, err := openHistory(); err == nil {
		for _, entry := range w.History.Entries {
			ids = append(ids, cobra.CompletionWithDesc(entry.ID, commandOf(entry)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func commandOf(entry undo.Entry) string {
	return safetext.Line(safetext.Shorten(audit.Redact(strings.TrimSpace(entry.Command)), 120))
}
