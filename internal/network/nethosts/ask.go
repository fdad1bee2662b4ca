package nethosts

import (
	"fmt"
	"path/filepath"

	"gsh/internal/network/credential"
	"gsh/internal/sys/environ"
)

// Installed returns the path of a program that commands cannot have written, and
// an environment that leads it to nothing that they can. A bare name is looked up.
func Installed(home, workspaceRoot string, env environ.List, program string) (path string, clean environ.List, err error) {
	m := newMachine(home, workspaceRoot, env)
	if path = program; !filepath.IsAbs(program) {
		if path = m.find(program); path == "" {
			return "", nil, fmt.Errorf("%s is not installed outside the workspace", program)
		}
	}
	return path, m.env, nil
}

// Ask runs an Installed program that prints a secret. The printer's Env adds to the user's.
func Ask(home, workspaceRoot string, env environ.List, printer credential.Printer) (string, error) {
	path, clean, err := Installed(home, workspaceRoot, env, printer.Path)
	if err != nil {
		return "", err
	}
	printer.Path, printer.Env = path, append(clean, printer.Env...)
	return printer.Run()
}
