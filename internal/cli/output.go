package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"gsh/internal/sys/safetext"
)

// printJSON prints one value on one line. docs/programs.md gives each subcommand's fields.
func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// list keeps JSON from showing an empty list as null.
func list[T any](items []T) []T { return append([]T{}, items...) }

// printLine prints one line that is safe on a terminal.
func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, safetext.Line(fmt.Sprintf(format, args...)))
}
