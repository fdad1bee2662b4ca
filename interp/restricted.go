//go:build unix

package interp

import (
	"strings"

	"gsh/interp/internal/vars"
)

// restrict is set -r, bash's restricted shell. It cannot be undone.
func (sh *shell) restrict() {
	sh.restricted = true
	for _, name := range [...]string{"PATH", "SHELL", "ENV", "BASH_ENV", "HISTFILE"} {
		sh.vars.Edit(name).Change(vars.ReadOnly, 0)
	}
}

// forbidsPath reports whether a restricted shell refuses a name for its slash.
func (sh *shell) forbidsPath(name string) bool { return sh.restricted && strings.Contains(name, "/") }

// unhashable says why a restricted shell will not remember a command's file, or nothing.
func (sh *shell) unhashable(file string) string {
	switch {
	case !sh.restricted:
	case sh.forbidsPath(file):
		return file + ": restricted"
	default:
		if _, executable := sh.search(file, sh.value("PATH")); !executable {
			return file + ": not found"
		}
	}
	return ""
}
