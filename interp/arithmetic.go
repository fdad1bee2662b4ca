//go:build unix

package interp

import (
	"errors"
	"strconv"
	"strings"

	"gsh/interp/internal/arith"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// maxArithmeticDepth bounds variables whose values are expressions.
const maxArithmeticDepth = 1024

// subscriptSpecial holds what a subscript's second expansion would act on.
const subscriptSpecial = "[]$`~\\'\""

// errReported is an error in arithmetic that needs no second message.
var errReported = errors.New("reported")

// calculate evaluates an expression that needs no more expansion.
func (sh *shell) calculate(text string) (int64, error) {
	if value, ok := arith.Decimal(text); ok {
		return value, nil
	}
	if sh.arithmeticDepth >= maxArithmeticDepth {
		return 0, &arith.Error{Expression: text, Message: "expression recursion level exceeded", Token: text}
	}
	expression := sh.cache.expressions[text]
	if expression == nil {
		expression = remember(&sh.cache.expressions, text, arith.Compile(text))
	}
	sh.arithmeticDepth++
	value, err := expression.Eval((*calculator)(sh))
	sh.arithmeticDepth--
	return value, err
}

func (sh *shell) expandAndCalculate(a *tree.Arith) (int64, error) {
	if a.Compiled != nil {
		return a.Compiled.Eval((*calculator)(sh))
	}
	return sh.calculate(sh.text(a.Word))
}

// arithmetic abandons the command after an error, in which it names user, if any.
func (sh *shell) arithmetic(user string, a *tree.Arith) int64 {
	value, err := sh.expandAndCalculate(a)
	if err != nil {
		sh.reportArithmetic(user, err)
		sh.discard()
	}
	return value
}

func (sh *shell) reportArithmetic(user string, err error) {
	switch {
	case errors.Is(err, errReported):
	case user == "":
		sh.warn("%v", err)
	default:
		sh.warn("%s: %v", user, err)
	}
}

// required is for subscripts and integer variables, where an error unwinds
// eval and source too.
func (sh *shell) required(value int64, err error) int64 {
	if err != nil {
		sh.reportArithmetic("", err)
		panic(jump{kind: discardAll, status: 1})
	}
	return value
}

// arithmeticCommand is ((...)).
func (sh *shell) arithmeticCommand(a *tree.Arith) (value int64, ok bool) {
	var err error
	if sh.options[optXtrace] {
		text := sh.text(a.Word)
		sh.trace("(( " + text + " ))")
		value, err = sh.calculate(text)
	} else {
		value, err = sh.expandAndCalculate(a)
	}
	if err != nil {
		sh.reportArithmetic("((", err)
	}
	return value, err == nil
}

func builtinLet(sh *shell, _ flagSet, args []string) int {
	args = withoutDashes(args)
	if len(args) == 0 {
		return sh.fail("expression expected")
	}
	var value int64
	for _, arg := range args {
		var err error
		if value, err = sh.calculate(arg); err != nil {
			sh.reportArithmetic("let", err)
			return 1
		}
	}
	return statusOf(value != 0)
}

// calculator is the shell as expressions see it.
type calculator shell

func (c *calculator) Resolve(r arith.Reference) (_ arith.Reference, err error) {
	sh := (*shell)(c)
	if strings.ContainsAny(r.Subscript, "$`\\'\"") {
		r.Subscript = sh.text(tree.NewSubscript(r.Subscript).Key())
	}
	if !sh.variable(r.Name).Is(vars.Associative) {
		r.Index, err = sh.calculate(r.Subscript)
	}
	return r, err
}

func (c *calculator) position(r arith.Reference, v *vars.Variable) (position, bool) {
	at, ok := position{key: r.Subscript}, r.Subscript != ""
	if !v.Is(vars.Associative) {
		at, ok = indexIn(v, r.Index)
	}
	if !ok {
		(*shell)(c).warn("%s[%s]: bad array subscript", r.Name, r.Subscript)
	}
	return at, ok
}

func (c *calculator) Load(r arith.Reference) (int64, error) {
	sh := (*shell)(c)
	name, subscript, v := sh.resolve(r.Name, nil)
	if !v.IsSet() && sh.options[optNounset] {
		sh.fatal("%s: unbound variable", r.Name)
	}
	var text string
	switch {
	case subscript != nil:
		text, _ = sh.element(name, v, subscript)
	case r.Indexed:
		if at, ok := c.position(r, v); ok {
			text, _ = at.in(v)
		}
	default:
		text, _ = v.Value()
	}
	return sh.calculate(text)
}

func (c *calculator) Store(r arith.Reference, value int64) error {
	sh, text := (*shell)(c), strconv.FormatInt(value, 10)
	if !r.Indexed {
		if !sh.set(r.Name, text) {
			return errReported
		}
		return nil
	}
	name, _, v := sh.resolve(r.Name, nil)
	if !sh.writable(name, v) {
		return errReported
	}
	if at, ok := c.position(r, v); ok {
		sh.storeAt(sh.edit(name), at, text, false)
		sh.assigned(name)
	}
	return nil
}
