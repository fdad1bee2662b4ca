// Package vars stores shell variables, with dynamic scopes and with copies for
// subshells that cost nothing until they are written to.
package vars

import (
	"maps"
	"slices"
)

// Table holds the variables of one shell. Each name leads to its innermost
// variable, which links to those that it hides.
type Table struct {
	byName map[string]*Variable
	// borrowed is set while byName belongs to the table that this is a copy of.
	borrowed bool
	// scopes[i] has depth i+1. Globals have depth 0.
	scopes []scope
	// environ caches Environ.
	environ []string
}

type scope struct {
	function bool
	names    []string
}

// NewTable returns an empty table with room for size variables.
func NewTable(size int) *Table { return &Table{byName: make(map[string]*Variable, size)} }

// Borrow returns a copy that is valid for as long as t does not change.
func (t *Table) Borrow() *Table {
	scopes := make([]scope, len(t.scopes))
	for i, s := range t.scopes {
		scopes[i].function = s.function
	}
	return &Table{byName: t.byName, borrowed: true, scopes: scopes, environ: t.environ}
}

// Clone returns an independent copy.
func (t *Table) Clone() *Table {
	clone := t.Borrow()
	for i, s := range t.scopes {
		clone.scopes[i].names = slices.Clone(s.names)
	}
	for name := range t.byName {
		for v := clone.own(name); v != nil; v = v.outer {
			v.ownElements()
		}
	}
	return clone
}

// Get returns the innermost variable of a name, or nil. It must not be changed.
func (t *Table) Get(name string) *Variable { return t.byName[name] }

// Names returns all names, sorted.
func (t *Table) Names() []string { return slices.Sorted(maps.Keys(t.byName)) }

// own makes a name's variables safe to change, and returns the innermost.
func (t *Table) own(name string) *Variable {
	if t.borrowed {
		t.byName, t.borrowed = maps.Clone(t.byName), false
	}
	head := t.byName[name]
	if head != nil && head.owner != t {
		for link := &head; *link != nil; link = &(*link).outer {
			v := **link
			v.owner, v.buffer, v.borrowed = t, nil, true
			*link = &v
		}
		t.byName[name] = head
	}
	if head != nil && head.attributes&Exported != 0 {
		t.environ = nil
	}
	return head
}

// Edit returns the innermost variable of a name for changing, or a new global.
func (t *Table) Edit(name string) *Variable {
	if v := t.own(name); v != nil {
		return v
	}
	return t.EditAt(name, 0)
}

// EditAt returns the variable of a name in the scope of the given depth for
// changing, and makes it if need be.
func (t *Table) EditAt(name string, depth int) *Variable {
	head := t.own(name)
	link := &head
	for *link != nil && (*link).depth > depth {
		link = &(*link).outer
	}
	if *link == nil || (*link).depth < depth {
		*link = &Variable{owner: t, depth: depth, outer: *link}
		if t.byName[name] = head; depth > 0 {
			t.scopes[depth-1].names = append(t.scopes[depth-1].names, name)
		}
	} else if (*link).Is(Exported) {
		t.environ = nil
	}
	return *link
}

// Remove deletes the innermost variable of a name, uncovering the next.
func (t *Table) Remove(name string) {
	switch v := t.own(name); {
	case v == nil:
	case v.outer == nil:
		delete(t.byName, name)
	default:
		t.byName[name] = v.outer
	}
}

// IsTemporary reports whether a variable was assigned for one command.
func (t *Table) IsTemporary(v *Variable) bool {
	return v != nil && v.depth > 0 && !t.IsFunction(v.depth)
}

// Promote gives the value and attributes of a temporary variable to the one
// that it hides.
func (t *Table) Promote(name string) {
	v := t.own(name)
	t.Remove(name)
	outer := t.Edit(name)
	if outer.CopyFrom(v); !t.IsTemporary(outer) {
		outer.Change(0, Marked)
	}
}

// Localize moves a temporary variable into the innermost function.
func (t *Table) Localize(name string) *Variable {
	v, depth := t.own(name), t.FunctionDepth()
	t.Remove(name)
	local := t.EditAt(name, depth)
	local.CopyFrom(v)
	return local
}

// Push opens a scope for a function's locals, or for the assignments before a
// command, and returns its depth.
func (t *Table) Push(function bool) int {
	t.scopes = append(t.scopes, scope{function: function})
	return len(t.scopes)
}

// Pop closes the scope of a depth and those inside it, if they are still open.
func (t *Table) Pop(depth int) {
	for innermost := len(t.scopes); innermost >= depth; innermost-- {
		for _, name := range t.scopes[innermost-1].names {
			if v := t.byName[name]; v != nil && v.depth == innermost {
				t.Remove(name)
			}
		}
		t.scopes = t.scopes[:innermost-1]
	}
}

// Depth returns the number of open scopes.
func (t *Table) Depth() int { return len(t.scopes) }

// IsFunction reports whether the scope of a depth is a function's.
func (t *Table) IsFunction(depth int) bool { return depth > 0 && t.scopes[depth-1].function }

// FunctionDepth returns the depth of the innermost function's scope, or 0.
func (t *Table) FunctionDepth() int {
	depth := len(t.scopes)
	for depth > 0 && !t.IsFunction(depth) {
		depth--
	}
	return depth
}

// Environ returns name=value for the exported variables. It must not be changed.
func (t *Table) Environ() []string {
	if t.environ != nil {
		return t.environ
	}
	environ := make([]string, 0, len(t.byName))
	for name, v := range t.byName {
		for v != nil && (!v.Is(Exported) || !v.set) {
			v = v.outer
		}
		if v != nil && !v.Is(AnyArray) {
			environ = append(environ, name+"="+v.text)
		}
	}
	slices.Sort(environ)
	t.environ = slices.Clip(environ)
	return t.environ
}
