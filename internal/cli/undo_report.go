//go:build unix

package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"gsh/audit"
	"gsh/internal/cli/review"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
)

// maxPathsShown is how many paths of one kind an undo names.
const maxPathsShown = 20

// savedCall is a line of `gsh undo --list --json`.
type savedCall struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Command string    `json:"command"`
	Paths   int       `json:"paths"`
	// Kind is call, tool or undo.
	Kind string `json:"kind"`
	// State is saved, running, undone, unfinished or killed.
	State  string   `json:"state"`
	Undoes []string `json:"undoes,omitempty"`
}

// undoReport is what `gsh undo --json` prints. With --dry-run it has only a plan.
type undoReport struct {
	ID           string     `json:"id,omitempty"`
	Plan         []undoStep `json:"plan,omitempty"`
	Done         []undoStep `json:"done,omitempty"`
	Left         []undoStep `json:"left,omitempty"`
	Failed       []undoStep `json:"failed,omitempty"`
	Irreversible []string   `json:"irreversible,omitempty"`
}

type undoStep struct {
	Action undo.Action `json:"action"`
	Path   string      `json:"path,omitempty"`
	From   string      `json:"from,omitempty"`
	Git    string      `json:"git,omitempty"`
	Why    string      `json:"why,omitempty"`
}

type forgetReport struct {
	Calls int   `json:"calls"`
	Freed int64 `json:"freed"`
}

func (u *undoer) steps(lines []undo.Planned) (steps []undoStep) {
	for _, line := range lines {
		step := undoStep{line.Action, u.Name(line.Path), u.Name(line.From), line.Git, ""}
		if line.Obstacle != nil {
			step.Why = fsys.Cause(line.Obstacle).Error()
		}
		steps = append(steps, step)
	}
	return steps
}

func (s undoStep) String() string {
	text := s.Path + s.Git
	if s.From != "" {
		text = s.From + " -> " + text
	}
	if s.Why != "" {
		text += "  # " + s.Why
	}
	return safetext.Line(text)
}

func stateOf(entry undo.Entry) (state, note string) {
	switch {
	case entry.Running:
		return "running", "  # still running"
	case entry.Undone:
		return "undone", "  # undone"
	case entry.Unfinished:
		return "unfinished", "  # cut short; `gsh undo` finishes it"
	case entry.Interrupted && entry.Kind == undo.ByShell:
		return "killed", "  # was killed"
	}
	return "saved", ""
}

func (u *undoer) listEntries(by review.Selector) error {
	entries := u.History.Entries
	if warnOf(u.stderr, u.Damage()...); !by.IsZero() {
		span, err := selectSpan(u.Workspace, by)
		if err != nil {
			return err
		}
		entries = span.Entries
	}
	if len(entries) == 0 && !u.asJSON {
		fmt.Fprintf(u.out, "Nothing to undo: %s.\n", u.whyEmpty("no saved call has changed files in "+safetext.Line(u.Site.Workspace.Root)))
	}
	calls := []savedCall{}
	for _, e := range entries {
		state, note := stateOf(e)
		if !u.asJSON {
			fmt.Fprintf(u.out, "%-10s  %s  %11s  %s%s\n", safetext.Line(e.ID), e.Time.Format(time.DateTime), safetext.Counted(e.Files, "path"), commandOf(e), note)
			continue
		}
		kind := map[undo.Kind]string{undo.ByShell: "call", undo.ByTool: "tool", undo.ByUndo: "undo"}[e.Kind]
		calls = append(calls, savedCall{e.ID, e.Time, e.Session, audit.Redact(e.Command), e.Files, kind, state, e.Undoes})
	}
	if u.asJSON {
		return printJSON(u.out, calls)
	}
	return nil
}

func redacted(texts []string) []string {
	for i, text := range texts {
		texts[i] = audit.Redact(text)
	}
	return texts
}

