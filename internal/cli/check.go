package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/safetext"
	"gsh/internal/wire"
	"gsh/policy"
)

func init() { register("check", hostOnly, newCheckCommand) }

func newCheckCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check [--json] [--] COMMAND",
		Short: "Show the verdict on a command, with nothing run",
		Long: `Show the verdict on a command. Nothing runs and no request is filed.
Several arguments are joined with spaces.

Exit status: 0 allow, 1 ask or deny, 2 syntax error.`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return statusError{fmt.Errorf("no command to check; usage: gsh %s", command.Use), wire.StatusSyntax}
			}
			return check(command.OutOrStdout(), strings.Join(args, " "), asJSON)
		},
	}
	command.Flags().SetInterspersed(false)
	command.Flags().BoolVar(&asJSON, "json", false, "print the verdict as JSON")
	return command
}

func check(out io.Writer, source string, asJSON bool) error {
	here, err := loadSite()
	if err != nil {
		return err
	}
	decision, err := here.Policy().Line(policy.Line{Source: source, Dir: here.Dir, Env: here.Env})
	if err != nil {
		return statusError{err, wire.StatusSyntax}
	}
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(reportOf(decision))
	} else {
		_, err = io.WriteString(out, describeDecision(decision))
	}
	if err == nil && decision.Verdict != policy.Allow {
		return exitStatus(1)
	}
	return err
}

type verdictReport struct {
	Command  string `json:"command,omitempty"`
	Decision string `json:"decision"`
	Rule     string `json:"rule"`
	Reason   string `json:"reason"`
	Instead  string `json:"instead"`
	Needs    []need `json:"needs"`
}

type checkReport struct {
	verdictReport
	Commands []verdictReport `json:"commands"`
}

// need is one grant that a command lacks.
type need struct {
	// Kind is network, read, write, env or sandbox, as in a rule's keys.
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

func reportOf(decision policy.Decision) checkReport {
	report := checkReport{verdictReport: reportOne(decision.Finding), Commands: []verdictReport{}}
	report.Command, report.Needs = "", needsOf(append(decision.Commands, decision.Finding)...)
	for _, finding := range decision.Commands {
		report.Commands = append(report.Commands, reportOne(finding))
	}
	return report
}

func reportOne(f policy.Finding) verdictReport {
	return verdictReport{f.Text, f.Verdict.String(), f.Rule, f.Reason, f.Instead, needsOf(f)}
}

func needsOf(findings ...policy.Finding) []need {
	needs := []need{}
	add := func(kind string, values ...string) {
		for _, value := range values {
			if n := (need{kind, value}); !slices.Contains(needs, n) {
				needs = append(needs, n)
			}
		}
	}
	for _, f := range findings {
		add("network", f.Needs.Network...)
		add("read", f.Needs.Read...)
		add("write", f.Needs.Write...)
		add("env", f.Needs.Env...)
		if f.Needs.NoSandbox {
			add("sandbox", "false")
		}
	}
	return needs
}

func describeDecision(decision policy.Decision) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(safetext.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	if decision.Verdict == policy.Allow {
		line("allow")
	}
	for _, f := range slices.SortedStableFunc(slices.Values(decision.Commands), func(a, b policy.Finding) int { return int(a.Verdict - b.Verdict) }) {
		if f.Verdict != policy.Allow {
			line("%s: %s", f.Verdict, f.Text)
			line("  why:     %s (rule %s)", f.Reason, f.Rule)
			if f.Instead != "" {
				line("  instead: %s", f.Instead)
			}
		}
	}
	for _, n := range needsOf(decision.Commands...) {
		line("  needs:   %s %s", n.Kind, n.Value)
	}
	return text.String()
}
