package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/approval/explain"
	"gsh/internal/steering"
	"gsh/internal/wire"
	"gsh/policy"
)

func newCheckCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check [--json] [--] COMMAND",
		Short: "Show the verdict on a command, with nothing run",
		Long: `Show the verdict on a command. Nothing runs, not even a [[hook]], and no
request is filed. Several arguments are joined with spaces.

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
	ruling := decideOn(here, source, here.Dir)
	if ruling.SyntaxError != nil {
		return statusError{ruling.SyntaxError, wire.StatusSyntax}
	}
	decision := ruling.Decision
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(reportOf(decision))
	} else {
		_, err = io.WriteString(out, explain.Text(decision))
	}
	if err == nil && decision.Verdict != policy.Allow {
		return exitStatus(1)
	}
	return err
}

type verdictReport struct {
	Command  string         `json:"command,omitempty"`
	Decision string         `json:"decision"`
	Rule     string         `json:"rule"`
	Reason   string         `json:"reason"`
	Instead  string         `json:"instead"`
	Needs    []explain.Need `json:"needs"`
	// NeedsLeftOut counts what a long list of needs omits.
	NeedsLeftOut int `json:"needs_left_out,omitempty"`
}

type checkReport struct {
	verdictReport
	Commands []verdictReport `json:"commands"`
}

func reportOf(decision policy.Decision) checkReport {
	report := checkReport{verdictReport: reportOne(decision.Finding), Commands: []verdictReport{}}
	report.Command = ""
	report.Needs, report.NeedsLeftOut = explain.Needs(append(decision.Commands, decision.Finding)...)
	for _, finding := range decision.Commands {
		report.Commands = append(report.Commands, reportOne(finding))
	}
	return report
}

func reportOne(f policy.Finding) verdictReport {
	needs, leftOut := explain.Needs(f)
	return verdictReport{steering.ShortSubject(f.Text), f.Verdict.String(), f.Rule, f.Reason, f.Instead, needs, leftOut}
}
