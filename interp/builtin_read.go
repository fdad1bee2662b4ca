//go:build unix

package interp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"gsh/internal/parse/quote"
	"gsh/interp/internal/files"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// reading is what read was asked for.
type reading struct {
	input
	delimiter byte
	// limit is a number of characters, or negative. exact ignores the delimiter.
	limit      int64
	exact, raw bool
}

// line is text that was read. escaped holds the offsets of the bytes that
// followed a backslash, which never separate.
type line struct {
	text    string
	escaped map[int]bool
}

// inputFile returns the file that -u names.
func (sh *shell) inputFile(f flagSet) (fd int64, file *files.File, ok bool) {
	text, given := f.value('u')
	if !given {
		return 0, sh.files.Get(0), true
	}
	if fd, ok = parseInteger(text); !ok || fd < 0 {
		sh.fail("%s: invalid file descriptor specification", text)
	} else if file = sh.files.Get(int(fd)); file == nil {
		sh.fail("%d: invalid file descriptor: Bad file descriptor", fd)
	}
	return fd, file, file != nil
}

func delimiterOf(f flagSet) byte {
	if text, given := f.value('d'); given {
		return (text + "\x00")[0]
	}
	return '\n'
}

func builtinRead(sh *shell, f flagSet, names []string) int {
	fd, file, ok := sh.inputFile(f)
	r := reading{input: input{sh: sh, file: file}, delimiter: delimiterOf(f), limit: -1, exact: f.has('N'), raw: f.has('r')}
	if !ok || !r.setLimit(f) {
		return 1
	}
	if text, given := f.value('t'); given {
		seconds, err := strconv.ParseFloat(cmp.Or(text, "0"), 64)
		if err != nil || strings.Trim(text, "0123456789.+") != "" {
			return sh.fail("%s: invalid timeout specification", text)
		} else if seconds == 0 {
			return statusOf(file.Ready(0) > 0)
		}
		r.deadline = time.Now().Add(time.Duration(min(seconds, 1e9) * float64(time.Second)))
	}
	array, toArray := f.value('a')
	if len(names) > 0 && !isReference(names[0]) || toArray && !tree.IsName(array) {
		return sh.fail("`%s': not a valid identifier", cmp.Or(append([]string{array}, names...)...))
	}
	if sh.root && sh.proc.hushed && file.IsTerminal() {
		sh.unhush()
	}
	if f.has('s') || f.has('p') || r.limit >= 0 || r.delimiter != '\n' {
		defer r.prepareTerminal(f)()
	}
	got, complete := r.read()
	status := statusOf(complete)
	if sh.builtin = "read"; errors.Is(r.err, errTimedOut) {
		status = 128 + int(unix.SIGALRM)
	} else if r.err != nil {
		return sh.fail("read error: %d: %s", fd, describe(r.err))
	}
	ifs := sh.separators()
	if r.exact {
		ifs = separators{}
	}
	switch {
	case toArray && sh.variable(array).Is(vars.Associative):
		return sh.fail("%s: not an indexed array", array)
	case toArray:
		ok = sh.setArray(array, got.split(ifs, -1))
	case len(names) == 0:
		ok = sh.set("REPLY", got.text)
	default:
		words := append(got.split(ifs, len(names)), make([]string, len(names))...)
		for i := 0; ok && i < len(names); i++ {
			ok = sh.setReference(names[i], words[i])
		}
	}
	return max(status, statusOf(ok))
}

func (r *reading) setLimit(f flagSet) bool {
	for _, given := range f {
		if given.letter != 'n' && given.letter != 'N' {
			continue
		}
		var ok bool
		if r.limit, ok = parseInteger(given.value); !ok || r.limit < 0 {
			r.sh.fail("%s: invalid number", given.value)
			return false
		}
	}
	return true
}

// prepareTerminal prompts, and returns what puts the terminal back.
func (r *reading) prepareTerminal(f flagSet) (restore func()) {
	fd, before := r.file.Terminal()
	if before == nil {
		return func() {}
	}
	r.sh.proc.catchDeadly()
	settings := *before
	if f.has('s') {
		settings.Lflag &^= unix.ECHO | unix.ECHONL
	}
	if r.limit >= 0 || r.delimiter != '\n' {
		settings.Lflag &^= unix.ICANON
		settings.Cc[unix.VMIN], settings.Cc[unix.VTIME] = 1, 0
	}
	setModes(fd, &settings)
	prompt, _ := f.value('p')
	r.sh.printError(prompt)
	return func() { setModes(fd, before) }
}

