// Gsh is a guarded shell for coding agents.
package main

import (
	"os"

	"gsh/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args[1:]))
}
