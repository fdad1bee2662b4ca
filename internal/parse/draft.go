package parse

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// hidden stands in for a byte of literal text, which is put back afterwards.
const hidden = '\x01'

var errTooDeep = errors.New("nested too deeply")

// draft is source on its way through the parser.
type draft struct {
	text string
	// lines supplies further lines while a command is unfinished. It may be nil.
	lines *Reader
	// inParens ends the text at the first unmatched closing parenthesis.
	inParens bool
	depth    int

	masks []mask
	// tail closes here-documents that the end of input cut short.
	tail      string
	unclosed  []Unclosed
	restoring bool

	// openers are the possible here-documents that are open at surveyed, and
	// masked holds the offsets of those that have masks. A probing draft does not
	// look for more.
	openers  []opener
	surveyed int
	masked   []int
	probing  bool

	parser      *syntax.Parser
	fed, probed int
	spent       int
	grown       strings.Builder
}

// mask replaces the source at start with text of the same length.
type mask struct {
	start  int
	text   string
	stands standsFor
}

// standsFor marks a mask whose node correct has to replace.
type standsFor uint8

const (
	forSubshell   standsFor = iota + 1 // whose body is parsed apart
	forArithmetic                      // an empty (())
)

// parse returns the statements, masking what the parser wrongly rejects.
func (d *draft) parse(parser *syntax.Parser) ([]*syntax.Stmt, *Error) {
	d.parser = parser
	statements, err := d.attempt()
	for err != nil && !err.final && !d.closes(err) {
		repaired, next, ok := d.repair(err)
		if !ok {
			break
		}
		statements, err = repaired, next
	}
	if d.inParens {
		return nil, err
	}
	for i, statement := range statements {
		if problem := d.correct(statement); problem != nil {
			return statements[:i], problem
		}
	}
	return statements, err
}

func (d *draft) closes(err *Error) bool {
	return d.inParens && err.offset < len(d.text) && d.text[err.offset] == ')' &&
		(strings.Contains(err.Message, " can only ") || strings.HasPrefix(err.Message, "statements must"))
}

func (d *draft) attempt() (statements []*syntax.Stmt, problem *Error) {
	if len(d.text) > MaxSource {
		return nil, tooLarge()
	}
	for again := true; again; d.spent += d.fed {
		d.fed, d.probed, d.surveyed, d.openers = 0, 0, 0, nil
		again, statements, problem = false, nil, nil
		for statement, err := range d.parser.StmtsSeq(d) {
			switch {
			case err == nil:
				statements = append(statements, statement)
			case errors.Is(err, errRemasked):
				again = true
			case problem == nil:
				problem = d.describe(err)
			}
		}
	}
	return statements, problem
}

func tooLarge() *Error { return &Error{Message: "the script is larger than 128 MB", final: true} }

func (d *draft) describe(err error) *Error {
	if cause, ok := errors.AsType[syntax.ParseError](err); ok {
		return &Error{offset: int(cause.Pos.Offset()), Message: cause.Text, Incomplete: cause.Incomplete}
	}
	if cause, ok := errors.AsType[syntax.LangError](err); ok {
		return &Error{offset: int(cause.Pos.Offset()), Message: "bash has no " + cause.Feature}
	}
	if cause, ok := errors.AsType[*Error](err); ok {
		return cause
	}
	return &Error{offset: d.fed, Message: err.Error(), final: true}
}

// Read feeds the masked text to the parser.
func (d *draft) Read(buffer []byte) (int, error) {
	if d.fed-d.probed >= 2048 {
		// The parser has no limit of its own, but it calls Read from the bottom
		// of its recursion.
		var frame [1]uintptr
		if d.probed = d.fed; runtime.Callers(maxFrames, frame[:]) > 0 {
			return 0, errTooDeep
		}
	}
	if d.fed == len(d.text) && d.tail == "" && (d.parser.Incomplete() || strings.HasSuffix(d.text, "\\\n") && d.fed == 2) {
		if d.pull(); len(d.text) > MaxSource {
			return 0, tooLarge()
		}
	}
	if d.fed >= len(d.text) {
		n := copy(buffer, d.tail[d.fed-len(d.text):])
		if d.fed += n; n == 0 {
			return 0, io.EOF
		}
		d.hideBytes(buffer[:n])
		return n, nil
	}
	stop, err := d.survey(min(len(d.text), d.fed+len(buffer)))
	if err != nil {
		return 0, err
	}
	n := copy(buffer, d.text[d.fed:stop])
	for back := 0; back < utf8.UTFMax-1 && n > 1 && d.fed+n < len(d.text) && !utf8.RuneStart(d.text[d.fed+n]); back++ {
		n--
	}
	for _, m := range d.masks {
		if m.start < d.fed+n && m.start+len(m.text) > d.fed {
			copy(buffer[max(0, m.start-d.fed):n], m.text[max(0, d.fed-m.start):])
		}
	}
	d.hideBytes(buffer[:n])
	d.hideBackslashes(buffer[:n])
	d.fed += n
	return n, nil
}

// pull adds a line to the text.
func (d *draft) pull() bool {
	if d.lines == nil {
		return false
	}
	line := d.lines.line(d.text)
	if line == "" {
		return false
	}
	if d.grown.Len() != len(d.text) {
		d.grown.Reset()
		d.grown.WriteString(d.text)
	}
	d.grown.WriteString(line)
	d.text = d.grown.String()
	return true
}

// hideBackslashes masks an escaped backslash before a backquote, which the parser
// would take for the start of a nested substitution. fed is the text at d.fed.
func (d *draft) hideBackslashes(fed []byte) {
	const pair = len(`\\`)
	end := d.fed + len(fed)
	for at := max(0, d.fed-1); ; at += pair {
		next := strings.Index(d.text[min(at, len(d.text)):min(len(d.text), end+pair)], "\\\\`")
		if next < 0 {
			return
		}
		if at += next; Continues(d.text[:at]) {
			continue
		}
		for i := max(at, d.fed); i < min(at+pair, end); i++ {
			if fed[i-d.fed] == '\\' {
				fed[i-d.fed], d.restoring = hidden, true
			}
		}
	}
}

// hideBytes masks what the parser would drop or reject: carriage returns and
// bytes that are not UTF-8.
func (d *draft) hideBytes(text []byte) {
	for i := 0; i < len(text); i++ {
		if text[i] >= utf8.RuneSelf {
			if _, size := utf8.DecodeRune(text[i:]); size > 1 {
				i += size - 1
				continue
			}
		} else if text[i] != '\r' {
			continue
		}
		text[i], d.restoring = hidden, true
	}
}