// read reports whether it got as far as the delimiter or the limit.
func (r *reading) read() (got line, complete bool) {
	defer r.finish()
	text, escaping := make([]byte, 0, 128), false
	wide := r.limit > 0 && r.sh.multibyte()
	for count, start := int64(0), 0; count != r.limit; {
		c, ok := r.next()
		switch {
		case !ok:
			got.text = string(text)
			return got, false
		case escaping && c == '\n':
			escaping = false
			continue
		case escaping:
			if escaping = false; got.escaped == nil {
				got.escaped = map[int]bool{}
			}
			got.escaped[len(text)] = true
		case c == '\\' && !r.raw:
			escaping = true
			continue
		case c == r.delimiter && !r.exact:
			got.text = string(text)
			return got, true
		}
		if c == 0 {
			continue
		}
		r.sh.checkSize(len(text))
		if text = append(text, c); !wide || utf8.FullRune(text[start:]) {
			count, start = count+1, len(text)
		}
	}
	got.text = string(text)
	return got, true
}

func (l line) separator(ifs separators, i int) (size int, blank bool) {
	if i >= len(l.text) {
		return 0, false
	}
	if size, blank = ifs.at(l.text[i:]); size > 0 && l.escaped[i] {
		return 0, false
	}
	return size, blank
}

func (l line) skipBlanks(ifs separators, i int) int {
	for _, blank := l.separator(ifs, i); blank; _, blank = l.separator(ifs, i) {
		i++
	}
	return i
}

// split returns at most limit words, the last of which holds the rest.
func (l line) split(ifs separators, limit int) (words []string) {
	for start := l.skipBlanks(ifs, 0); start < len(l.text); {
		end := start
		for size, _ := l.separator(ifs, end); size == 0 && end < len(l.text); size, _ = l.separator(ifs, end) {
			end++
		}
		next := l.skipBlanks(ifs, end)
		size, _ := l.separator(ifs, next)
		if next = l.skipBlanks(ifs, next+size); len(words)+1 == limit && next < len(l.text) {
			for end, next = len(l.text), len(l.text); end > start; end-- {
				if _, blank := ifs.at(l.text[end-1:]); !blank { // even an escaped one goes
					break
				}
			}
		}
		words, start = append(words, l.text[start:end]), next
	}
	return words
}

func builtinMapfile(sh *shell, f flagSet, args []string) int {
	ok := true
	number := func(letter byte, otherwise int64, what string) int64 {
		text, given := f.value(letter)
		if !given {
			return otherwise
		}
		n, valid := parseInteger(text)
		if !valid || n < min(1, otherwise) {
			sh.fail("%s: invalid %s", text, what)
			ok = false
		}
		return n
	}
	limit, skip := number('n', 0, "line count"), number('s', 0, "line count")
	origin, quantum := number('O', 0, "array origin"), number('c', 5000, "callback quantum")
	_, file, opened := sh.inputFile(f)
	name := append(args, "MAPFILE")[0]
	switch {
	case !ok || !opened:
		return 1
	case !tree.IsName(name):
		return sh.fail("`%s': not a valid identifier", name)
	case sh.variable(name).Is(vars.Associative):
		return sh.fail("%s: not an indexed array", name)
	case !sh.assignList(name, nil, f.has('O')):
		return 1
	}
	name, _, _ = sh.resolve(name, nil)
	callback, calls := f.value('C')
	in, delimiter := input{sh: sh, file: file, greedy: limit == 0 && !calls}, delimiterOf(f)
	defer in.finish()
	var text []byte
	for count, total := -skip, 0; limit == 0 || count < limit; count++ {
		if text = in.through(delimiter, text[:0]); len(text) == 0 {
			break
		} else if count < 0 {
			continue
		}
		if total += len(text); count >= maxFields {
			sh.overLimit("%s: more than %d elements", name, maxFields)
		}
		if sh.checkSize(total); f.has('t') {
			text = bytes.TrimSuffix(text, []byte{delimiter})
		}
		value, _, _ := strings.Cut(string(text), "\x00")
		if calls && (count+1)%quantum == 0 {
			in.finish()
			sh.evaluate(fmt.Sprintf("%s %d %s", callback, origin+count, quote.Single(value)), "mapfile", sh.line)
		}
		sh.storeAt(sh.edit(name), position{index: origin + count}, value, false)
	}
	return 0
}