func (u *undoer) showPlan(request undo.Request) error {
	planned, irreversible, err := u.History.Plan(request)
	if err != nil {
		return err
	}
	report := undoReport{Plan: u.steps(planned), Irreversible: redacted(irreversible)}
	if u.asJSON {
		return printJSON(u.out, report)
	}
	if len(planned) == 0 {
		fmt.Fprintln(u.out, "The files are already as they were before that call.")
	}
	for _, step := range report.Plan {
		fmt.Fprintf(u.out, "%-8s %s\n", step.Action, step)
	}
	showIrreversible(u.out, report.Irreversible)
	return nil
}

func showIrreversible(out io.Writer, commands []string) {
	for _, command := range slices.Compact(commands) {
		fmt.Fprintf(out, "Undo cannot take back `%s`: whatever it sent stays on the remote.\n", safetext.Line(command))
	}
}

// conclude logs an undo, and says how it went.
func (u *undoer) conclude(verb, title string, request undo.Request, result undo.Result, err error) error {
	if result.ID != "" {
		err = errors.Join(err, u.log(request, result))
	}
	if result.Evicted.Calls > 0 {
		warnOf(u.stderr, result.Evicted.String())
	}
	report := undoReport{result.ID, nil, u.steps(result.Done), u.steps(result.Left), u.steps(result.Failed), redacted(result.Irreversible)}
	if u.asJSON {
		err = errors.Join(err, printJSON(u.out, report))
	}
	var text strings.Builder
	if errors.Is(err, undo.ErrEdited) {
		showSteps(&text, "changed", report.Left)
		head, paths, _ := strings.Cut(safetext.Line(request.Command), " -- ")
		with := func(flag string) string { return strings.TrimSuffix(head+" "+flag+" -- "+paths, " -- ") }
		return fmt.Errorf("nothing was undone, because it would disturb other work on %s (%s):\n%s"+
			"  `%s` restores the rest; `%s` overwrites that work too, and can be undone",
			safetext.Counted(len(result.Left), "path"), title, text.String(), with("--keep-edits"), with("--force"))
	}
	if result.ID != "" && !u.asJSON {
		u.showResult(verb, title, report)
	}
	if len(report.Failed) > 0 {
		if showSteps(&text, "failed", report.Failed); result.Unfinished {
			text.WriteString("  `gsh undo` tries these again")
		}
		err = errors.Join(err, fmt.Errorf("%s could not be put back:\n%s", safetext.Counted(len(report.Failed), "path"), strings.TrimSuffix(text.String(), "\n")))
	}
	return err
}

func (u *undoer) showResult(verb, title string, report undoReport) {
	switch {
	case len(report.Done) > 0:
		fmt.Fprintf(u.out, "%s %s\n", verb, title)
	case len(report.Left)+len(report.Failed) == 0:
		fmt.Fprintf(u.out, "The files are already as they were before %s\n", title)
	default:
		fmt.Fprintf(u.out, "Nothing was put back for %s\n", title)
	}
	byLabel := map[string][]undoStep{}
	for _, step := range report.Done {
		label := strings.TrimSuffix(string(step.Action), "e") + "ed"
		if step.Git != "" {
			label = "git: " + label
		} else if step.Why != "" {
			label = "overwrote later edits to"
		}
		byLabel[label] = append(byLabel[label], undoStep{Path: step.Path, From: step.From, Git: step.Git})
	}
	for _, label := range [...]string{"restored", "moved", "removed", "overwrote later edits to", "git: restored", "git: removed"} {
		showSteps(u.out, label, byLabel[label])
	}
	showSteps(u.out, "kept", report.Left)
	if showIrreversible(u.out, report.Irreversible); len(report.Done) > 0 {
		fmt.Fprintf(u.out, "To take this back: gsh undo %s\n", report.ID)
	}
}

func showSteps(out io.Writer, label string, steps []undoStep) {
	slices.SortStableFunc(steps, func(a, b undoStep) int { return strings.Compare(a.Path, b.Path) })
	for i, step := range steps {
		if i == maxPathsShown {
			fmt.Fprintf(out, "  and %d more\n", len(steps)-i)
			break
		}
		fmt.Fprintf(out, "  %-8s %s\n", label, step)
	}
}
