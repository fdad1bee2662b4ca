package nethosts

import (
	"fmt"
	"path/filepath"

	"gsh/internal/network/credential"
	"gsh/internal/sys/environ"
)

// Installed returns the path of a program that commands cannot have written, and
// an environment that leads it to nothing that they can. A bare name is looked up.
func (u User) Installed(program string) (path string, clean environ.List, err error) {
	m := newMachine(u)
	if path = program; !filepath.IsAbs(program) {
		if path = m.find(program); path == "" {
			return "", nil, fmt.Errorf("%s is not installed outside the folders that commands can change", program)
		}
	}
	return path, m.env, nil
}

// CommandsCanChange reports whether a path lies in the workspace, a temp folder or a Writable one.
func (u User) CommandsCanChange(path string) bool { return newMachine(u).untrusted(path) }

// Ask runs an Installed program that prints a secret. The printer's Env adds to the user's.
func (u User) Ask(printer credential.Printer) (string, error) {
	path, clean, err := u.Installed(printer.Path)
	if err != nil {
		return "", err
	}
	printer.Path, printer.Env = path, append(clean, printer.Env...)
	return printer.Run()
}
