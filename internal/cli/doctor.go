package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/cli/doctor"
)

func newDoctorCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "doctor [--json]",
		Short: "Check the guards, each agent's wiring, and what this project will need",
		Long: `Check the configuration, the sandbox, the gate, the log and each agent's wiring,
and say how to fix what is wrong. The exit status is 1 when a check fails.

A tip names something that work in this project will ask for, such as signing,
a .env file or a local database, with the line that settles it now.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			here, machine, err := locateMachine()
			if err != nil {
				return err
			}
			findings := doctor.Examine(here, machine)
			failure := failUnless(!slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Grade == doctor.Failed }))
			if asJSON {
				return cmp.Or(printJSON(command.OutOrStdout(), findings), failure)
			}
			for _, finding := range findings {
				printFinding(command.OutOrStdout(), finding)
			}
			return failure
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return command
}

func printFinding(out io.Writer, finding doctor.Finding) {
	printLine(out, "%-4s  %-8s  %s", finding.Grade, finding.Subject, oneLine(finding.Text))
	if finding.Grade == doctor.Tip {
		printLine(out, "%16srun: %s", "", finding.Fix)
	} else if finding.Fix != "" {
		printLine(out, "%16sfix: %s", "", oneLine(finding.Fix))
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
