//go:build unix

package interp

import (
	"cmp"
	"strings"
)

// tester reads the arguments of test, and keeps the first mistake in them.
type tester struct {
	sh      *shell
	args    []string
	depth   int
	problem string
}

func builtinTest(sh *shell, _ flagSet, args []string) int {
	name := sh.builtin
	if name == "[" {
		if len(args) == 0 || args[len(args)-1] != "]" {
			sh.fail("missing `]'")
			return 2
		}
		args = args[:len(args)-1]
	}
	t := tester{sh: sh}
	holds := t.counted(args)
	if t.problem != "" {
		sh.warn("%s: %s", name, t.problem)
		return 2
	}
	return statusOf(holds)
}

func (t *tester) fail(problem string) bool {
	t.problem, t.args = cmp.Or(t.problem, problem), nil
	return false
}

func isUnaryTest(word string) bool {
	return len(word) == 2 && word[0] == '-' && strings.IndexByte("abcdefghknoprstuvwxzGLNORS", word[1]) >= 0
}

func isBinaryTest(word string) bool {
	switch word {
	case "=", "==", "!=", "<", ">", "-nt", "-ot", "-ef":
		return true
	}
	return comparesNumbers(word)
}

// counted applies POSIX's rules, which go by the number of arguments.
func (t *tester) counted(args []string) bool {
	switch n := len(args); {
	case n == 0:
		return false
	case n == 1:
		return args[0] != ""
	case n == 3 && isBinaryTest(args[1]):
		return t.binary(args[0], args[1], args[2])
	case n == 3 && args[1] == "-a":
		return args[0] != "" && args[2] != ""
	case n == 3 && args[1] == "-o":
		return args[0] != "" || args[2] != ""
	case n <= 4 && args[0] == "!":
		return !t.counted(args[1:])
	case n == 2 && isUnaryTest(args[0]):
		return t.sh.unaryTest(args[0][1], args[1])
	case n == 2:
		return t.fail(args[0] + ": unary operator expected")
	case n <= 4 && args[0] == "(" && args[n-1] == ")":
		return t.counted(args[1 : n-1])
	case n == 3:
		return t.fail(args[1] + ": binary operator expected")
	}
	t.args = args
	holds := t.or()
	if len(t.args) > 0 && strings.HasPrefix(t.args[0], "-") {
		return t.fail("syntax error: `" + t.args[0] + "' unexpected")
	} else if len(t.args) > 0 {
		return t.fail("too many arguments")
	}
	return holds
}

func (t *tester) take(word string) bool {
	found := len(t.args) > 0 && t.args[0] == word
	if found {
		t.args = t.args[1:]
	}
	return found
}

func (t *tester) or() bool {
	holds := t.and()
	for t.take("-o") {
		holds = t.and() || holds
	}
	return holds
}

func (t *tester) and() bool {
	holds := t.term()
	for t.take("-a") {
		holds = t.term() && holds
	}
	return holds
}

func (t *tester) term() bool {
	t.depth++
	defer func() { t.depth-- }()
	switch args := t.args; {
	case len(args) == 0:
		return t.fail("argument expected")
	case t.depth > maxCalls:
		return t.fail("expression nested too deeply")
	case t.take("!"):
		return !t.term()
	case t.take("("):
		if holds := t.or(); t.take(")") {
			return holds
		}
		return t.fail("`)' expected")
	case len(args) >= 3 && isBinaryTest(args[1]):
		t.args = args[3:]
		return t.binary(args[0], args[1], args[2])
	case len(args) >= 2 && isUnaryTest(args[0]):
		t.args = args[2:]
		return t.sh.unaryTest(args[0][1], args[1])
	default:
		t.args = args[1:]
		return args[0] != ""
	}
}

func (t *tester) binary(x, operator, y string) bool {
	if !comparesNumbers(operator) {
		return t.sh.binaryTest(x, operator, y)
	}
	a, ok := parseInteger(x)
	if !ok {
		return t.fail(x + ": integer expression expected")
	}
	b, ok := parseInteger(y)
	if !ok {
		return t.fail(y + ": integer expression expected")
	}
	return compareNumbers(a, operator, b)
}
