//go:build unix

package cli

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/supervisor"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
	"gsh/internal/undo/preview"
	"gsh/internal/wire"
	"gsh/internal/workspace"
)

func newPreviewCommand() *cobra.Command {
	var withDiff, asJSON bool
	command := &cobra.Command{
		Use:   "preview [--diff] [--json] [--] COMMAND",
		Short: "Run a command on a throwaway layer, and list what it would change",
		Long: `Run a command on a throwaway layer with no network, and list what it would
create, change and delete. The workspace, the temp folders and running jobs stay
as they are. What would need approval runs without asking; what is denied stays
denied. Several arguments are joined with spaces.

Exit status: as for gsh -c.`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError("no command to preview; usage: gsh %s", command.Use)
			}
			status, err := supervisor.Preview(strings.Join(args, " "), func(outcome supervisor.Outcome) error {
				return showPreview(command.OutOrStdout(), outcome, withDiff, asJSON)
			})
			if err != nil {
				return statusError{err, wire.StatusNoGuards}
			}
			return exitStatus(status)
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&withDiff, "diff", false, "also show the changes to the files' content")
	command.Flags().BoolVar(&asJSON, "json", false, "print the list as one line of JSON, after the command's own output")
	return command
}

func showPreview(to io.Writer, outcome supervisor.Outcome, withDiff, asJSON bool) error {
	here := outcome.Site
	scope := undo.NewScope(here.User, here.Workspace)
	var listed []preview.Change
	// unlisted counts the changes in git's folder, ignored folders and temp folders.
	unlisted, counts := map[string]int{}, map[preview.Action]int{}
	err := outcome.Stage.Changes(func(change preview.Change) {
		if folder := summaryFolder(scope, here.Workspace, here.User, change); folder != "" {
			unlisted[folder]++
		} else if !fsys.Within(change.Path, here.User.StateDir) {
			listed = append(listed, change)
			counts[change.Action]++
		}
	})
	if err != nil {
		return fmt.Errorf("cannot read the preview's changes: %w", err)
	}
	slices.SortStableFunc(listed, func(a, b preview.Change) int { return strings.Compare(a.Path, b.Path) })
	if asJSON {
		return printJSON(to, reportPreview(outcome, listed, unlisted, withDiff))
	}
	out, root := bufio.NewWriter(to), here.Workspace.Root
	if len(listed) == 0 {
		fmt.Fprintln(out, "gsh: preview: no file in the work tree would change")
	} else {
		fmt.Fprintf(out, "gsh: preview: %d to create, %d to change, %d to delete; nothing was changed\n",
			counts[preview.Create], counts[preview.Modify], counts[preview.Delete])
	}
	for _, change := range listed {
		name := nameIn(root, change.Path)
		if change.IsFolder {
			name += "/"
		}
		if change.Detail != "" {
			name += " (" + safetext.Line(change.Detail) + ")"
		}
		fmt.Fprintf(out, "  %s  %s\n", change.Action, name)
	}
	for _, folder := range slices.Sorted(maps.Keys(unlisted)) {
		fmt.Fprintf(out, "  also    %s in %s/\n", safetext.Counted(unlisted[folder], "path"), nameIn(root, folder))
	}
	for _, finding := range outcome.Asks {
		fmt.Fprintf(out, "  Outside a preview this needs approval: %s (rule %s)\n", safetext.Line(safetext.Shorten(finding.Text, 200)), safetext.Line(finding.Rule))
	}
	for _, change := range listed {
		if withDiff && !change.IsFolder {
			text := outcome.Stage.Diff(change, nameIn(root, change.Path))
			if !isPlainFile(to) {
				text = safetext.Block(text)
			}
			fmt.Fprint(out, text)
		}
	}
	return out.Flush()
}

// previewReport is what `gsh preview --json` prints.
type previewReport struct {
	Changes []previewChange `json:"changes"`
	// Also counts, by folder, the changes that are not listed.
	Also map[string]int `json:"also"`
	Asks []previewAsk   `json:"asks"`
}

type previewChange struct {
	Action preview.Action `json:"action"`
	Path   string         `json:"path"`
	Folder bool           `json:"folder,omitempty"`
	Detail string         `json:"detail,omitempty"`
	Diff   string         `json:"diff,omitempty"`
}

type previewAsk struct {
	Text string `json:"text"`
	Rule string `json:"rule"`
}

func reportPreview(outcome supervisor.Outcome, listed []preview.Change, unlisted map[string]int, withDiff bool) previewReport {
	report := previewReport{[]previewChange{}, unlisted, []previewAsk{}}
	for _, change := range listed {
		item := previewChange{change.Action, strings.TrimPrefix(change.Path, outcome.Site.Workspace.Root+"/"), change.IsFolder, change.Detail, ""}
		if withDiff && !change.IsFolder {
			item.Diff = outcome.Stage.Diff(change, item.Path)
		}
		report.Changes = append(report.Changes, item)
	}
	for _, finding := range outcome.Asks {
		report.Asks = append(report.Asks, previewAsk{finding.Text, finding.Rule})
	}
	return report
}

// isPlainFile reports whether out is a file on disk, where a patch must stay exact.
func isPlainFile(out io.Writer) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

// summaryFolder returns the folder under which a change is only counted, or "".
func summaryFolder(scope *undo.Scope, ws workspace.Workspace, user workspace.User, change preview.Change) string {
	switch {
	case fsys.Within(change.Path, ws.CommonDir):
		return ws.CommonDir
	case fsys.Within(change.Path, user.StateDir), scope.Covers(change.Path, change.IsFolder):
		return ""
	case ws.Contains(change.Path):
		return scope.Skipped(change.Path)
	}
	for _, temp := range user.Temp {
		if fsys.Within(change.Path, temp) {
			return temp
		}
	}
	return ""
}

// nameIn returns a path for display, relative to root when it lies below it.
func nameIn(root, path string) string { return safetext.Line(strings.TrimPrefix(path, root+"/")) }
