// Package printf formats text as bash's printf builtin does.
package printf

import (
	"strings"
	"time"
	"unicode/utf8"

	"gsh/internal/parse/quote"
)

// maxOutput bounds the output, and so any width or precision.
const maxOutput = 1 << 27

// Shell is what formats need from the shell.
type Shell interface {
	// Zone and Started serve %(...)T.
	Zone() *time.Location
	Started() time.Time
	// Count serves %n.
	Count(variable string, written int)
	// Warn reports a problem.
	Warn(message string)
}

type formatter struct {
	shell   Shell
	limit   int
	out     []byte
	args    []string
	failed  bool
	stopped bool
}

// directive is %[flags][width][.precision]. A missing precision is negative.
type directive struct {
	left, plus, space, alternate, zero bool
	width, precision                   int
}

// Append appends the formatted arguments to out, using the format as often as
// needed. ok is false if there was an error.
func Append(out []byte, format string, args []string, shell Shell) (result []byte, ok bool) {
	return (&formatter{shell: shell, limit: maxOutput, out: out, args: args}).run(format)
}

// Predict returns what printf would print. ok is false if that depends on the
// shell, is an error, or is longer than limit.
func Predict(format string, args []string, limit int) (text string, ok bool) {
	var shell noShell
	out, ok := (&formatter{shell: &shell, limit: limit, args: args}).run(format)
	return string(out), ok && !shell.needed
}

type noShell struct{ needed bool }

func (s *noShell) Zone() *time.Location { s.needed = true; return time.UTC }
func (s *noShell) Started() time.Time   { s.needed = true; return time.Time{} }
func (s *noShell) Count(string, int)    { s.needed = true }
func (s *noShell) Warn(string)          { s.needed = true }

func (f *formatter) run(format string) (result []byte, ok bool) {
	for {
		before := len(f.args)
		if f.pass(format); f.stopped || len(f.args) == 0 || len(f.args) == before {
			return f.out, !f.failed
		}
	}
}

func (f *formatter) warn(message string) {
	f.shell.Warn(message)
	f.failed = true
}

func (f *formatter) stop(message string) string {
	f.warn(message)
	f.stopped = true
	return ""
}

func (f *formatter) next() (arg string) {
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	return arg
}

func (f *formatter) pass(format string) {
	for format != "" && !f.stopped {
		switch {
		case format[0] == '\\':
			f.checkEscape(format)
			f.out, format, _ = quote.AppendEscape(f.out, format, quote.Format)
		case format[0] != '%':
			f.out, format = append(f.out, format[0]), format[1:]
		case strings.HasPrefix(format, "%%"):
			f.out, format = append(f.out, '%'), format[2:]
		default:
			format = f.convert(format)
		}
	}
}

// checkEscape warns if the escape that text starts with lacks its digits.
func (f *formatter) checkEscape(text string) {
	if len(text) < 2 || len(text) > 2 && strings.IndexByte("0123456789abcdefABCDEF", text[2]) >= 0 {
		return
	}
	switch text[1] {
	case 'x':
		f.shell.Warn(`missing hex digit for \x`)
	case 'u', 'U':
		f.shell.Warn("missing unicode digit for " + text[:2])
	}
}

// convert handles the directive that format starts with, and returns the rest.
func (f *formatter) convert(format string) string {
	d, rest := f.directive(format[1:])
	switch {
	case rest == "":
		return f.stop("`" + format + "': missing format character")
	case d.width+len(f.out) > f.limit || d.precision > f.limit && !strings.ContainsAny(rest[:1], "sbqQ"):
		return f.stop("the output would be larger than 128 MB")
	}
	switch verb := rest[0]; verb {
	case 's':
		f.text(d, f.next())
	case 'c':
		d.precision = 1
		f.text(d, f.next()+"\x00")
	case 'b':
		var text string
		arg := f.next()
		for i := 0; i < len(arg); i++ {
			if arg[i] == '\\' {
				f.checkEscape(arg[i:])
				i++
			}
		}
		text, f.stopped = quote.Unescape(arg, quote.Argument)
		f.text(d, text)
	case 'q':
		f.text(d, quote.Backslashed(f.next()))
	case 'Q':
		f.text(directive{left: d.left, width: d.width, precision: -1}, quote.Backslashed(truncate(f.next(), d.precision)))
	case 'n':
		if name := f.next(); name != "" {
			f.shell.Count(name, len(f.out))
		}
	case 'd', 'i', 'o', 'u', 'x', 'X':
		f.integer(d, verb)
	case 'e', 'E', 'f', 'F', 'g', 'G', 'a', 'A':
		f.float(d, verb)
	case '(':
		layout, after, ok := strings.Cut(rest[1:], ")T")
		if !ok {
			_, after, _ = strings.Cut(rest, ")")
			f.shell.Warn("warning: `" + after[:min(1, len(after))] + "': invalid time format specification")
			f.out = append(f.out, '%')
			return format[1:]
		}
		f.text(d, Strftime(layout, f.time()))
		return after
	default:
		_, size := utf8.DecodeRuneInString(rest)
		return f.stop("`" + rest[:size] + "': invalid format character")
	}
	return rest[1:]
}

func (f *formatter) directive(text string) (d directive, rest string) {
	rest = strings.TrimLeft(text, "-+ #0'")
	for _, flag := range []byte(text[:len(text)-len(rest)]) {
		d.left, d.plus, d.space = d.left || flag == '-', d.plus || flag == '+', d.space || flag == ' '
		d.alternate, d.zero = d.alternate || flag == '#', d.zero || flag == '0'
	}
	if d.width, rest = f.size(rest); d.width < 0 {
		d.width, d.left = -d.width, true
	}
	if d.precision = -1; strings.HasPrefix(rest, ".") {
		d.precision, rest = f.size(rest[1:])
	}
	return d, strings.TrimLeft(rest, "hjlLtz")
}

func (f *formatter) size(text string) (size int, rest string) {
	if strings.HasPrefix(text, "*") {
		return int(max(-2*maxOutput, min(2*maxOutput, f.signed()))), text[1:]
	}
	for ; text != "" && '0' <= text[0] && text[0] <= '9'; text = text[1:] {
		size = min(2*maxOutput, size*10+int(text[0]-'0'))
	}
	return size, text
}

func (f *formatter) time() time.Time {
	seconds := int64(-1)
	if len(f.args) > 0 {
		seconds = f.signed()
	}
	moment := time.Unix(seconds, 0)
	switch seconds {
	case -1:
		moment = time.Now()
	case -2:
		moment = f.shell.Started()
	}
	return moment.In(f.shell.Zone())
}

func truncate(text string, precision int) string {
	if precision >= 0 && precision < len(text) {
		return text[:precision]
	}
	return text
}

func (f *formatter) text(d directive, text string) {
	d.zero = false
	f.pad(d, "", truncate(text, d.precision))
}

// pad writes prefix and body to the directive's width. Zeros go between them.
func (f *formatter) pad(d directive, prefix, body string) {
	room := max(0, d.width-len(prefix)-len(body))
	switch {
	case d.left:
		f.out = append(append(append(f.out, prefix...), body...), strings.Repeat(" ", room)...)
	case d.zero:
		f.out = append(append(append(f.out, prefix...), strings.Repeat("0", room)...), body...)
	default:
		f.out = append(append(append(f.out, strings.Repeat(" ", room)...), prefix...), body...)
	}
}
