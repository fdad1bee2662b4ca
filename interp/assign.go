//go:build unix

package interp

import (
	"slices"
	"strconv"
	"unicode"

	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// set, setReference and assign report a failure, and return false after it.
func (sh *shell) set(name, value string) bool { return sh.assign(name, nil, value, false) }

func (sh *shell) setReference(reference, value string) bool {
	name, subscript, ok := sh.cutArgument(reference)
	if !ok {
		sh.fail("`%s': not a valid identifier", reference)
		return false
	}
	return sh.assign(name, subscript, value, false)
}

func (sh *shell) assign(name string, subscript *tree.Subscript, value string, appends bool) bool {
	name, subscript, v := sh.resolve(name, subscript)
	if !sh.writable(name, v) {
		return false
	}
	switch {
	case subscript != nil:
		at, ok := sh.position(v, subscript)
		if !ok {
			sh.warn("%s: bad array subscript", subscripted(name, subscript))
			return false
		}
		sh.storeAt(sh.edit(name), at, value, appends)
	case v.Is(vars.Nameref) && !isReference(value):
		sh.warn("`%s': not a valid identifier", value)
		return false
	default:
		sh.store(sh.edit(name), value, appends)
	}
	sh.assigned(name)
	return true
}

// writable takes what resolve returned, and reports why it cannot be set.
func (sh *shell) writable(name string, v *vars.Variable) bool {
	switch {
	case v.Is(vars.ReadOnly):
		sh.warn("%s: readonly variable", name)
	case v != nil || tree.IsName(name):
		return true
	case name != "":
		sh.warn("`%s': not a valid identifier", name)
	}
	return false
}

// converting holds the attributes that change what is assigned.
const converting = vars.Integer | vars.Lower | vars.Upper | vars.Capitalized

func (sh *shell) store(v *vars.Variable, value string, appends bool) {
	switch old, _ := v.Value(); {
	case v.Is(converting):
		v.Set(sh.convert(v, old, value, appends))
	case appends:
		sh.checkSize(len(old) + len(value))
		v.Append(value)
	default:
		v.Set(value)
	}
	if sh.options[optAllexport] && !v.Is(vars.AnyArray) {
		v.Change(vars.Exported, 0)
	}
}

func (sh *shell) storeAt(v *vars.Variable, at position, value string, appends bool) {
	if appends || v.Is(converting) {
		old, _ := at.in(v)
		value = sh.convert(v, old, value, appends)
	}
	if v.Is(vars.Associative) {
		v.Store(at.key, value)
	} else {
		v.SetAt(at.index, value)
	}
}

// convert returns what v holds after an assignment.
func (sh *shell) convert(v *vars.Variable, old, value string, appends bool) string {
	if v.Is(vars.Integer) {
		number := sh.required(sh.calculate(value))
		if appends {
			number += sh.required(sh.calculate(old))
		}
		return strconv.FormatInt(number, 10)
	}
	if appends {
		sh.checkSize(len(old) + len(value))
		value = old + value
	}
	switch {
	case v.Is(vars.Upper):
		return sh.recase(value, unicode.ToUpper, true, nil)
	case v.Is(vars.Lower):
		return sh.recase(value, unicode.ToLower, true, nil)
	case v.Is(vars.Capitalized):
		return sh.recase(sh.recase(value, unicode.ToLower, true, nil), unicode.ToUpper, false, nil)
	}
	return value
}

// assignWord runs an assignment that stands alone.
func (sh *shell) assignWord(word *tree.Word) bool {
	a := word.Assign
	if !a.IsList {
		value := sh.text(a.Value)
		if sh.options[optXtrace] {
			sh.trace(word.Text[:len(word.Text)-len(a.Value.Text)] + tracedValue(value))
		}
		return sh.assign(a.Name, a.Subscript, value, a.Append)
	}
	if a.Subscript != nil {
		sh.warn("%s: cannot assign list to array member", subscripted(a.Name, a.Subscript))
		return false
	}
	if sh.options[optXtrace] {
		sh.trace((&tree.Stmt{Command: &tree.Simple{Assigns: []*tree.Word{word}}}).String())
	}
	return sh.assignList(a.Name, sh.expandList(a.List, sh.variable(a.Name).Is(vars.Associative)), a.Append)
}

// listItem is an expanded element of name=(...).
type listItem struct {
	value string
	// subscript is expanded, but not yet evaluated.
	subscript             string
	hasSubscript, appends bool
}

// expandList expands the list of an indexed array, or of a keyed one.
func (sh *shell) expandList(list []tree.Element, keyed bool) []listItem {
	items := make([]listItem, 0, len(list))
	var fields []string
	for _, element := range list {
		switch {
		case keyed && list[0].Subscript != nil && element.Subscript != nil, !keyed && element.Subscript != nil && !element.Word.Braces:
			items = append(items, listItem{
				subscript: sh.text(element.Subscript.Key()), value: sh.text(element.Value), hasSubscript: true, appends: element.Append,
			})
		case keyed:
			items = append(items, listItem{value: sh.text(element.Word)})
		default:
			fields = sh.appendFields(fields[:0], element.Word)
			if items = slices.Grow(items, len(fields)); len(items)+len(fields) > maxFields {
				sh.overLimit("expansion: more than %d words", maxFields)
			}
			for _, field := range fields {
				items = append(items, listItem{value: field})
			}
		}
	}
	return items
}

func (sh *shell) assignList(name string, items []listItem, appends bool) bool {
	name, subscript, v := sh.resolve(name, nil)
	if subscript != nil {
		sh.warn("`%s': not a valid identifier", subscripted(name, subscript))
		return false
	}
	if !sh.writable(name, v) {
		return false
	}
	sh.storeList(name, sh.edit(name), items, appends)
	sh.assigned(name)
	return true
}

// setArray makes a variable an indexed array of values.
func (sh *shell) setArray(name string, values []string) bool {
	items := make([]listItem, len(values))
	for i, value := range values {
		items[i].value = value
	}
	return sh.assignList(name, items, false)
}

func (sh *shell) storeList(name string, v *vars.Variable, items []listItem, appends bool) {
	if !v.Is(vars.Associative) {
		v.Change(vars.Indexed, vars.Nameref)
	}
	before := *v
	if !appends || !v.IsSet() {
		v.Clear()
	}
	if v.Is(vars.Associative) {
		sh.storeKeyed(name, v, &before, items)
		return
	}
	next := v.End()
	if next+int64(len(items)) > maxFields && v.Len()+len(items) > maxFields {
		sh.overLimit("%s: more than %d elements", name, maxFields)
	}
	for _, item := range items {
		at := position{index: next}
		if item.hasSubscript {
			var ok bool
			if at, ok = indexIn(v, sh.required(sh.calculate(item.subscript))); !ok || item.subscript == "" {
				sh.warn("[%s]=%s: bad array subscript", item.subscript, item.value)
				continue
			}
		}
		sh.storeAt(v, at, item.value, item.appends)
		next = at.index + 1
	}
}

// storeKeyed takes [key]=value items, or keys and values by turns. [key]+=
// appends to what the array held before.
func (sh *shell) storeKeyed(name string, v, before *vars.Variable, items []listItem) {
	byTurns := len(items) > 0 && !items[0].hasSubscript
	for i := 0; i < len(items); i++ {
		item := items[i]
		if byTurns {
			item = listItem{subscript: item.value, hasSubscript: true}
			if i++; i < len(items) {
				item.value = items[i].value
			}
		}
		switch old, _ := before.Lookup(item.subscript); {
		case !item.hasSubscript:
			sh.warn("%s: %s: must use subscript when assigning associative array", name, item.value)
		case item.subscript == "":
			sh.warn("[\"\"]=%s: bad array subscript", item.value)
		default:
			v.Store(item.subscript, sh.convert(v, old, item.value, item.appends))
		}
	}
}

// export sets a variable of the shell's own and exports it.
func (sh *shell) export(name, value string) {
	v := sh.vars.Edit(name)
	v.Set(value)
	v.Change(vars.Exported, 0)
}

func builtinUnset(sh *shell, f flagSet, args []string) (status int) {
	switch {
	case f.has('f') && f.has('v'):
		return sh.fail("cannot simultaneously unset a function and a variable")
	}
	for _, arg := range args {
		name, subscript, valid := sh.cutArgument(arg)
		switch {
		case f.has('f'), !f.has('v') && subscript == nil && sh.vars.Get(name) == nil:
			if function := sh.functions.m[arg]; function != nil && function.attributes&vars.ReadOnly != 0 {
				status = sh.fail("%s: cannot unset: readonly function", arg)
			} else {
				sh.functions.remove(arg)
			}
		case !valid:
			status = sh.misused(sh.fail("`%s': not a valid identifier", arg))
		case f.has('n'):
			if sh.vars.Get(name).Is(vars.Nameref) {
				status |= sh.unset(name, nil, sh.vars.Get(name))
			}
		default:
			status |= sh.unset(sh.resolve(name, subscript))
		}
	}
	return status
}

func (sh *shell) unset(name string, subscript *tree.Subscript, v *vars.Variable) int {
	switch {
	case v == nil:
		return 0
	case v.Is(vars.ReadOnly):
		return sh.misused(sh.fail("%s: cannot unset: readonly variable", name))
	case subscript == nil:
		sh.unsetVariable(name)
		return 0
	case subscript.All() && v.Is(vars.Indexed):
		sh.edit(name).Clear()
		return 0
	}
	at, ok := sh.position(v, subscript)
	switch sh.builtin = "unset"; {
	case !ok && !v.Is(vars.Associative):
		return sh.fail("[%s]: bad array subscript", subscript.Text)
	case v.Is(vars.Associative):
		sh.edit(name).Delete(at.key)
	case v.Is(vars.Indexed):
		sh.edit(name).DeleteAt(at.index)
	case at.index == 0:
		sh.unsetVariable(name)
	default:
		return sh.fail("%s: not an array variable", name)
	}
	return 0
}

// unsetVariable leaves a function's own local in place, without a value. Any
// other variable goes, and uncovers the one that it hid.
func (sh *shell) unsetVariable(name string) {
	v := sh.vars.Get(name)
	if v == nil {
		return
	}
	if depth := v.Depth(); sh.vars.IsFunction(depth) && (depth == sh.vars.FunctionDepth() || sh.options[optLocalvarUnset]) {
		sh.vars.Edit(name).Unset()
	} else {
		sh.vars.Remove(name)
	}
	sh.assigned(name)
}
