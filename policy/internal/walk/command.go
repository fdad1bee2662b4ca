package walk

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/inline"
	"gsh/policy/internal/packs"
	"gsh/policy/internal/wrap"
)

// invocation is a simple command before unwrapping.
type invocation struct {
	args       []string
	path, text string
}

func (w *walker) simple(call *syntax.CallExpr, s state, around streams) outcome {
	if len(call.Args) == 0 {
		for _, a := range call.Assigns {
			w.assignment(a, &s)
		}
		return same(s, facts.Text(""))
	}
	first := call.Args[0].Lit()
	if first == "[" || first == "test" {
		w.tested(call, &s)
	}
	w.thorough = argv.In(first, destroyers)
	args := w.fields(call.Args, &s)
	w.thorough = false
	if len(args) == 0 {
		return same(s, facts.Text(""))
	}
	inner := s
	for _, a := range call.Assigns {
		w.assignment(a, &inner)
		inner.export(a.Name.Value)
	}
	var result outcome
	if _, isFunction := w.functions[args[0]]; isFunction {
		result = w.callFunction(args, inner, around)
	} else if _, inherited := s.env.Lookup("BASH_FUNC_" + args[0] + "%%"); inherited && !packs.Names(argv.Program(args[0])) {
		result = same(inner, nil) // its commands are judged as they run
	} else {
		result = w.run(invocation{args: args, text: w.spelling(call)}, inner, around)
	}
	if first == "[" || first == "test" {
		result = afterFileTest(strings.Join(args[1:], "\n"), result)
	}
	for _, a := range call.Assigns {
		result.ok.put(a.Name.Value, s.lookup(a.Name.Value))
		result.failed.put(a.Name.Value, s.lookup(a.Name.Value))
	}
	return result
}

func (w *walker) newCall(args []string, s *state, around streams) *facts.Command {
	now := *s
	c := &facts.Command{
		Place: w.Place, Earlier: w.Earlier, Depth: w.Depth, Args: args, Dir: s.dir, Input: around.input, InputFile: around.inputFile, Host: around.host,
		FromPipe: around.fromPipe, ToCaller: around.toCaller && !s.outputRedirected, Bulk: around.bulk, Getenv: now.get, Absent: s.absent,
		Mounts: s.mounts,
	}
	if len(args) > 0 {
		c.Program = argv.Program(args[0])
	}
	return c
}

// run unwraps a command, reports it, and walks whatever it runs in turn.
func (w *walker) run(command invocation, s state, around streams) outcome {
	inner, inShell := s, true
	var chain []*facts.Command
	var script string
	for args := command.args; len(args) > 0; {
		c := w.newCall(args, &inner, around)
		c.Text, c.Builtin = command.text, inShell && argv.In(args[0], Builtins)
		if chain = append(chain, c); len(chain) == 1 {
			c.Path = command.path
		}
		wrapped, ok := wrap.Unwrap(c)
		if !ok {
			wrapped = wrap.Inner{Args: packs.Wrapped(c), Role: facts.Runner}
			c.Guessed = len(wrapped.Args) > 0
		}
		if !ok && !c.Guessed || len(chain) > maxValues {
			break
		}
		c.Role, c.SetsVariables = wrapped.Role, wrapped.SetsVariables
		inShell = c.Builtin && c.Program != "exec"
		if wrapped.Host != facts.Local {
			around.host, inner = wrapped.Host, state{dir: argv.Unknown, unsetUnknown: true, mounts: wrapped.Mounts}
		}
		for _, assignment := range wrapped.Assignments {
			inner.assign(assignment)
		}
		if wrapped.Dir != "" {
			if inner.dir = facts.Abs(inner.dir, wrapped.Dir); around.host == facts.Local {
				inner.dir = facts.Real(inner.dir)
			}
		}
		if args, script = wrapped.Args, wrapped.Script; script != "" && c.Role == facts.Transparent {
			c.Role = facts.Carrier
		}
	}
	c := chain[len(chain)-1]
	scriptArgs := w.findCode(c, &inner)
	if script != "" {
		c.Code = script
	}
	w.Judge.Command(chain)
	if c.Builtin {
		return w.builtin(c, s, around)
	}
	// Below the shell, each local program is seen as it starts.
	if w.nesting >= maxNesting || w.Depth != facts.Typed && around.host == facts.Local {
		return same(s, nil)
	}
	w.nesting++
	defer func() { w.nesting-- }()
	switch {
	case script != "" || argv.IsShell(c.Program) && c.Code != "":
		return same(s, w.childShell(c.Code, inner.child(scriptArgs), around))
	case c.Code != "" || c.Program == "awk":
		for _, use := range inline.Scan(c.Program, cmp.Or(c.Code, argv.Parse(c.Rest(), "-F -v -f").Operand(0))) {
			if len(use.Words) > 0 && strings.HasPrefix(use.Function, "subprocess.") {
				w.run(invocation{args: use.Words}, inner.child(nil), streams{host: around.host})
			} else if argv.In(use.Name(), "system popen execSync shell_exec passthru getoutput") ||
				strings.HasPrefix(use.Function, "subprocess.") && strings.Contains(use.After, "shell=True") {
				w.childShell(use.Argument, inner.child(nil), streams{host: around.host})
			}
		}
	case c.Program == "xargs" || c.Program == "parallel":
		w.xargs(c, inner, around)
	case c.Program == "find" || c.Program == "fd":
		w.findActions(c, inner, around)
	}
	return same(s, w.output(c, &inner))
}

