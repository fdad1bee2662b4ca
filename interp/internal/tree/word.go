package tree

import (
	"strings"
	"sync"

	"gsh/internal/parse"
	"gsh/interp/internal/arith"
)

// Word is text to expand.
type Word struct {
	// Text is the word as written.
	Text  string
	Parts []Part
	// Constant is set when the word always expands to the one field Value.
	Constant bool
	Value    string
	// Braces is set when the word may need brace expansion.
	Braces bool
	// Assign is set when the word has the form of an assignment.
	Assign *Assign

	extglob bool
}

// Kind says what a Part is.
type Kind uint8

// The kinds of Part.
const (
	Literal      Kind = iota // Text
	DoubleQuoted             // Parts
	Tilde                    // Text is what follows the ~
	Parameter                // Param
	Arithmetic               // Arith
	Output                   // Commands, in $( ) or backquotes
	ProcessIn                // Commands, in <( )
	ProcessOut               // Commands, in >( )
	Bracketed                // Key is a subscript in arithmetic, whose result must not be expanded again
	Malformed                // Text is the error
)

// Part is a piece of a Word.
type Part struct {
	Kind     Kind
	Quoted   bool
	Key      *Word
	Text     string
	Parts    []Part
	Param    *Param
	Arith    *Arith
	Commands *Substitution
}

// Assign is name=value, name[subscript]+=value or name=(list).
type Assign struct {
	Name      string
	Subscript *Subscript
	Append    bool
	Value     *Word
	IsList    bool
	List      []Element
}

// Element is a word in name=(list), or [Subscript]=Value.
type Element struct {
	Subscript *Subscript
	Append    bool
	// Word is the whole element.
	Word, Value *Word
}

// Subscript is the text between brackets, whose meaning depends on the array.
type Subscript struct {
	Text  string
	Key   func() *Word
	Index func() *Arith
}

// NewSubscript returns the subscript written as text.
func NewSubscript(text string) *Subscript {
	return &Subscript{
		Text:  text,
		Key:   sync.OnceValue(func() *Word { return scanWord(text, context{key: true}) }),
		Index: sync.OnceValue(func() *Arith { return newArith(text, 0) }),
	}
}

// ExpandedSubscript returns a subscript whose text is already the key.
func ExpandedSubscript(text string) *Subscript {
	s := NewSubscript(text)
	s.Key = func() *Word { return literalWord(text) }
	return s
}

// All reports whether the subscript is @ or *.
func (s *Subscript) All() bool { return s != nil && (s.Text == "@" || s.Text == "*") }

// Arith is an arithmetic expression.
type Arith struct {
	Word *Word
	// Compiled is set when there is nothing to expand first.
	Compiled *arith.Expression
}

func newArith(text string, depth int) *Arith {
	a := &Arith{Word: scanWord(text, context{mode: arithmetic, subscripts: true, depth: depth})}
	if a.Word.Constant {
		a.Compiled = arith.Compile(a.Word.Value)
	}
	return a
}

// NewWord interprets text as one unquoted word.
func NewWord(text string) *Word {
	assign := parseAssign(text)
	if assign == nil {
		return scanWord(text, context{})
	}
	word := &Word{Text: text, Assign: assign}
	prefix := text[:len(text)-len(assign.Value.Text)]
	if assign.Subscript == nil {
		word.Parts = []Part{{Text: prefix}}
	} else {
		word.Parts = scanWord(prefix, context{}).Parts
	}
	word.Parts = append(word.Parts, assign.Value.Parts...)
	word.Braces, word.extglob = assign.Value.Braces && !assign.IsList, assign.Value.extglob && !assign.IsList
	return word
}

// NewPlainWord is NewWord for text that is never an assignment.
func NewPlainWord(text string) *Word { return scanWord(text, context{}) }

// newReference reads a word again as one that may name an array's element.
func newReference(word *Word) *Word {
	if !strings.Contains(word.Text, "[") {
		return word
	}
	return scanWord(word.Text, context{subscripts: true})
}

// IsElement reports whether the word is written as name[subscript].
func (w *Word) IsElement() bool {
	length := NameLength(w.Text)
	subscript, rest := cutSubscript(w.Text[length:])
	return length > 0 && subscript != nil && rest == ""
}

// StartsQuoted reports whether the word starts with quoted text.
func (w *Word) StartsQuoted() bool {
	return len(w.Parts) > 0 && (w.Parts[0].Quoted || w.Parts[0].Kind == DoubleQuoted)
}

// NewQuoted interprets text as if it were inside double quotes.
func NewQuoted(text string) *Word { return scanWord(text, context{mode: doubleQuotes}) }

func literalWord(text string) *Word {
	return &Word{Text: text, Parts: []Part{{Text: text, Quoted: true}}, Constant: true, Value: text}
}

// NameLength returns the length of the variable name that text starts with.
func NameLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || c < '0' || c > '9') {
			return i
		}
	}
	return len(text)
}

// IsName reports whether text is a variable's name.
func IsName(text string) bool { return text != "" && NameLength(text) == len(text) }

// cutSubscript splits "[subscript]rest".
func cutSubscript(text string) (subscript *Subscript, rest string) {
	if strings.HasPrefix(text, "[") {
		if end := parse.Matching(text, 0, '[', ']'); end > 0 {
			return NewSubscript(text[1 : end-1]), text[end:]
		}
	}
	return nil, text
}

// cutOperator splits "=value" or "+=value".
func cutOperator(text string) (value string, appends, ok bool) {
	text, appends = strings.CutPrefix(text, "+")
	value, ok = strings.CutPrefix(text, "=")
	return value, appends, ok
}

func parseAssign(text string) *Assign {
	length := NameLength(text)
	if length == 0 || length == len(text) {
		return nil
	}
	subscript, rest := cutSubscript(text[length:])
	value, appends, ok := cutOperator(rest)
	if !ok {
		return nil
	}
	assign := &Assign{Name: text[:length], Subscript: subscript, Append: appends}
	assign.List, assign.IsList = ParseList(value)
	if assign.IsList && len(value) > 4096 {
		assign.Value = literalWord(value)
	} else {
		assign.Value = scanWord(value, context{assignment: true})
	}
	return assign
}

// ParseList interprets text as the (list) of an array assignment.
func ParseList(text string) (list []Element, ok bool) {
	if !strings.HasPrefix(text, "(") || !strings.HasSuffix(text, ")") {
		return nil, false
	}
	for i := 1; ; {
		start, end := parse.NextElement(text, i)
		if start == end {
			return list, end == len(text)-1
		}
		element := Element{Word: scanWord(text[start:end], context{})}
		if subscript, rest := cutSubscript(text[start:end]); subscript != nil {
			if value, appends, ok := cutOperator(rest); ok {
				element.Subscript, element.Append = subscript, appends
				element.Value = scanWord(value, context{assignment: true})
			}
		}
		list, i = append(list, element), end
	}
}

// indexUnquoted returns the offset of the first c outside quotes and
// expansions, or the length of text.
func indexUnquoted(text string, c byte) int {
	for i := 0; i >= 0 && i < len(text); i = parse.Skip(text, i, false) {
		if text[i] == c {
			return i
		}
	}
	return len(text)
}
