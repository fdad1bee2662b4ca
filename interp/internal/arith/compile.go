// Package arith evaluates bash's arithmetic on 64-bit integers.
package arith

import "strings"

// maxDepth bounds the nesting of one expression.
const maxDepth = 20000

// Error is an error in an expression, worded as bash words it.
type Error struct{ Expression, Message, Token string }

func (e *Error) Error() string {
	return shorten(strings.TrimLeft(e.Expression, " \t\n")) + ": " + e.Message + ` (error token is "` + shorten(e.Token) + `")`
}

func shorten(text string) string {
	if len(text) > 200 {
		return text[:200] + "..."
	}
	return text
}

// Expression is compiled text. It never changes.
type Expression struct {
	text string
	root *node
	err  *Error
}

type operator uint8

const (
	number operator = iota
	variable
	comma
	assign
	choose
	or
	and
	bitOr
	bitXor
	bitAnd
	equal
	notEqual
	less
	lessOrEqual
	greater
	greaterOrEqual
	shiftLeft
	shiftRight
	add
	subtract
	multiply
	divide
	remainder
	power
	not
	complement
	negate
	preIncrement
	postIncrement
)

var precedence = [...]uint8{
	comma: 1, assign: 2, choose: 3, or: 4, and: 5, bitOr: 6, bitXor: 7, bitAnd: 8, equal: 9, notEqual: 9,
	less: 10, lessOrEqual: 10, greater: 10, greaterOrEqual: 10, shiftLeft: 11, shiftRight: 11,
	add: 12, subtract: 12, multiply: 13, divide: 13, remainder: 13, power: 14,
}

type node struct {
	operator operator
	// combine is the operator of += and the like, or assign for plain =.
	combine operator
	// value is a number, an increment, or the offset of an operand for errors.
	value       int64
	reference   Reference
	left, right *node
	otherwise   *node
}

type compiler struct {
	text  string
	at    int
	last  int // where the latest token began
	depth int
	err   *Error
}

// Compile parses text. A syntax error is reported on evaluation.
func Compile(text string) *Expression {
	c := compiler{text: text}
	if c.skipBlanks(); c.at == len(text) {
		return &Expression{root: &node{}}
	}
	root := c.binary(precedence[comma])
	if c.at < len(text) {
		if next := text[c.at]; isWordByte(next) && next != '#' && next != '@' || strings.IndexByte("():!~", next) >= 0 {
			c.fail("syntax error in expression")
		}
		c.fail("syntax error: invalid arithmetic operator")
	}
	return &Expression{text: text, root: root, err: c.err}
}

func (c *compiler) fail(message string) *node {
	if c.err == nil {
		if c.at < len(c.text) {
			c.last = c.at
		}
		c.err = &Error{c.text, message, c.text[c.last:]}
	}
	c.at = len(c.text)
	return &node{}
}

func (c *compiler) skipBlanks() {
	for c.at < len(c.text) && (c.text[c.at] == ' ' || c.text[c.at] == '\t' || c.text[c.at] == '\n') {
		c.at++
	}
}

func (c *compiler) advance(length int) {
	c.last = c.at
	c.at += length
	c.skipBlanks()
}

func (c *compiler) take(token string) bool {
	found := strings.HasPrefix(c.text[c.at:], token)
	if found {
		c.advance(len(token))
	}
	return found
}

// peek returns the binary operator that comes next and its length, or 0.
func (c *compiler) peek() (op, combine operator, length int) {
	var next [3]byte
	copy(next[:], c.text[c.at:])
	switch string(next[:2]) {
	case "||":
		return or, 0, 2
	case "&&":
		return and, 0, 2
	case "==":
		return equal, 0, 2
	case "!=":
		return notEqual, 0, 2
	case "<=":
		return lessOrEqual, 0, 2
	case ">=":
		return greaterOrEqual, 0, 2
	case "**":
		return power, 0, 2
	case "<<":
		op, length = shiftLeft, 2
	case ">>":
		op, length = shiftRight, 2
	default:
		at := strings.IndexByte(",=?<>|^&+-*/%", next[0])
		if at < 0 {
			return 0, 0, 0
		}
		op, length = [...]operator{comma, assign, choose, less, greater, bitOr, bitXor, bitAnd, add, subtract, multiply, divide, remainder}[at], 1
	}
	if op > choose && next[length] == '=' {
		return assign, op, length + 1
	}
	return op, assign, length
}

