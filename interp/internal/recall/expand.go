package recall

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gsh/internal/parse"
	"gsh/internal/parse/quote"
)

// maxExpanded stops !# from doubling a line without end.
const maxExpanded = 16 << 20

// Expand does history expansion on a line. pending is the unfinished command
// before it, whose quotes may still be open. printOnly is the :p modifier.
func (l *List) Expand(line, pending string) (result string, printOnly bool, err error) {
	if pending == "" && strings.HasPrefix(line, "^") {
		line = "!!:s" + line
	}
	if !strings.Contains(line, "!") {
		return line, false, nil
	}
	text, out := pending+line, []byte(nil)
	var open byte
	for i := 0; i < len(text); {
		length := 1
		switch c := text[i]; {
		case c == open:
			open = 0
		case open == '\'':
		case c == '\\':
			length = min(2, len(text)-i)
		case open == 0 && (c == '\'' || c == '"'):
			open = c
		case open == 0 && c == '#' && (i == 0 || strings.IndexByte(" \t\n;&|()", text[i-1]) >= 0):
			length = strings.IndexByte(text[i:]+"\n", '\n')
		case c == '!' && i >= len(pending) && startsReference(text[:i], text[i+1:], open):
			r := reference{list: l, start: text[i:], rest: text[i+1:], quote: open}
			expansion, err := r.expand(string(out[len(pending):]))
			if err != nil {
				return "", false, err
			}
			if out = append(out, expansion...); len(out) > maxExpanded {
				return "", false, errors.New("history expansion is too long")
			}
			i, printOnly = len(text)-len(r.rest), printOnly || r.printOnly
			continue
		}
		out, i = append(out, text[i:i+length]...), i+length
	}
	return string(out[len(pending):]), printOnly, nil
}

// startsReference tells a ! that recalls a command from those of the shell's own syntax.
func startsReference(before, after string, open byte) bool {
	switch {
	case after == "", strings.IndexByte(" \t\r\n=(;&|)<>", after[0]) >= 0, after[0] == open, strings.HasSuffix(before, "$"):
		return false
	case strings.HasSuffix(before, "["):
		return !strings.Contains(after, "]")
	case strings.HasSuffix(before, "${"):
		return !strings.Contains(after, "}")
	}
	return true
}

// reference is one !event:words:modifiers being read.
type reference struct {
	list        *List
	start, rest string
	quote       byte
	printOnly   bool
}

func (r *reference) fail(problem string) error {
	return fmt.Errorf("%s: %s", r.start[:len(r.start)-len(r.rest)], problem)
}

func (r *reference) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *reference) number() (n int, found bool) {
	digits := r.rest[:len(r.rest)-len(strings.TrimLeft(r.rest, "0123456789"))]
	n, _ = strconv.Atoi(digits) // too large a number names nothing
	return n, digits != "" && r.take(digits)
}

// until reads up to and past a delimiter, which a backslash quotes.
func (r *reference) until(delimiter string) string {
	var text strings.Builder
	for r.rest != "" && r.rest[0] != '\n' && !r.take(delimiter) {
		if strings.HasPrefix(r.rest, `\`+delimiter) {
			r.rest = r.rest[1:]
		}
		text.WriteByte(r.rest[0])
		r.rest = r.rest[1:]
	}
	return text.String()
}

func (r *reference) expand(soFar string) (text string, err error) {
	if text = soFar; !r.take("#") {
		at := r.event()
		if at < 0 || at >= len(r.list.Commands) {
			return "", r.fail("event not found")
		}
		text = r.list.Commands[at]
	}
	if text, err = r.words(text); err != nil {
		return "", err
	}
	for err == nil && len(r.rest) > 1 && r.take(":") {
		text, err = r.modify(text)
	}
	return text, err
}

func (r *reference) event() (index int) {
	if r.take("!") || strings.IndexByte(":$*^", r.rest[0]) >= 0 {
		return len(r.list.Commands) - 1
	}
	if r.take("?") {
		return r.list.Latest(strings.Contains, r.until("?"))
	}
	back := r.take("-")
	if n, found := r.number(); back {
		return len(r.list.Commands) - n
	} else if found {
		return n - r.list.First()
	}
	end := strings.IndexAny(r.rest+" ", " \t\n:^$*;&|()<>"+string(rune(r.quote)))
	prefix := r.rest[:end]
	r.take(prefix)
	return r.list.Latest(strings.HasPrefix, prefix)
}

func (r *reference) words(command string) (string, error) {
	if len(r.rest) > 1 && r.rest[0] == ':' && strings.IndexByte("0123456789^$*-", r.rest[1]) >= 0 {
		r.take(":")
	} else if r.rest == "" || strings.IndexByte("^$*", r.rest[0]) < 0 {
		return command, nil
	}
	words := split(command)
	position := func(otherwise int) int {
		if n, found := r.number(); found {
			return n
		} else if r.take("^") {
			return 1
		} else if r.take("$") {
			return len(words) - 1
		}
		return otherwise
	}
	if r.take("*") {
		return strings.Join(words[min(1, len(words)):], " "), nil
	}
	first := position(0)
	last := first
	if r.take("*") {
		last = len(words) - 1
	} else if r.take("-") {
		last = position(len(words) - 2)
	}
	if first < 0 || first > last || last >= len(words) {
		return "", r.fail("bad word specifier")
	}
	return strings.Join(words[first:last+1], " "), nil
}

// split takes a run of operator characters for a word.
func split(command string) (words []string) {
	for command = strings.TrimSpace(command); command != ""; {
		end := len(command) - len(strings.TrimLeft(command, ";&|<>"))
		if end == 0 {
			end = min(max(1, parse.WordEnd(command, 0)), len(command))
		}
		words, command = append(words, command[:end]), strings.TrimSpace(command[end:])
	}
	return words
}

func (r *reference) modify(text string) (string, error) {
	slash, dot := strings.LastIndexByte(text, '/'), strings.LastIndexByte(text, '.')
	switch {
	case r.take("h"):
		if slash >= 0 {
			text = text[:slash]
		}
	case r.take("t"):
		text = text[slash+1:]
	case r.take("r"):
		if dot >= 0 {
			text = text[:dot]
		}
	case r.take("e"):
		text = text[max(0, dot):]
	case r.take("p"):
		r.printOnly = true
	case r.take("q"):
		text = quote.Single(text)
	case r.take("x"):
		words := strings.Fields(text)
		for i, word := range words {
			words[i] = quote.Single(word)
		}
		text = strings.Join(words, " ")
	default:
		return r.substitute(text)
	}
	return text, nil
}

func (r *reference) substitute(text string) (string, error) {
	count, l := 1, r.list
	if r.take("g") || r.take("a") {
		count = -1
	}
	if r.take("s") && r.rest != "" {
		delimiter := r.rest[:1]
		r.take(delimiter)
		if old := r.until(delimiter); old != "" {
			l.old = old
		}
		l.replacement = strings.NewReplacer(`\&`, "&", "&", l.old).Replace(r.until(delimiter))
	} else if !r.take("&") {
		return "", r.fail("unrecognized history modifier")
	}
	if l.old == "" || !strings.Contains(text, l.old) {
		return "", r.fail("substitution failed")
	}
	if len(text)+strings.Count(text, l.old)*len(l.replacement) > maxExpanded {
		return "", errors.New("history expansion is too long")
	}
	return strings.Replace(text, l.old, l.replacement, count), nil
}
