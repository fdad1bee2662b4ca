//go:build unix

package interp

import (
	"fmt"
	"strings"

	"gsh/internal/parse"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// declarer is what one declare, local, export or readonly asks for.
type declarer struct {
	sh          *shell
	add, remove vars.Attributes
	// local makes variables in the running function, and global outside all.
	local, global bool
	inherits      bool
	written
}

func (sh *shell) newDeclarer(f flagSet) declarer {
	d := declarer{sh: sh, written: sh.written, global: f.has('g'), inherits: f.has('I') || sh.options[optLocalvarInherit]}
	for _, given := range f {
		if at := strings.IndexByte(vars.Letters, given.letter); at >= 0 && given.off {
			d.remove |= 1 << at
		} else if at >= 0 {
			d.add |= 1 << at
		}
	}
	const cases = vars.Lower | vars.Upper | vars.Capitalized
	if chosen := d.add & cases; chosen&(chosen-1) != 0 {
		d.remove |= cases
	} else if chosen != 0 {
		d.remove |= cases &^ chosen
	}
	if d.add &^= d.remove; d.add&vars.Nameref != 0 {
		d.remove |= converting &^ d.add
	}
	return d
}

const declareFlags = "+aAcfFgiIlnprtux"

// builtinLocal refuses to run outside a function, whatever its options.
func builtinLocal(sh *shell, _ flagSet, args []string) int {
	if sh.vars.FunctionDepth() == 0 {
		return sh.fail("can only be used in a function")
	}
	return builtin{builtinDeclare, declareFlags}.call(sh, args)
}

func builtinDeclare(sh *shell, f flagSet, args []string) int {
	d := sh.newDeclarer(f)
	d.local = !d.global && sh.vars.FunctionDepth() > 0
	switch {
	case f.has('f') || f.has('F'):
		return d.functions(args, f.has('F'), f.has('p'))
	case len(args) == 0 && sh.builtin == "local":
		return sh.listDeclarations(func(v *vars.Variable) bool { return v.Depth() == sh.vars.FunctionDepth() })
	case len(args) == 0 && len(f) == 0:
		return sh.listVariables()
	case len(args) == 0:
		return d.list()
	case f.has('p'):
		return sh.printDeclarations(args)
	}
	return d.all(args)
}

func builtinExport(sh *shell, f flagSet, args []string) int {
	return sh.mark(f, args, vars.Exported)
}

func builtinReadonly(sh *shell, f flagSet, args []string) int {
	return sh.mark(f, args, vars.ReadOnly)
}

// mark is export and readonly, which never make a local.
func (sh *shell) mark(f flagSet, args []string, attribute vars.Attributes) int {
	d := sh.newDeclarer(f)
	if d.add, d.remove = d.add&^vars.Nameref, 0; !f.has('n') {
		d.add |= attribute
	} else {
		d.remove = attribute &^ vars.ReadOnly
	}
	switch {
	case f.has('f'):
		return d.functions(args, false, false)
	case len(args) == 0:
		d.add |= attribute
		return d.list()
	}
	if status := d.all(args); status != 0 {
		return sh.misused(status)
	}
	return 0
}

// marking reports whether the running builtin is export or readonly.
func (sh *shell) marking() bool { return sh.builtin == "export" || sh.builtin == "readonly" }

func (d *declarer) list() int {
	kinds, others := d.add&vars.AnyArray, d.add&^vars.AnyArray
	return d.sh.listDeclarations(func(v *vars.Variable) bool {
		return (kinds == 0 || v.Is(kinds)) && (others == 0 || v.Is(others))
	})
}

func (d *declarer) all(args []string) (status int) {
	builtin := d.sh.builtin
	for _, arg := range args {
		if d.sh.builtin = builtin; arg == "-" && d.local {
			d.sh.saveOptions()
		} else {
			status |= d.one(arg)
		}
	}
	return status
}

// declared is an argument of declare, taken apart.
type declared struct {
	name              string
	subscript         *tree.Subscript
	value             string
	hasValue, appends bool
}

func parseDeclared(arg string) (a declared, ok bool) {
	end := tree.NameLength(arg)
	if end > 0 && strings.HasPrefix(arg[end:], "[") {
		if end = parse.Matching(arg, end, '[', ']'); end < 0 {
			return a, false
		}
	}
	rest, appends := strings.CutPrefix(arg[end:], "+")
	a.value, a.hasValue = strings.CutPrefix(rest, "=")
	a.name, a.subscript, ok = cutReference(arg[:end])
	a.appends = appends
	return a, ok && (a.hasValue || end == len(arg))
}

func (d *declarer) one(arg string) int {
	sh := d.sh
	a, ok := parseDeclared(arg)
	marks := sh.marking()
	if !ok || a.subscript != nil && marks {
		return sh.fail("`%s': not a valid identifier", arg)
	}
	if d.add&vars.Nameref != 0 && !d.validReference(a) {
		return 1
	}
	if marks && !a.hasValue && d.add == 0 && sh.vars.Get(a.name) == nil {
		return 0
	}
	if reference := sh.vars.Get(a.name); d.remove&vars.Nameref != 0 && reference.Is(vars.Nameref) && d.reaches(reference) {
		return d.detach(arg, a, reference)
	}
	v := d.find(&a)
	if v == nil || !d.allowed(a, v, marks) {
		return 1
	}
	add := d.add
	if marks && !a.hasValue {
		add &^= vars.AnyArray
	}
	if add&vars.Associative != 0 {
		add &^= vars.Indexed
	} else if a.subscript != nil && !v.Is(vars.Associative) {
		add |= vars.Indexed
	}
	if add&vars.AnyArray != 0 {
		v.Change(0, vars.Nameref)
	}
	if v.Change(add&^vars.ReadOnly, d.remove); a.hasValue && !d.store(arg, a, v) {
		return 1
	}
	if v.Change(add&vars.ReadOnly, 0); add&(vars.Exported|vars.ReadOnly) != 0 && sh.vars.IsTemporary(v) {
		v.Change(vars.Marked, 0)
	}
	if a.hasValue || a.name == "OPTIND" {
		sh.assigned(a.name)
	}
	return 0
}

// reaches reports whether the declaration is of v itself, not of a new local.
func (d *declarer) reaches(v *vars.Variable) bool {
	return !d.local || v.Depth() == d.sh.vars.FunctionDepth()
}

// detach is +n. What else it asks for goes to the variable referred to.
func (d *declarer) detach(arg string, a declared, reference *vars.Variable) (status int) {
	if reference.Is(vars.ReadOnly) && reference.IsSet() {
		return d.sh.fail("%s: readonly variable", a.name)
	}
	rest := *d
	if rest.remove &^= vars.Nameref; a.hasValue || rest.add|rest.remove != 0 {
		status = rest.one(arg)
	}
	d.sh.vars.Edit(a.name).Change(0, vars.Nameref)
	return status
}

func (d *declarer) validReference(a declared) bool {
	sh := d.sh
	v := sh.vars.Get(a.name)
	if v != nil && !d.reaches(v) {
		v = nil
	}
	old, set := v.Value()
	if a.appends {
		a.value = old + a.value
	}
	target, _, valid := cutReference(a.value)
	switch {
	case a.subscript != nil, v.Is(vars.AnyArray):
		sh.fail("%s: reference variable cannot be an array", subscripted(a.name, a.subscript))
	case !a.hasValue && set && !isReference(old):
		sh.fail("`%s': invalid variable name for name reference", old)
	case v.Is(vars.ReadOnly) && !v.Is(vars.Nameref):
		sh.fail("%s: readonly variable", a.name)
	case !a.hasValue:
		return true
	case a.value == "":
		sh.fail("`': not a valid identifier")
	case !valid:
		sh.fail("`%s': invalid variable name for name reference", a.value)
	case target == a.name && !d.local:
		sh.fail("%s: nameref variable self references not allowed", a.name)
	case target == a.name:
		sh.fail("warning: %s: circular name reference", a.name)
		return true
	default:
		return true
	}
	return false
}

// find returns the variable to change, which it makes if need be.
func (d *declarer) find(a *declared) *vars.Variable {
	sh := d.sh
	outer, depth := sh.vars.Get(a.name), sh.vars.FunctionDepth()
	if d.local && outer.Is(vars.Nameref) && d.reaches(outer) && d.add&vars.Nameref == 0 {
		// It is the variable referred to that becomes local.
		if a.name, a.subscript, _ = sh.resolve(a.name, a.subscript); !tree.IsName(a.name) {
			return nil
		}
		outer = sh.vars.Get(a.name)
	}
	switch {
	case d.global && !sh.global(a.name).Is(vars.Nameref), d.global && (d.add|d.remove)&vars.Nameref != 0:
		return sh.vars.EditAt(a.name, 0)
	case d.local && (outer == nil || outer.Depth() != depth):
		if outer.Is(vars.ReadOnly) && outer.Depth() == 0 {
			sh.fail("%s: readonly variable", a.name)
			return nil
		}
		// An assignment before local, or before the function's name, becomes the local.
		switch temporary := sh.vars.IsTemporary(outer); {
		case temporary && (outer.Depth() == d.prefixScope || outer.Depth() == depth-1):
			return sh.vars.Localize(a.name)
		case temporary && outer.Depth() > depth:
			return sh.vars.Edit(a.name)
		}
		v := sh.vars.EditAt(a.name, depth)
		if outer != nil && !outer.Is(vars.Dynamic) && (d.inherits || sh.vars.IsTemporary(outer)) {
			v.CopyFrom(outer)
		}
		v.Change(outer.Attributes()&vars.Exported, 0)
		return v
	case (d.add|d.remove)&vars.Nameref != 0:
		return sh.vars.Edit(a.name)
	}
	if a.name, a.subscript, _ = sh.resolve(a.name, a.subscript); !tree.IsName(a.name) {
		return nil
	}
	return sh.edit(a.name)
}

func (d *declarer) allowed(a declared, v *vars.Variable, marks bool) bool {
	sh := d.sh
	switch {
	case v.Is(vars.ReadOnly) && a.hasValue && marks && (d.add&vars.AnyArray == 0 || d.lists != nil):
		sh.warn("%s: readonly variable", a.name)
	case v.Is(vars.ReadOnly) && (a.hasValue || d.remove&vars.ReadOnly != 0):
		sh.fail("%s: readonly variable", a.name)
	case v.Is(d.remove & vars.AnyArray):
		sh.fail("%s: cannot destroy array variables in this way", a.name)
	case v.Is(vars.Indexed) && d.add&vars.Associative != 0:
		sh.fail("%s: cannot convert indexed to associative array", a.name)
	case v.Is(vars.Associative) && d.add&vars.Indexed != 0:
		sh.fail("%s: cannot convert associative to indexed array", a.name)
	default:
		return true
	}
	return false
}

func (d *declarer) store(arg string, a declared, v *vars.Variable) bool {
	sh := d.sh
	items, isList := d.lists[arg]
	asked := d.add&vars.AnyArray != 0
	if !isList && (asked || a.subscript == nil && v.Is(vars.AnyArray) && !sh.marking()) {
		// A list in quotes, as declare -p once printed them, is expanded now.
		var list []tree.Element
		if list, isList = tree.ParseList(a.value); isList {
			items = sh.expandList(list, v.Is(vars.Associative))
		}
	}
	switch {
	case isList:
		sh.storeList(a.name, v, items, a.appends)
	case a.subscript != nil:
		at, ok := sh.position(v, a.subscript)
		if !ok {
			sh.warn("%s: bad array subscript", subscripted(a.name, a.subscript))
			return false
		}
		sh.storeAt(v, at, a.value, a.appends)
	case v.Is(vars.Nameref) && !a.appends && !isReference(a.value):
		sh.fail("`%s': invalid variable name for name reference", a.value)
		return false
	default:
		sh.store(v, a.value, a.appends)
	}
	return true
}

// functions changes the attributes of functions, or prints them.
func (d *declarer) functions(names []string, onlyNames, verbose bool) (status int) {
	sh := d.sh
	const possible = vars.ReadOnly | vars.Traced | vars.Exported
	if senseless := d.add & (vars.AnyArray | vars.Integer | vars.Nameref); senseless != 0 && !verbose {
		return sh.fail("-%.1s: invalid option", senseless)
	}
	var out strings.Builder
	listing, changes := len(names) == 0, (d.add|d.remove)&possible != 0 && !verbose
	if listing {
		names = sortedKeys(sh.functions.m)
	}
	for _, name := range names {
		switch f := sh.functions.m[name]; {
		case strings.Contains(name, "=") && f == nil:
			status = sh.fail("cannot use `-f' to make functions")
		case f == nil && sh.marking():
			status = sh.fail("%s: not a function", name)
		case f == nil && verbose:
			status = sh.fail("%s: not found", name)
		case f == nil:
			status = 1
		case listing && d.add&possible != 0 && f.attributes&d.add == 0:
		case !listing && changes && f.attributes&d.remove&vars.ReadOnly != 0:
			status = sh.fail("%s: readonly function", name)
		case !listing && changes && d.add&vars.Exported != 0 && strings.ContainsAny(name, "=/"):
			status = sh.fail("%s: cannot export", name)
		case !listing && changes:
			changed := *f
			changed.attributes = f.attributes&^d.remove | d.add&possible
			sh.setFunction(name, &changed)
		case onlyNames && (listing || verbose):
			fmt.Fprintf(&out, "declare -f%s %s\n", f.attributes, name)
		case onlyNames && sh.options[optExtdebug]:
			fmt.Fprintf(&out, "%s %d %s\n", name, f.line, f.source)
		case onlyNames:
			out.WriteString(name + "\n")
		default:
			if out.WriteString(f.describe(name)); f.attributes != 0 && (listing || verbose) {
				fmt.Fprintf(&out, "declare -f%s %s\n", f.attributes, name)
			}
		}
	}
	return max(status, sh.print(out.String()))
}
