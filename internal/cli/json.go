package cli

import (
	"encoding/json"
	"io"
)

// printJSON prints one value on one line. docs/programs.md gives each subcommand's fields.
func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
