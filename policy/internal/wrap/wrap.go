// Package wrap finds the command inside a wrapper such as timeout, npx or
// docker exec.
package wrap

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// Inner is what a wrapper runs: a command, or else a script for a shell.
type Inner struct {
	Args   []string
	Script string
	// Assignments are NAME=value words. Dir is relative to the wrapper's, or empty.
	Assignments []string
	Dir         string
	Host        facts.Host
	Mounts      []facts.Mount
	// Role is the wrapper's own.
	Role facts.Role
	// SetsVariables is set when the wrapper adds to the environment.
	SetsVariables bool
}

// Unwrap returns what a command runs, if it is a wrapper.
func Unwrap(c *facts.Command) (Inner, bool) {
	for i := range wrappers {
		if w := &wrappers[i]; w.program == c.Program {
			if inner, ok := w.unwrap(c); ok {
				return inner, true
			}
		}
	}
	return Inner{}, false
}

// wrapper describes one way in which a program runs another.
type wrapper struct {
	program string
	// words is the subcommand, as argv.Subcommand reads it.
	words string
	// valued lists the flags that take a value. Those of chdir, script and
	// command take one too: a directory, shell source, and a program.
	valued, chdir, script, command string
	// inert lists the flags with which it runs nothing.
	inert string
	// skip counts the operands before the command.
	skip  int
	style style
	role  facts.Role
	host  facts.Host
	// fresh is set when the command gets a new container, which holds only what is mounted.
	fresh bool
}

type style int

const (
	direct      style = iota
	assigning         // NAME=value words come first
	joined            // the words are joined and read by a shell
	afterDashes       // only what follows -- is the command
	packaged          // the first word is a package, such as prisma@latest
	scriptOnly        // only the script flag names a command
	inModules         // only a tool in node_modules/.bin is a command
	known             // the word is a project's script unless the rules know it as a tool
)

func (w *wrapper) unwrap(c *facts.Command) (Inner, bool) {
	args, ok := argv.Subcommand(c.Rest(), w.words)
	if !ok {
		return Inner{}, false
	}
	valued := w.valued + " " + w.chdir + " " + w.script + " " + w.command
	if w.command != "" {
		return w.byFlag(args)
	}
	o := argv.ParseLeading(args, valued)
	if w.style == afterDashes || w.style == scriptOnly {
		o = argv.Parse(args, valued)
	}
	inner := Inner{Dir: o.Value(w.chdir), Host: w.host, Role: w.role, Script: o.Value(w.script), Args: o.Operands}
	if o.Has(w.inert) || o.Has("--help --version") {
		return inner, false
	}
	if w.host != facts.Local {
		inner.Mounts = facts.AllUnseen
	}
	if strings.HasPrefix(w.program, "docker") {
		if inner.Mounts = Mounts(c, o); !w.fresh {
			inner.Mounts = append(inner.Mounts, facts.AllUnseen...)
		}
		inner.Dir = o.Value("-w --workdir")
		inner.Assignments = slices.DeleteFunc(o.Values("-e --env"), func(word string) bool { return !argv.IsAssignment(word) })
	}
	if entrypoint := o.Value("--entrypoint"); entrypoint != "" {
		inner.Args = append([]string{entrypoint}, argv.From(o.Operands, w.skip)...)
	} else if w.skip > 0 {
		o = argv.ParseLeading(argv.From(o.Operands, w.skip), valued)
		inner.Args, inner.Script = o.Operands, inner.Script+o.Value(w.script)
	}
	switch w.style {
	case assigning:
		for len(inner.Args) > 0 && (argv.IsAssignment(inner.Args[0]) || inner.Args[0] == "-") {
			inner.Assignments, inner.Args = append(inner.Assignments, inner.Args[0]), inner.Args[1:]
		}
		inner.SetsVariables = len(inner.Assignments) > 0
		if inner.Script != "" {
			inner.Script += " " + argv.Join(inner.Args)
		}
	case joined:
		inner.Script = strings.Join(inner.Args, " ")
	case afterDashes:
		if inner.Args = nil; o.Dashes >= 0 {
			inner.Args = o.Operands[o.Dashes:]
		}
	case packaged:
		if len(inner.Args) > 0 {
			inner.Args = append([]string{packageName(inner.Args[0])}, inner.Args[1:]...)
		}
	case scriptOnly:
		inner.Args = nil
	case inModules:
		if !strings.Contains(argv.At(inner.Args, 0), "node_modules/.bin/") {
			return inner, false
		}
	case known:
		if !argv.In(argv.At(inner.Args, 0), projectTools) {
			return inner, false
		}
	}
	if inner.Script != "" {
		inner.Args = nil
	}
	return inner, len(inner.Args) > 0 || inner.Script != ""
}

// byFlag unwraps python -m MODULE and the like.
func (w *wrapper) byFlag(args []string) (Inner, bool) {
	for i, arg := range args {
		if name, ok := strings.CutPrefix(arg, w.command); ok {
			inner := Inner{Role: w.role, Args: args[i+1:]}
			if name != "" {
				inner.Args = append([]string{name}, inner.Args...)
			}
			return inner, len(inner.Args) > 0
		}
		// An interpreter's own flags end at its script.
		if argv.IsInterpreter(w.program) && (arg == "-c" || !argv.IsFlag(arg) && !argv.In(argv.At(args, i-1), w.valued)) {
			break
		}
	}
	return Inner{}, false
}

// packageName drops the registry prefix and the version of npm:tool@1 or tool==1.
func packageName(spec string) string {
	spec = strings.TrimPrefix(spec, "npm:")
	if at := strings.IndexAny(spec[min(1, len(spec)):], "@="); at >= 0 {
		return spec[:at+1]
	}
	return spec
}
