package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"gsh/internal/cli/doctor"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the guards and each agent's wiring",
		Long: `Check the configuration, the sandbox, the gate, the log and each agent's wiring,
and say how to fix what is wrong. The exit status is 1 when a check fails.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (failure error) {
			here, machine, err := locateMachine()
			if err != nil {
				return err
			}
			out := command.OutOrStdout()
			for _, finding := range doctor.Examine(here, machine) {
				printLine(out, "%-4s  %-8s  %s", finding.Grade, finding.Subject, oneLine(finding.Text))
				if finding.Fix != "" {
					printLine(out, "%16sfix: %s", "", oneLine(finding.Fix))
				}
				if finding.Grade == doctor.Failed {
					failure = exitStatus(1)
				}
			}
			return failure
		},
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
