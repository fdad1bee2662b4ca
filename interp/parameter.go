//go:build unix

package interp

import (
	"slices"
	"strconv"
	"strings"

	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// operand is a parameter's value, for an operator to work on.
type operand struct {
	// name and subscript are where references led.
	name      string
	subscript *tree.Subscript
	variable  *vars.Variable
	set       bool
	text      string
	// words takes the place of text if isList. joined tells * from @.
	words          []string
	isList, joined bool
}

func (sh *shell) operand(name string, subscript *tree.Subscript) operand {
	o := operand{name: name, set: true}
	switch name[0] {
	case '@', '*':
		o.words, o.isList, o.joined, o.set = sh.args, true, name == "*", len(sh.args) > 0
	case '#':
		o.text = strconv.Itoa(len(sh.args))
	case '?':
		o.text = strconv.Itoa(sh.status)
	case '-':
		o.text = sh.optionLetters()
	case '$':
		o.text = strconv.Itoa(sh.proc.pid)
	case '!':
		if o.set = sh.lastJob != 0; o.set {
			o.text = strconv.Itoa(sh.lastJob)
		}
	case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		n, err := strconv.Atoi(name)
		if o.set = err == nil && n <= len(sh.args); n == 0 {
			o.text = sh.zero
		} else if o.set {
			o.text = sh.args[n-1]
		}
	default:
		o.name, o.subscript, o.variable = sh.resolve(name, subscript)
		switch v := o.variable; {
		case o.subscript == nil:
			o.text, o.set = v.Value()
		case o.subscript.All():
			o.words, o.isList, o.joined, o.set = v.Values(), true, o.subscript.Text == "*", v.Len() > 0
		default:
			o.text, o.set = sh.element(o.name, v, o.subscript)
		}
	}
	return o
}

func (sh *shell) element(name string, v *vars.Variable, subscript *tree.Subscript) (string, bool) {
	at, ok := sh.position(v, subscript)
	if !ok {
		sh.warn("%s: bad array subscript", name)
		return "", false
	}
	// The subscript may have changed the array.
	return at.in(sh.variable(name))
}

// indirect follows ${!name}.
func (sh *shell) indirect(p *tree.Param) operand {
	if v := sh.vars.Get(p.Name); v.Is(vars.Nameref) && v.IsSet() && p.Subscript == nil {
		name, subscript, _ := sh.resolve(p.Name, nil)
		return operand{name: p.Name, text: subscripted(name, subscript), set: true}
	}
	o := sh.operand(p.Name, p.Subscript)
	switch {
	case o.variable == nil && tree.IsName(p.Name):
		sh.abort("%s: invalid indirect expansion", subscripted(p.Name, p.Subscript))
	case !o.set:
		return operand{}
	case o.isList:
		o.text = strings.Join(o.words, " ")
	}
	name, subscript, ok := tree.ParseReference(o.text)
	if !ok || subscript != nil && subscript.Text == "" {
		sh.abort("%s: invalid variable name", o.text)
	}
	return sh.operand(name, subscript)
}

func subscripted(name string, subscript *tree.Subscript) string {
	if subscript == nil {
		return name
	}
	return name + "[" + subscript.Text + "]"
}

// label names a parameter in an error.
func label(p *tree.Param) string {
	switch {
	case p.Indirect:
		return "!" + subscripted(p.Name, p.Subscript)
	case !tree.IsName(p.Name) && !strings.HasPrefix(p.Text, "${"):
		return "$" + p.Name
	}
	return subscripted(p.Name, p.Subscript)
}

func (e *expander) parameter(p *tree.Param, quoted bool) {
	sh := e.sh
	var o operand
	switch {
	case p.Operator == tree.Bad:
		sh.abort("%s: bad substitution", clip(p.Text))
	case p.Operator == tree.Names:
		names := slices.DeleteFunc(sh.variableNames(), func(name string) bool { return !strings.HasPrefix(name, p.Name) })
		e.addList(names, p.Letter == '*', quoted)
		return
	case p.Operator == tree.Keys:
		e.addList(sh.variable(p.Name).Keys(), p.Subscript.Text == "*", quoted)
		return
	case p.Operator == tree.Length && p.Subscript.All():
		// Counting needs no list, which an associative array would have to sort.
		v := sh.variable(p.Name)
		if sh.options[optNounset] && !v.IsSet() {
			sh.abort("%s: unbound variable", p.Name)
		}
		e.add(strconv.Itoa(v.Len()), quoted)
		return
	case p.Indirect:
		o = sh.indirect(p)
	default:
		o = sh.operand(p.Name, p.Subscript)
	}
	if p.Operator >= tree.Default && p.Operator <= tree.Alternate {
		e.choose(p, &o, quoted)
		return
	}
	if !o.set && !o.isList && sh.options[optNounset] && !o.isAskedAsArray(p) {
		sh.fatal("%s: unbound variable", label(p))
	}
	if p.Operator != tree.Plain {
		sh.operate(p, &o)
	}
	e.addOperand(&o, quoted)
}

// isAskedAsArray reports whether p can do without the element that it names.
func (o *operand) isAskedAsArray(p *tree.Param) bool {
	if p.Operator == tree.Transform && (p.Letter == 'a' || p.Letter == 'A') && p.Subscript == nil {
		return o.variable.Len() > 0
	}
	return p.Operator == tree.Length && p.Subscript != nil && o.variable.IsSet()
}

func (e *expander) addOperand(o *operand, quoted bool) {
	if o.isList && e.inOperand && !quoted && !o.joined && e.sh.separators().text != "" {
		e.add(e.sh.joinWords(o.words, false), false)
	} else if o.isList {
		e.addList(o.words, o.joined, quoted)
	} else {
		e.add(o.text, quoted)
	}
}

// choose applies one of the operators that test whether a parameter is set.
func (e *expander) choose(p *tree.Param, o *operand, quoted bool) {
	sh, missing := e.sh, !o.set
	if p.Colon && o.set && o.isList {
		missing = len(o.words) == 1 && o.words[0] == "" || o.joined && quoted && sh.joinWords(o.words, true) == ""
	} else if p.Colon {
		missing = o.text == ""
	}
	switch {
	case p.Operator == tree.Alternate && missing:
		e.sawNoWords = e.sawNoWords || o.isList && !o.joined && !o.set && quoted
	case p.Operator == tree.Alternate, p.Operator == tree.Default && missing:
		outer, sawNoWords := e.inOperand, e.sawNoWords
		e.inOperand = true
		e.parts(p.Operand.Parts)
		e.inOperand, e.sawNoWords = outer, sawNoWords
	case !missing:
		e.addOperand(o, quoted)
	case p.Operator == tree.Require:
		message := sh.text(p.Operand)
		if p.Operand.Text == "" && p.Colon {
			message = "parameter null or not set"
		} else if p.Operand.Text == "" {
			message = "parameter not set"
		}
		sh.fatal("%s: %s", label(p), message)
	case !tree.IsName(o.name):
		sh.abort("$%s: cannot assign in this way", p.Name)
	default:
		if !sh.assign(o.name, o.subscript, sh.text(p.Operand), false) {
			sh.discard()
		}
		e.add(sh.operand(o.name, o.subscript).text, quoted)
	}
}
