//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/cli/logview"
	"gsh/internal/cli/review"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
	"gsh/internal/undo"
)

// diffReport is what `gsh diff --json` prints.
type diffReport struct {
	Files []review.File `json:"files"`
	Notes []string      `json:"notes"`
}

func newDiffCommand() *cobra.Command {
	var span spanFlags
	var stat, asJSON bool
	command := &cobra.Command{
		Use:   "diff [ID | SPAN] [--stat] [--json] [-- PATH...]",
		Short: "Show a session's net change to the files, as a patch",
		Long: `Show the net change that a call or a span made, as a patch that git apply takes.
The default is the latest session. What was uncommitted before it is not part of
the change, and files that hold secrets are named but not shown.

` + spanHelp,
		RunE: func(command *cobra.Command, args []string) error {
			by, paths, err := span.read(command, args)
			if err != nil {
				return err
			}
			w, err := openHistory()
			if err == nil {
				paths, err = realPaths(w, paths)
			}
			if err != nil {
				return err
			}
			chosen, err := selectSpan(w, by)
			if err != nil && !errors.Is(err, logview.ErrEmpty) {
				return err
			}
			changes, err := w.History.Changes(chosen.Entries, paths)
			if err != nil {
				return err
			}
			report := diffReport{[]review.File{}, list(w.Gaps(chosen))}
			if asJSON || stat {
				w.Compare(changes.Files, !stat, func(file review.File) { report.Files = append(report.Files, file) })
			}
			switch out := command.OutOrStdout(); {
			case asJSON:
				return printJSON(out, report)
			case stat:
				_, err = fmt.Fprintln(out, strings.Join(append(review.FileRows(report.Files, term.PainterFor(os.Stdout)), review.Totals(report.Files)), "\n"))
			default:
				err = showPatch(out, w, changes.Files, &report.Notes)
			}
			warnOf(command.ErrOrStderr(), report.Notes...)
			return err
		},
	}
	span.addTo(command)
	command.Flags().BoolVar(&stat, "stat", false, "list the files, with the lines added and removed")
	command.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return command
}

// showPatch keeps the patch exact, except on a terminal.
func showPatch(to io.Writer, w *review.Workspace, changes []undo.FileChange, notes *[]string) error {
	onTerminal := term.IsTerminal(os.Stdout)
	if onTerminal && len(changes) > 0 {
		var wait func()
		to, wait = page(to)
		defer wait()
	}
	out, painter := bufio.NewWriter(to), term.PainterFor(os.Stdout)
	w.Compare(changes, true, func(file review.File) {
		if file.Omitted != "" {
			*notes = append(*notes, fmt.Sprintf("%s was %s, and is not shown: %s", file.Path, file.Change, file.Omitted))
		} else if file.EditedSince {
			*notes = append(*notes, file.Path+" is shown as it is now, with edits that were made afterwards")
		}
		if onTerminal {
			file.Patch = paintPatch(file.Patch, painter)
		}
		_, _ = out.WriteString(file.Patch) // Flush reports it
	})
	if err := out.Flush(); !onTerminal {
		return err
	}
	return nil // the person may leave the pager early
}

func paintPatch(patch string, painter term.Painter) string {
	var out strings.Builder
	inHunk := false
	for line := range strings.Lines(patch) {
		line = strings.TrimSuffix(line, "\n")
		style := term.Plain
		switch inHunk = inHunk || strings.HasPrefix(line, "@@"); {
		case line == "GIT binary patch":
			return out.String() + "The file is binary.\n"
		case !inHunk:
			style = term.Bold
		case strings.HasPrefix(line, "@@"):
			style = term.Cyan
		case strings.HasPrefix(line, "+"):
			style = term.Green
		case strings.HasPrefix(line, "-"):
			style = term.Red
		}
		out.WriteString(painter.Paint(style, safetext.Block(line)) + "\n")
	}
	return out.String()
}

// page starts the person's pager. Without one, text goes straight to the terminal.
func page(terminal io.Writer) (_ io.Writer, wait func()) {
	line, named := os.LookupEnv("PAGER")
	if _, err := exec.LookPath("less"); !named && err == nil {
		line = "less"
	}
	pager := exec.Command("/bin/sh", "-c", line)
	pager.Stdout, pager.Stderr, pager.Env = terminal, os.Stderr, append([]string{"LESS=FRX"}, os.Environ()...)
	if line == "" || line == "cat" {
		return terminal, func() {}
	}
	in, err := pager.StdinPipe()
	if err != nil || pager.Start() != nil {
		return terminal, func() {}
	}
	signal.Ignore(os.Interrupt) // it is the pager's
	return in, func() {
		in.Close()
		_ = pager.Wait() // it has said what went wrong
	}
}
