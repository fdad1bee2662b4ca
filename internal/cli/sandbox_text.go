package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gsh/internal/cli/selftest"
	"gsh/internal/site"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/sys/term"
)

func (r *sandboxReport) print(out io.Writer, here *site.Site) {
	row := func(label string, items ...string) {
		const indent, width = 12, 100
		line := fmt.Sprintf("%-*s", indent, label)
		for i, item := range items {
			if item = safetext.Line(item); i < len(items)-1 {
				item += ","
			}
			if i > 0 && len(line)+len(item) >= width {
				fmt.Fprintln(out, line)
				line = strings.Repeat(" ", indent)
			}
			line += " " + item
		}
		if len(items) > 0 {
			fmt.Fprintln(out, line)
		}
	}
	row("backend", r.Backend)
	if here.Workspace.TooWide {
		row("workspace", "none: "+r.Workspace+" is too wide, so cd into a project or set "+site.WorkspaceVariable)
	} else {
		row("workspace", r.Workspace)
	}
	if r.Enabled {
		row("mode", r.Mode, "filesystem "+r.FilesystemMode)
		spare := func(path string) bool { return fsys.Within(path, here.User.StateDir) }
		row("writable", shortPaths(here, slices.DeleteFunc(slices.Clone(r.Writable), spare))...)
		if len(r.LayeredCaches) > 0 {
			row("caches", append(shortPaths(here, r.LayeredCaches), "each under a layer of this workspace's own")...)
		} else if slices.ContainsFunc(r.Writable, spare) {
			row("caches", "this workspace's own")
		}
		row("protected", shortPaths(here, r.Protected)...)
		row("guarded", shortPaths(here, r.Guarded)...)
		row("hidden", shortPaths(here, r.Hidden)...)
		row("stand-ins", shortPaths(here, r.StandIns)...)
		row("unset", r.HiddenVariables...)
	}
	row("network", r.describeNetwork()...)
	if r.MaxProcesses > 0 {
		row("processes", fmt.Sprint("at most ", r.MaxProcesses))
	}
	if r.MaxMemory > 0 {
		row("memory", fmt.Sprintf("at most %d MiB", r.MaxMemory>>20))
	}
	if r.Gate.Works {
		row("gate", "works: rules and undo reach every descendant")
	} else {
		row("gate", "missing ("+r.Gate.Reason+"): rules and undo see only what the shell itself runs")
	}
	if len(r.NotEnforced) > 0 {
		fmt.Fprintln(out, "\nNot enforced:")
	}
	for _, gap := range r.NotEnforced {
		fmt.Fprintln(out, "  -", safetext.Line(gap))
	}
	r.printChecks(out)
}

func (r *sandboxReport) describeNetwork() []string {
	if !r.Network.Isolated {
		return []string{"open"}
	}
	parts := []string{"closed"}
	for _, host := range r.Network.Allow {
		parts = append(parts, "allow "+host)
	}
	for _, port := range r.Network.HostPorts {
		parts = append(parts, fmt.Sprint("host port ", port))
	}
	for _, port := range r.Network.Publish {
		parts = append(parts, fmt.Sprint("publish ", port))
	}
	return parts
}

func (r *sandboxReport) printChecks(out io.Writer) {
	verdict, painter := "passed", term.PainterFor(os.Stdout)
	if !r.SelfTest.OK {
		verdict = "FAILED"
	}
	fmt.Fprintf(out, "\nSelf-test %s:\n", verdict)
	for _, check := range r.SelfTest.Checks {
		style := map[selftest.Outcome]term.Style{selftest.Passed: term.Green, selftest.Weaker: term.Yellow, selftest.Failed: term.Red}[check.Outcome]
		text := check.Name
		if check.Detail != "" {
			text += " (" + check.Detail + ")"
		}
		fmt.Fprintf(out, "  %s  %s\n", painter.Paint(style, fmt.Sprintf("%-6s", check.Outcome)), safetext.Line(text))
	}
}

// shortPaths writes paths relative to the workspace or the home directory.
func shortPaths(here *site.Site, paths []string) (short []string) {
	for _, path := range paths {
		short = append(short, here.Workspace.Short(path, here.User.Home))
	}
	return short
}
