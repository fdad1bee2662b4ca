package git

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/lists"
)

// IsProgram reports whether a path names git or one of its helpers.
func IsProgram(path string) bool {
	name := filepath.Base(path)
	return name == "git" || strings.HasPrefix(name, "git-")
}

// CommandLine is git's arguments, split at the subcommand.
type CommandLine struct {
	options []option
	// Words are the subcommand and its arguments.
	Words []string
}

type option struct{ name, value string }

// ReadCommandLine reads the arguments that follow git's name.
func ReadCommandLine(args []string) (line CommandLine) {
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, value, attached := strings.Cut(args[0], "=")
		args = args[1:]
		if !attached && len(args) > 0 && lists.In(name, "-C -c --git-dir --work-tree --namespace --config-env --attr-source") {
			value, args = args[0], args[1:]
		}
		line.options = append(line.options, option{name, value})
	}
	line.Words = slices.Clip(args)
	return line
}

// Values returns, in order, the values of the options in a space-separated list.
func (l CommandLine) Values(names string) (values []string) {
	for _, o := range l.options {
		if lists.In(o.name, names) {
			values = append(values, o.value)
		}
	}
	return values
}

// Only reports whether every option given is in a space-separated list.
func (l CommandLine) Only(names string) bool { return len(l.Values(names)) == len(l.options) }