func (w *walker) childShell(source string, s state, around streams) facts.Stream {
	functions := w.functions
	w.functions = nil
	output := w.script(source, s, around).output
	w.functions = functions
	return output
}

// findCode sets c.Code and c.Role for a command that runs source text, and
// returns that text's arguments.
func (w *walker) findCode(c *facts.Command, s *state) (args []string) {
	file := func(path string) string {
		if path == "" || argv.In(path, "- /dev/stdin /dev/fd/0") {
			return c.Input.Read(false)
		}
		return w.content(path, s).Read(false)
	}
	rest := c.Rest()
	switch {
	case c.Role != facts.Plain:
		return nil
	case c.Args[0] == "-": // as in uv run -
		c.Code = file("")
		return nil
	case !argv.Known(c.Args[0]):
		c.Role = facts.Opaque
		return nil
	case c.Builtin && (c.Program == "eval" || c.Program == "trap"):
		if argv.At(rest, 0) == "--" {
			rest = rest[1:]
		}
		if c.Code = strings.Join(rest, " "); c.Program == "trap" {
			c.Code = argv.At(rest, 0)
			if len(rest) < 2 || strings.HasPrefix(c.Code, "-") {
				c.Code = ""
			}
		}
	case c.Builtin && (c.Program == "source" || c.Program == "."):
		if len(rest) > 0 && !facts.IsAgentSnapshot(rest[0]) {
			c.Code = file(rest[0])
		}
	case argv.IsShell(c.Program):
		o := argv.ParseLeading(plusAsMinus(rest), "-o -O --rcfile --init-file")
		switch {
		case o.Has("-n --version --help") || c.Program == "gsh" && !o.Has("-c") && len(o.Operands) > 0:
			return nil
		case o.Has("-c"):
			c.Code, args = o.Operand(0), argv.From(o.Operands, 2)
		case o.Has("-s"):
			c.Code, args = file(""), o.Operands
		default:
			c.Code, args = file(o.Operand(0)), argv.From(o.Operands, 1)
		}
	case argv.IsInterpreter(c.Program):
		c.Code = interpreted(c, file)
		return nil
	case argv.In(c.Program, "xargs parallel"):
		c.Role = facts.Carrier
		return nil
	default:
		if strings.Contains(c.Args[0], "/") && w.content(c.Args[0], s) != nil {
			c.Code = file(c.Args[0])
		}
		return nil
	}
	if c.Role = facts.Carrier; strings.HasPrefix(strings.TrimSpace(c.Code), "\x00") {
		c.Role = facts.Opaque
	}
	return args
}

// plusAsMinus rewrites a shell's leading +o as -o, which parses alike.
func plusAsMinus(args []string) []string {
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "+") && (i == 0 || argv.IsFlag(args[i-1]) && args[i-1] != "-c") {
			args[i] = "-" + strings.ReplaceAll(arg[1:], "n", "v")
		}
	}
	return args
}

// interpreted returns the source that Python or one of its kind is given.
func interpreted(c *facts.Command, file func(path string) string) string {
	codeFlags, valued := "-e --eval", "-r -I --require --import"
	switch c.Program {
	case "python":
		codeFlags, valued = "-c", "-W -X"
	case "php":
		codeFlags, valued = "-r", "-d"
	case "perl":
		codeFlags = "-e -E"
	case "node", "bun":
		codeFlags = "-e -p --eval --print"
	case "pwsh", "powershell":
		codeFlags = "-c -Command"
	}
	o := argv.ParseLeading(c.Rest(), codeFlags+" "+valued)
	switch {
	case o.Has(codeFlags):
		return strings.Join(o.Values(codeFlags), "\n")
	case o.Has("--check --version -V -v -l -c --help") || len(o.Operands) == 0 && c.Input == nil:
		return ""
	case o.Dashes == 0:
		return file("")
	case c.Program == "deno" && o.Operand(0) == "run" && argv.HasFlag(o.Operands, "-A --allow-all") && strings.HasPrefix(o.Operands[len(o.Operands)-1], "http"):
		return argv.Downloaded
	case (c.Program == "deno" || c.Program == "bun") && o.Operand(0) == "run":
		return file(o.Operands[len(o.Operands)-1])
	}
	return file(o.Operand(0))
}
