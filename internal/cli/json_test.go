//go:build unix

package cli

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"

	"gsh/internal/approval"
	"gsh/internal/approval/explain"
	"gsh/internal/cli/doctor"
	"gsh/internal/cli/review"
	"gsh/internal/dev/schema"
)

func TestSchemas(t *testing.T) {
	schema.Check[approval.Report](t, "A request")
	schema.Check[explain.Need](t, "A need")
	schema.Check[review.File](t, "A changed file")
	schema.Check[undoStep](t, "A step of an undo")
	schema.Check[checkReport](t, "`gsh check`")
	schema.Check[review.Status](t, "`gsh status`")
	schema.Check[diffReport](t, "`gsh diff`")
	schema.Check[undoReport](t, "`gsh undo`")
	schema.Check[savedCall](t, "`gsh undo --list`")
	schema.Check[forgetReport](t, "`gsh undo --forget`")
	schema.Check[previewReport](t, "`gsh preview`")
	schema.Check[processReport](t, "`gsh ps`")
	schema.Check[stopReport](t, "`gsh stop`")
	schema.Check[refusalReport](t, "`gsh log --summary`")
	schema.Check[verifyReport](t, "`gsh log --verify`")
	schema.Check[collectedReport](t, "`gsh log --verify FILE`")
	schema.Check[doctor.Finding](t, "`gsh doctor`")
	schema.Check[sandboxReport](t, "`gsh sandbox`")
	schema.Check[policyReport](t, "`gsh policy show`")
	schema.Check[examplesReport](t, "`gsh policy test`")
	schema.Check[trustReport](t, "`gsh trust`")
	schema.Check[wiringReport](t, "`gsh setup`")
}

// leaves returns the subcommands that can be run.
func leaves(command *cobra.Command) (found []*cobra.Command) {
	for _, child := range command.Commands() {
		found = append(found, leaves(child)...)
	}
	if found == nil {
		return []*cobra.Command{command}
	}
	return found
}

func TestEverySubcommandThatReportsTakesJSON(t *testing.T) {
	// These print a script, a configuration or an agent's own protocol, or run another program.
	exempt := []string{"completion", "import", "hook", "rescue", "launch"}
	for _, command := range leaves(Tree()) {
		if command.Flags().Lookup("json") == nil && !slices.Contains(exempt, command.Name()) {
			t.Errorf("%s has no --json", command.CommandPath())
		}
	}
}
