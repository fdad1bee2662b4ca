package walk

import (
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

// Builtins lists the commands that the shell carries out itself.
const Builtins = ". : [ alias bg bind break builtin caller cd command compgen complete compopt continue declare dirs disown " +
	"echo enable eval exec exit export false fc fg getopts hash help history jobs kill let local logout mapfile popd " +
	"printf pushd pwd read readarray readonly return set shift shopt source suspend test times trap true type typeset " +
	"ulimit umask unalias unset wait"

// unreachable is the doubt about what follows exit, return, break or continue.
const unreachable = 1000

// builtin applies a builtin's effect on the shell.
func (w *walker) builtin(c *facts.Command, s state, around streams) outcome {
	args := c.Rest()
	switch c.Program {
	case "cd":
		return w.changeDir(argv.Parse(args, ""), s)
	case "pushd":
		if len(args) != 1 || strings.ContainsAny(args[0][:min(1, len(args[0]))], "+-") {
			s.dir, s.pushed = argv.Unknown, nil
			break
		}
		result := w.changeDir(argv.Parse(args, ""), s)
		result.ok.pushed = append([]string{s.dir}, s.pushed...)
		return result
	case "popd":
		if len(args) > 0 || len(s.pushed) == 0 {
			s.dir, s.pushed = argv.Unknown, nil
		} else {
			s.dir, s.pushed = s.pushed[0], s.pushed[1:]
		}
	case "exit":
		s.doubt += unreachable
	case "return", "break", "continue":
		s.doubt++
	case "eval":
		return w.script(c.Code, s, around)
	case "trap":
		// The action runs later, when variables and the directory may differ.
		later := s
		later.forget()
		later.dir = argv.Unknown
		w.script(c.Code, later, around)
	case "source", ".":
		if c.Role != facts.Opaque && c.Code != "" {
			return w.script(c.Code, s, around)
		}
		if s.unsetUnknown = true; !facts.IsAgentSnapshot(argv.At(args, 0)) {
			s.forget()
		}
	case "exec":
		s.outputRedirected = s.outputRedirected || !around.toCaller
	case "set":
		setOptions(args, &s)
	case "shopt":
		s.setShopts(argv.Parse(args, ""))
	case "shift":
		if len(args) > 0 || !argv.AllKnown(s.args) {
			s.args = unknown
		} else {
			s.args = argv.From(s.args, 1)
		}
	case "unset":
		o := argv.Parse(args, "")
		for _, name := range o.Operands {
			if o.Has("-f") {
				delete(w.functions, name)
			} else {
				s.set(name)
			}
		}
	case "read":
		read(argv.Parse(args, "-a -d -i -n -N -p -t -u"), around.input.Read(false), &s)
	case "printf":
		if argv.At(args, 0) == "-v" {
			value, _, _ := strings.Cut(formatted(argv.From(args, 2)), "\x00")
			s.set(argv.At(args, 1), showMarks(value))
		}
	case "mapfile", "readarray", "getopts", "wait", "let", "export", "declare", "typeset", "local", "readonly":
		for _, arg := range args {
			if name, _, _ := strings.Cut(arg, "="); !argv.IsFlag(name) {
				s.set(name, argv.Unknown)
			}
		}
	}
	return same(s, w.output(c, &s))
}

// changeDir knows that a cd to a missing folder leaves the shell where it was.
func (w *walker) changeDir(o argv.Options, s state) outcome {
	target := o.Operand(0)
	switch {
	case len(o.Operands) == 0:
		target = s.get("HOME")
	case target == "-":
		target = s.get("OLDPWD")
	}
	moved := s
	moved.set("OLDPWD", s.dir)
	moved.dir = facts.Abs(s.dir, target)
	cdPath := s.get("CDPATH")
	if strings.HasPrefix(target, "\x00") || cdPath != "" && argv.Known(cdPath) && !strings.HasPrefix(target, "/") {
		moved.dir = argv.Unknown
	}
	moved.dir = facts.Real(moved.dir)
	nothing := facts.Text("")
	switch {
	case !argv.Known(moved.dir), w.host != facts.Local, fsys.WithinAny(moved.dir, w.Earlier.Made), fsys.IsDir(moved.dir):
		return outcome{moved, s.doubted(1), nothing}
	case w.Earlier.Changed:
		return outcome{moved, s, nothing}
	}
	return outcome{moved.doubted(1), s, nothing}
}

func setOptions(args []string, s *state) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" || !argv.IsFlag(arg) && !strings.HasPrefix(arg, "+") {
			if s.args = args[i:]; arg == "--" {
				s.args = args[i+1:]
			}
			return
		}
		on, long := arg[0] == '-', ""
		if strings.HasSuffix(arg, "o") {
			i++
			long = argv.At(args, i)
		}
		if strings.Contains(arg, "e") || long == "errexit" {
			s.stopsOnError = on
		}
		if strings.Contains(arg, "u") || long == "nounset" {
			s.stopsOnUnset = on
		}
		if strings.Contains(arg, "f") || long == "noglob" {
			s.noGlob = on
		}
	}
}

func read(o argv.Options, input string, s *state) {
	line := strings.TrimSuffix(input, "\n")
	if len(o.Operands) != 1 || !o.Only("-r -d") || strings.Contains(line, "\n") || line == "" {
		line = taint(input)
	}
	for _, name := range append(o.Values("-a"), o.Operands...) {
		s.set(name, line)
	}
}
