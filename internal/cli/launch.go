//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/cli/review"
	"gsh/internal/supervisor"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/signals"
	"gsh/internal/sys/term"
	"gsh/internal/wire"
)

// reachInLaunch is Reach, which cannot be named from its own table.
var reachInLaunch func(args []string) supervisor.Reach

func init() { reachInLaunch = Reach }

func newLaunchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "launch [--] PROGRAM [ARG...]",
		Short: "Run an agent, or an MCP server, under gsh with no set-up",
		Long: `Run an agent, or a stdio MCP server, in a sandbox of its own. It can write the
workspace and its own state, read its own login and reach its model. Its shell
is gsh, and its commands get neither the login nor those hosts. What its file
tools and MCP servers change is logged, and can be undone.

gsh knows claude, codex, copilot, gemini, opencode, pi and qwen. Any other
program runs too, and what it lacks becomes requests for ` + "`gsh approve`" + `.

The run is one session, and has no deadline. Exit status: the program's, or 127
not found, 126 not executable, 125 the guards could not be set up.`,
		Example:               "  gsh launch claude\n  gsh launch codex resume --last\n  gsh launch -- node server.js",
		DisableFlagsInUseLine: true,
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) > 0 {
				return nil, cobra.ShellCompDirectiveDefault
			}
			return append(agentNames(), "copilot", "qwen"), cobra.ShellCompDirectiveDefault
		},
		RunE: func(command *cobra.Command, args []string) error { return launch(args, command.ErrOrStderr()) },
	}
	command.Flags().SetInterspersed(false)
	return command
}

func launch(argv []string, stderr io.Writer) error {
	if len(argv) == 0 {
		return usageError("name the program to launch, as in `gsh launch claude`")
	}
	if isInsideGsh() {
		return statusError{errors.New("this is inside another gsh, whose sandbox hides what an agent needs\n" +
			"  fix: run `gsh launch` from a terminal whose shell is not gsh; under `gsh launch`, start an MCP server directly, since it is confined already"), wire.StatusNoGuards}
	}
	path, err := findProgram(argv[0])
	if err != nil {
		return err
	}
	landing, err := supervisor.RunAgent(supervisor.Launch{Path: path, Argv: argv, Reach: reachInLaunch})
	if err != nil {
		fmt.Fprint(stderr, supervisor.Failure(err))
		return exitStatus(wire.StatusNoGuards)
	}
	fmt.Fprint(stderr, summary(landing))
	if landing.Signal != 0 {
		return exitStatus(signals.Die(landing.Signal))
	}
	return exitStatus(landing.Code)
}

func isInsideGsh() bool {
	for _, address := range [...]string{os.Getenv(wire.AddressVariable), wire.GuessAddress()} {
		if conn, err := wire.Dial(address); err == nil {
			conn.Close()
			return true
		}
	}
	return false
}

func findProgram(name string) (string, error) {
	path, err := exec.LookPath(name)
	switch {
	case err == nil, errors.Is(err, exec.ErrDot): // the user's PATH holds here, as in a shell
		return filepath.Abs(path)
	case errors.Is(err, exec.ErrNotFound):
		return "", statusError{fmt.Errorf("cannot launch %.200q: there is no such program on PATH; install it, or give its path", name), wire.StatusNotFound}
	case errors.Is(err, fs.ErrNotExist):
		return "", statusError{fmt.Errorf("cannot launch %.200q: there is no such file", name), wire.StatusNotFound}
	}
	return "", statusError{fmt.Errorf("cannot launch %.200q: %w", name, fsys.Cause(errors.Unwrap(err))), wire.StatusRefused}
}

// summary returns a few lines on what the session did, or "" if that is nothing.
func summary(landing supervisor.Landing) string {
	const mostFiles, mostRequests = 5, 6
	var out strings.Builder
	rows := func(rows []string, most int, rest string) {
		for _, row := range rows[:min(len(rows), most)] {
			out.WriteString("  " + row + "\n")
		}
		if len(rows) > most {
			fmt.Fprintf(&out, "  and %d more; see `%s`\n", len(rows)-most, rest)
		}
	}
	out.WriteString(strings.Join(landing.Warnings, ""))
	if status, err := statusOf(landing); err != nil {
		out.WriteString("gsh: warning: cannot sum the session up: " + safetext.Line(err.Error()) + "\n")
	} else if brief, session := status.Brief(), "--session="+safetext.Line(status.Session); brief != "" {
		out.WriteString("gsh: " + brief + "\n")
		rows(review.FileRows(status.Files, term.PainterFor(os.Stderr)), mostFiles, "gsh diff --stat")
		if len(status.Files)+len(status.Refs) > 0 {
			fmt.Fprintf(&out, "  review:  gsh status, gsh diff\n  undo:    gsh undo %s\n", session)
		} else {
			out.WriteString("  review:  gsh status\n")
		}
	}
	if len(landing.Lacked) > 0 {
		out.WriteString("gsh: the program itself was refused these; allow those that it needs:\n")
		for i, line := range landing.Lacked {
			landing.Lacked[i] = safetext.Line(line)
		}
		rows(landing.Lacked, mostRequests, "gsh approve")
	}
	return out.String()
}

func statusOf(landing supervisor.Landing) (review.Status, error) {
	if !landing.Acted {
		return review.Status{}, nil
	}
	w, err := review.Open(landing.Site)
	if err != nil {
		return review.Status{}, err
	}
	span, err := w.Select(review.Selector{BySession: true, Session: landing.Site.Session.Text})
	if err != nil {
		return review.Status{}, err
	}
	return w.Status(span)
}
