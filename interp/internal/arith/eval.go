package arith

// Reference names a variable, or one of its elements if Indexed.
type Reference struct {
	Name, Subscript string
	Indexed         bool
	// Index is for Resolve to fill in.
	Index int64
}

// Variables is what expressions read and write.
type Variables interface {
	// Resolve evaluates a subscript, so that a[i++] += 1 does so only once.
	Resolve(Reference) (Reference, error)
	// Load and Store are given resolved references.
	Load(Reference) (int64, error)
	Store(Reference, int64) error
}

// Decimal is the quick way to evaluate the usual value of a variable.
func Decimal(text string) (value int64, ok bool) {
	sign := int64(1)
	if len(text) > 1 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	if len(text) > 1 && text[0] == '0' {
		return 0, false
	}
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + int64(digit)
	}
	return sign * value, true
}

// Eval returns the expression's value.
func (e *Expression) Eval(variables Variables) (int64, error) {
	if e.err != nil {
		return 0, e.err
	}
	ev := evaluator{text: e.text, variables: variables}
	value := ev.eval(e.root)
	return value, ev.err
}

// evaluator has no more effects after its first error.
type evaluator struct {
	text      string
	variables Variables
	err       error
}

func (e *evaluator) resolve(r Reference) Reference {
	if r.Indexed && e.err == nil {
		r, e.err = e.variables.Resolve(r)
	}
	return r
}

func (e *evaluator) load(r Reference) (value int64) {
	if e.err == nil {
		value, e.err = e.variables.Load(r)
	}
	return value
}

func (e *evaluator) store(r Reference, value int64) int64 {
	if e.err == nil {
		e.err = e.variables.Store(r, value)
	}
	return value
}

func (e *evaluator) eval(n *node) int64 {
	switch n.operator {
	case number:
		return n.value
	case variable:
		return e.load(e.resolve(n.reference))
	case preIncrement:
		r := e.resolve(n.reference)
		return e.store(r, e.load(r)+n.value)
	case postIncrement:
		r := e.resolve(n.reference)
		return e.store(r, e.load(r)+n.value) - n.value
	case assign:
		if n.combine == assign {
			value := e.eval(n.right)
			return e.store(e.resolve(n.left.reference), value)
		}
		r := e.resolve(n.left.reference)
		return e.store(r, e.apply(n, n.combine, e.load(r), e.eval(n.right)))
	case choose:
		if e.eval(n.left) != 0 {
			return e.eval(n.right)
		}
		return e.eval(n.otherwise)
	case or:
		return truth(e.eval(n.left) != 0 || e.eval(n.right) != 0)
	case and:
		return truth(e.eval(n.left) != 0 && e.eval(n.right) != 0)
	case not:
		return truth(e.eval(n.left) == 0)
	case complement:
		return ^e.eval(n.left)
	case negate:
		return -e.eval(n.left)
	}
	return e.apply(n, n.operator, e.eval(n.left), e.eval(n.right))
}

func (e *evaluator) fail(n *node, message string) int64 {
	if e.err == nil {
		e.err = &Error{e.text, message, e.text[n.value:]}
	}
	return 0
}

func (e *evaluator) apply(n *node, op operator, a, b int64) int64 {
	switch op {
	case bitOr:
		return a | b
	case bitXor:
		return a ^ b
	case bitAnd:
		return a & b
	case equal:
		return truth(a == b)
	case notEqual:
		return truth(a != b)
	case less:
		return truth(a < b)
	case lessOrEqual:
		return truth(a <= b)
	case greater:
		return truth(a > b)
	case greaterOrEqual:
		return truth(a >= b)
	case shiftLeft:
		return a << (b & 63)
	case shiftRight:
		return a >> (b & 63)
	case add:
		return a + b
	case subtract:
		return a - b
	case multiply:
		return a * b
	case divide, remainder:
		if b == 0 {
			return e.fail(n, "division by 0")
		}
		if op == divide {
			return a / b
		}
		return a % b
	case power:
		if b < 0 {
			return e.fail(n, "exponent less than 0")
		}
		result := int64(1)
		for ; b > 0; a, b = a*a, b>>1 {
			if b&1 == 1 {
				result *= a
			}
		}
		return result
	}
	return b // a comma
}

func truth(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}
