//go:build unix

package interp

import (
	"cmp"
	"strings"

	"gsh/internal/parse/quote"
	"gsh/interp/internal/vars"
)

// describe returns a function as declare -f prints it.
func (f *function) describe(name string) string {
	if definition := f.definition(); definition != nil {
		return definition.String() + "\n"
	}
	return name + " " + f.text() + "\n"
}

// declaration returns a variable as declare -p prints it.
func declaration(name string, v *vars.Variable) string {
	text := "declare -" + cmp.Or(v.Attributes().String(), "-") + " " + name
	if !v.IsSet() {
		return text
	}
	return text + "=" + quotedValue(v, quote.Double)
}

func quotedValue(v *vars.Variable, quoteScalar func(string) string) string {
	if !v.Is(vars.AnyArray) {
		text, _ := v.Value()
		return quoteScalar(text)
	}
	return "(" + pairs(v, "[", "]=") + ")"
}

// pairs lists an array's keys, each between before and after, with their values.
func pairs(v *vars.Variable, before, after string) string {
	var out strings.Builder
	values := v.Values()
	for i, key := range v.Keys() {
		out.WriteString(before + quote.Key(key) + after + quote.Double(values[i]) + " ")
	}
	if v.Is(vars.Associative) {
		return out.String()
	}
	return strings.TrimSuffix(out.String(), " ")
}

// shown returns a variable itself, even if it is a nameref.
func (sh *shell) shown(name string) *vars.Variable {
	v := sh.vars.Get(name)
	if v.Is(vars.Dynamic) {
		return sh.dynamic(name, v)
	}
	return v
}

func (sh *shell) printDeclarations(names []string) (status int) {
	for _, name := range names {
		v := sh.shown(name)
		if v == nil || sh.builtin == "local" && v.Depth() != sh.vars.FunctionDepth() {
			status = sh.fail("%s: not found", name)
		} else {
			status |= sh.print(declaration(name, v) + "\n")
		}
	}
	return status
}

func (sh *shell) listDeclarations(wanted func(*vars.Variable) bool) int {
	var out strings.Builder
	posix := sh.options[optPosix] && sh.marking()
	for _, name := range sh.vars.Names() {
		if !wanted(sh.vars.Get(name)) {
			continue
		}
		line := declaration(name, sh.shown(name))
		if posix {
			kind := sh.vars.Get(name).Attributes() & vars.AnyArray
			line = strings.TrimSuffix(sh.builtin+" -"+kind.String(), " -") + " " + strings.SplitN(line, " ", 3)[2]
		}
		out.WriteString(line + "\n")
	}
	return sh.print(out.String())
}

// listVariables is set without arguments.
func (sh *shell) listVariables() int {
	var out strings.Builder
	for _, name := range sh.variableNames() {
		if v := sh.vars.Get(name); v.Is(vars.Dynamic) && !v.Is(vars.AnyArray|vars.ReadOnly) && name != "_" {
			continue
		}
		if v := sh.shown(name); v.IsSet() {
			out.WriteString(name + "=" + quotedValue(v, listedValue) + "\n")
		}
	}
	if !sh.options[optPosix] {
		for _, name := range sortedKeys(sh.functions.m) {
			out.WriteString(sh.functions.m[name].describe(name))
		}
	}
	return sh.print(out.String())
}

func listedValue(text string) string {
	if text == "" {
		return ""
	}
	return quote.IfNeeded(text)
}
