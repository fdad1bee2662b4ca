package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"gsh/internal/wire"
)

func newDiffCommand() *cobra.Command    { return needsWSL("diff") }
func newStatusCommand() *cobra.Command  { return needsWSL("status") }
func newHookCommand() *cobra.Command    { return needsWSL("hook") }
func newLaunchCommand() *cobra.Command  { return needsWSL("launch") }
func newPreviewCommand() *cobra.Command { return needsWSL("preview") }
func newRescueCommand() *cobra.Command  { return needsWSL("rescue") }
func newUndoCommand() *cobra.Command    { return needsWSL("undo") }

// needsWSL stands in for a subcommand that has no meaning where commands cannot run.
func needsWSL(name string) *cobra.Command {
	return &cobra.Command{
		Use:                name,
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error {
			return statusError{fmt.Errorf("`gsh %s` does not work on Windows; install gsh inside WSL 2", name), wire.StatusNoGuards}
		},
	}
}
