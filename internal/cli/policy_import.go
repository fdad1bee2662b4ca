package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"gsh/internal/cli/ruleimport"
	"gsh/internal/site"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
)

func newPolicyImportCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import FILE",
		Short: "Convert another tool's permissions to gsh's configuration",
		Long: `Convert Claude Code's settings.json, PatchPal's permissions.json or a JSON
sandbox block in Lime's spelling. FILE may be - for standard input.

The result is printed for you to read and add to your configuration; no file is
changed. What could not be carried over is listed on standard error.`,
		Args: cobra.ExactArgs(1),
		RunE: withSite(site.Here, func(command *cobra.Command, here *site.Site, args []string) error {
			content, err := readInput(args[0], command.InOrStdin())
			if err != nil {
				return fmt.Errorf("cannot read %s: %w", safetext.Line(args[0]), err)
			}
			result, err := ruleimport.Convert(args[0], content, here.User)
			if err != nil {
				return err
			}
			for _, line := range result.Changed {
				fmt.Fprintln(command.ErrOrStderr(), "gsh: differs:", line)
			}
			for _, line := range result.Dropped {
				fmt.Fprintln(command.ErrOrStderr(), "gsh: not carried over:", line)
			}
			_, err = io.WriteString(command.OutOrStdout(), result.TOML)
			return err
		}),
	}
}

// readInput reads a file, a pipe such as <(jq ...), or stdin for "-".
func readInput(path string, stdin io.Reader) ([]byte, error) {
	if path == "-" {
		return fsys.ReadAll(stdin, fsys.SmallFile)
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return fsys.ReadEdited(path)
	}
	pipe, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	return fsys.ReadAll(pipe, fsys.SmallFile)
}
