package cli

import (
	"fmt"
	"io"

	"gsh/internal/sys/safetext"
)

func printLine(out io.Writer, format string, args ...any) {
	fmt.Fprintln(out, safetext.Line(fmt.Sprintf(format, args...)))
}
