//go:build unix

package interp

import (
	"cmp"
	"slices"

	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// maxReferences is how many namerefs bash follows.
const maxReferences = 8

// resolve follows namerefs. The name is empty if they lead in a circle, and the
// variable is nil if there is none. It must not be changed.
func (sh *shell) resolve(name string, subscript *tree.Subscript) (string, *tree.Subscript, *vars.Variable) {
	v := sh.vars.Get(name)
	for first, hops := name, 0; v.Is(vars.Nameref); hops++ {
		target, _ := v.Value()
		if target == "" {
			break
		}
		if target == name && v.Depth() > 0 {
			sh.warn("warning: %s: circular name reference", first)
			return name, subscript, sh.global(name)
		}
		if hops == maxReferences {
			sh.warn("warning: %s: circular name reference", first)
			return "", nil, nil
		}
		next, element, ok := tree.ParseReference(target)
		if !ok || element != nil && subscript != nil {
			return target, subscript, nil
		}
		name, subscript, v = next, cmp.Or(subscript, element), sh.vars.Get(next)
	}
	if v.Is(vars.Dynamic) {
		v = sh.dynamic(name, v)
	}
	return name, subscript, v
}

func (sh *shell) global(name string) *vars.Variable {
	v := sh.vars.Get(name)
	for v != nil && v.Depth() > 0 {
		v = v.Outer()
	}
	return v
}

func (sh *shell) variable(name string) *vars.Variable {
	_, _, v := sh.resolve(name, nil)
	return v
}

func (sh *shell) value(name string) string { return sh.valueOr(name, "") }

func (sh *shell) valueOr(name, unset string) string {
	if text, set := sh.variable(name).Value(); set {
		return text
	}
	return unset
}

// variableNames returns the names of the variables that are set, sorted.
func (sh *shell) variableNames() []string {
	return slices.DeleteFunc(sh.vars.Names(), func(name string) bool { return !sh.vars.Get(name).IsSet() })
}

// edit returns, for changing, the variable of a name that resolve gave.
func (sh *shell) edit(name string) *vars.Variable {
	v := sh.vars.Edit(name)
	if v.Is(vars.Nameref) {
		if target, _ := v.Value(); target == name {
			return sh.vars.EditAt(name, 0)
		}
	}
	return v
}

// position is a subscript's value: an index, or an associative array's key.
type position struct {
	index int64
	key   string
}

// position evaluates a subscript of v, and reports whether it is a valid one.
func (sh *shell) position(v *vars.Variable, subscript *tree.Subscript) (position, bool) {
	if v.Is(vars.Associative) {
		key := sh.text(subscript.Key())
		return position{key: key}, key != ""
	}
	if subscript.All() || subscript.Text == "" {
		return position{}, false
	}
	return indexIn(v, sh.required(sh.expandAndCalculate(subscript.Index())))
}

// indexIn counts a negative index from the end.
func indexIn(v *vars.Variable, index int64) (position, bool) {
	if index < 0 && v.Is(vars.Indexed) {
		index += v.End()
	}
	return position{index: index}, index >= 0
}

func (at position) in(v *vars.Variable) (string, bool) {
	if v.Is(vars.Associative) {
		return v.Lookup(at.key)
	}
	return v.At(at.index)
}

// cutReference splits text that names a variable or an element.
func cutReference(text string) (name string, subscript *tree.Subscript, ok bool) {
	length := tree.NameLength(text)
	switch rest := text[length:]; {
	case length == 0:
		return "", nil, false
	case rest == "":
		return text, nil, true
	case len(rest) > 2 && rest[0] == '[' && rest[len(rest)-1] == ']':
		return text[:length], tree.NewSubscript(rest[1 : len(rest)-1]), true
	}
	return "", nil, false
}

// cutArgument is cutReference for an argument of a builtin. With
// assoc_expand_once, a key is not expanded a second time.
func (sh *shell) cutArgument(text string) (name string, subscript *tree.Subscript, ok bool) {
	name, subscript, ok = cutReference(text)
	if subscript != nil && (sh.options[optAssocExpandOnce] || slices.Contains(sh.elements, text)) {
		subscript = tree.ExpandedSubscript(subscript.Text)
	}
	return name, subscript, ok
}

func isReference(text string) bool {
	_, _, ok := cutReference(text)
	return ok
}

// isSet is test -v.
func (sh *shell) isSet(reference string) bool {
	return sh.names(reference, sh.cutArgument)
}

// names reports whether reference, as cut reads it, is of something that is set.
func (sh *shell) names(reference string, cut func(string) (string, *tree.Subscript, bool)) bool {
	if n, ok := parseInteger(reference); ok {
		return n >= 0 && n <= int64(len(sh.args))
	}
	name, subscript, ok := cut(reference)
	if !ok {
		return false
	}
	if v := sh.variable(name); subscript.All() && v.Is(vars.Associative) {
		_, found := v.Lookup(subscript.Text)
		return found
	}
	return sh.operand(name, subscript).set
}
