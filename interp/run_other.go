//go:build !unix

package interp

import (
	"fmt"
	"os"
	"runtime"
)

// Run reports that the shell needs a Unix system.
func Run(Config) int {
	fmt.Fprintf(os.Stderr, "gsh: the shell does not run on %s\n", runtime.GOOS)
	return 125
}

// RunHelper reports that the shell needs a Unix system.
func RunHelper(_ []string, config Config) int { return Run(config) }