func (c *compiler) binary(lowest uint8) *node {
	outer := c.depth
	left := c.unary()
	for {
		op, combine, length := c.peek()
		if length == 0 || precedence[op] < lowest {
			c.depth = outer
			return left
		}
		if c.depth++; c.depth > maxDepth {
			return c.fail("expression is nested too deeply")
		}
		if op == assign && left.operator != variable {
			return c.fail("attempted assignment to non-variable")
		}
		c.advance(length)
		left = &node{operator: op, combine: combine, left: left, value: int64(c.at)}
		switch op {
		case assign, power:
			left.right = c.binary(precedence[op])
		case choose:
			if c.at == len(c.text) || c.text[c.at] == ':' {
				return c.fail("expression expected")
			}
			if left.right = c.binary(precedence[comma]); !c.take(":") {
				return c.fail("`:' expected for conditional expression")
			}
			if c.at == len(c.text) {
				return c.fail("expression expected")
			}
			left.otherwise = c.binary(precedence[choose])
		default:
			left.right = c.binary(precedence[op] + 1)
		}
	}
}

// increment takes ++ or -- and returns 1 or -1, or else 0.
func (c *compiler) increment() int64 {
	switch {
	case c.take("++"):
		return 1
	case c.take("--"):
		return -1
	}
	return 0
}

func (c *compiler) unary() *node {
	if c.depth++; c.depth > maxDepth {
		return c.fail("expression is nested too deeply")
	}
	if c.at == len(c.text) {
		return c.fail("syntax error: operand expected")
	}
	start := c.at
	if step := c.increment(); step != 0 && c.at < len(c.text) && isNameStart(c.text[c.at]) {
		return &node{operator: preIncrement, value: step, reference: c.reference()}
	}
	c.at = start
	switch first := c.text[c.at]; {
	case isNameStart(first):
		n := &node{operator: variable, reference: c.reference()}
		if n.value = c.increment(); n.value != 0 {
			n.operator = postIncrement
		}
		return n
	case '0' <= first && first <= '9':
		return c.number()
	case c.take("("):
		inner := c.binary(precedence[comma])
		if !c.take(")") {
			return c.fail("missing `)'")
		}
		return rvalue(inner)
	case c.take("+"):
		return rvalue(c.unary())
	case c.take("-"):
		return &node{operator: negate, left: c.unary()}
	case c.take("!"):
		return &node{operator: not, left: c.unary()}
	case c.take("~"):
		return &node{operator: complement, left: c.unary()}
	}
	return c.fail("syntax error: operand expected")
}

// rvalue keeps n from being assigned to.
func rvalue(n *node) *node {
	if n.operator != variable {
		return n
	}
	return &node{operator: add, left: n, right: &node{}}
}

func (c *compiler) reference() (r Reference) {
	end := c.at
	for end < len(c.text) && (isNameStart(c.text[end]) || '0' <= c.text[end] && c.text[end] <= '9') {
		end++
	}
	r.Name = c.text[c.at:end]
	if end < len(c.text) && c.text[end] == '[' {
		closing := closingBracket(c.text, end)
		if closing < 0 {
			c.fail("bad array subscript")
			return r
		}
		r.Subscript, r.Indexed, end = c.text[end+1:closing], true, closing+1
	}
	c.advance(end - c.at)
	return r
}

func closingBracket(text string, open int) int {
	for i, level := open, 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\'', '"':
			i += strings.IndexByte(text[i+1:], text[i]) + 1
		case '[':
			level++
		case ']':
			if level--; level == 0 {
				return i
			}
		}
	}
	return -1
}

func (c *compiler) number() *node {
	end := c.at
	for end < len(c.text) && isWordByte(c.text[end]) {
		end++
	}
	value, problem := parseNumber(c.text[c.at:end])
	if problem != "" {
		c.text = c.text[:end]
		return c.fail(problem)
	}
	c.advance(end - c.at)
	return &node{value: value}
}

func parseNumber(text string) (value int64, problem string) {
	base, based := int64(10), false
	if len(text) > 1 && text[0] == '0' {
		if base, based, text = 8, true, text[1:]; text[0]|0x20 == 'x' {
			base, text = 16, text[1:]
		}
	}
	for i := range len(text) {
		if text[i] == '#' {
			switch {
			case based:
				return 0, "invalid number"
			case value < 2 || value > 64:
				return 0, "invalid arithmetic base"
			case i+1 == len(text):
				return 0, "invalid integer constant"
			}
			base, based, value = value, true, 0
			continue
		}
		digit := int64(strings.IndexByte("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_", text[i]))
		if base <= 36 && 36 <= digit && digit < 62 {
			digit -= 26
		}
		if digit >= base {
			return 0, "value too great for base"
		}
		value = value*base + digit
	}
	return value, ""
}

func isNameStart(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isWordByte(c byte) bool { return isNameStart(c) || '0' <= c && c <= '9' || c == '#' || c == '@' }
