//go:build unix

package interp

import (
	"strings"
	"sync"

	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// function is a shell function. It is replaced, never changed.
type function struct {
	// definition returns nil for text from another process that does not parse.
	definition func() *tree.Function
	// text is the definition as it travels in the environment.
	text       func() string
	source     string
	line       int
	attributes vars.Attributes
}

// frame is a running function or sourced file.
type frame struct {
	name, source string
	// line is where it was called from.
	line     int
	function bool
	args     []string
}

func (sh *shell) define(c *tree.Function) int {
	if strings.ContainsAny(c.Name, "$`'\"\\") || sh.options[optPosix] && !tree.IsName(c.Name) {
		if sh.warn("`%s': not a valid identifier", c.Name); sh.options[optPosix] && !sh.interactive {
			sh.exit(2)
		}
		return 1
	}
	if sh.options[optPosix] && isSpecialBuiltin(c.Name) {
		sh.warn("`%s': is a special builtin", c.Name)
		sh.exit(2)
	}
	f := &function{definition: func() *tree.Function { return c }, text: sync.OnceValue(c.Exported), source: sh.sourceName(), line: c.Line}
	if old := sh.functions.m[c.Name]; old != nil {
		if f.attributes = old.attributes; f.attributes&vars.ReadOnly != 0 {
			sh.warn("%s: readonly function", c.Name)
			return 1
		}
	}
	if sh.options[optAllexport] {
		f.attributes |= vars.Exported
	}
	sh.setFunction(c.Name, f)
	return 0
}

func (sh *shell) setFunction(name string, f *function) {
	sh.exportsFunctions = sh.exportsFunctions || f.attributes&vars.Exported != 0
	sh.functions.set(name, f)
}

func (sh *shell) sourceName() string {
	switch {
	case len(sh.frames) > 0:
		return sh.frames[len(sh.frames)-1].source
	case sh.proc.config.Invocation.HasCommand:
		return "environment"
	}
	return "main"
}

// importFunction reads what Exported wrote. Anything but one definition is
// rejected, so that no command can ride along in the environment.
func importFunction(name, text, source string, line int, attributes vars.Attributes) *function {
	definition := sync.OnceValue(func() *tree.Function {
		list, err := parseAll("f "+text, line, nil)
		if err != nil || len(list) != 1 || list[0].Background {
			return nil
		}
		f, ok := list[0].Command.(*tree.Function)
		if ok {
			f.Name = name
		}
		return f
	})
	return &function{definition, func() string { return text }, source, line, attributes}
}

func (sh *shell) enter() {
	if sh.calls++; sh.calls > maxCalls {
		sh.overLimit("maximum nesting level exceeded (%d)", maxCalls)
	}
}

func (sh *shell) call(f *function, args []string) int {
	if limit, ok := parseInteger(sh.value("FUNCNEST")); ok && limit > 0 && int64(sh.functionDepth()) >= limit {
		sh.abort("%s: maximum function nesting level exceeded (%d)", args[0], limit)
	}
	definition := f.definition()
	if definition == nil {
		sh.abort("%s: the function's definition does not parse", args[0])
	}
	sh.enter()
	outerArgs, loops, line := sh.args, sh.loops, sh.line
	sh.frames = append(sh.frames, frame{name: args[0], source: f.source, line: line, function: true, args: args[1:]})
	sh.args, sh.loops = args[1:], 0
	depth := sh.vars.Push(true)
	optionIndex, optionOffset := sh.optionIndex, sh.optionOffset
	var hidden map[int]string
	if len(sh.traps.m) > 0 {
		hidden = sh.hideTraps(f.attributes&vars.Traced != 0)
	}
	defer func() {
		sh.restoreOptions()
		if optionOffset > 0 || sh.optionOffset > 0 {
			if v := sh.vars.Get("OPTIND"); v != nil && v.Depth() == depth {
				sh.optionIndex, sh.optionOffset = optionIndex, optionOffset
			}
		}
		sh.vars.Pop(depth)
		sh.frames, sh.args, sh.loops, sh.line = sh.frames[:len(sh.frames)-1], outerArgs, loops, line
		sh.calls--
		sh.revealTraps(hidden)
	}()
	if len(sh.traps.m) > 0 {
		sh.line = definition.Body().Line
		sh.announce(sh.current)
	}
	sh.stmt(definition.Body(), false)
	sh.line = definition.Body().Line
	sh.returned()
	return sh.status
}

// returned ends a function or a sourced file.
func (sh *shell) returned() {
	if sh.flow == flowReturn {
		sh.flow = flowOn
	}
	if len(sh.traps.m) > 0 {
		if sh.runTrap(trapReturn); sh.flow == flowReturn {
			sh.flow = flowOn
		}
	}
}

func (sh *shell) functionDepth() (depth int) {
	for _, f := range sh.frames {
		if f.function {
			depth++
		}
	}
	return depth
}
