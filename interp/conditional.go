//go:build unix

package interp

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"gsh/internal/parse/pattern"
	"gsh/internal/parse/quote"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// conditional is [[ ]]. It returns a status.
func (sh *shell) conditional(t *tree.Test) int {
	switch t.Operator {
	case "(":
		return sh.conditional(t.Left)
	case "!":
		return statusOf(sh.conditional(t.Left) != 0)
	case "&&", "||":
		if status := sh.conditional(t.Left); (status == 0) == (t.Operator == "||") {
			return status
		}
		return sh.conditional(t.Right)
	}
	x := sh.text(t.X)
	if t.Y == nil {
		if sh.options[optXtrace] {
			sh.trace("[[ " + t.Operator + " " + cmp.Or(x, "''") + " ]]")
		}
		if t.Operator == "-v" {
			return statusOf(sh.names(x, cutReference)) // its key is already escaped
		}
		return statusOf(sh.unaryTest(t.Operator[1], x))
	}
	switch t.Operator {
	case "=", "==", "!=":
		flags := sh.matchFlags(x) | pattern.Extended
		if !sh.options[optXtrace] {
			return statusOf(sh.matches(t.Y, x, flags) != (t.Operator == "!="))
		}
		y := sh.patternText(t.Y)
		sh.traceTest(x, t.Operator, y)
		return statusOf(sh.compile(y, flags).Match(x) != (t.Operator == "!="))
	case "=~":
		y := sh.escaped(t.Y, escapeRegex)
		sh.traceTest(x, t.Operator, y)
		return sh.matchRegex(x, y)
	}
	y := sh.text(t.Y)
	if sh.traceTest(x, t.Operator, y); !comparesNumbers(t.Operator) {
		return statusOf(sh.binaryTest(x, t.Operator, y))
	}
	a, err := sh.calculate(x)
	var b int64
	if err == nil {
		b, err = sh.calculate(y)
	}
	if err != nil {
		sh.reportArithmetic("[[", err)
		return 1
	}
	return statusOf(compareNumbers(a, t.Operator, b))
}

func (sh *shell) traceTest(x, operator, y string) {
	if sh.options[optXtrace] {
		sh.trace("[[ " + cmp.Or(x, "''") + " " + operator + " " + cmp.Or(y, "''") + " ]]")
	}
}

func escapeRegex(before []byte, text string) string {
	if pattern.InBracket(string(before)) {
		return text
	}
	return quote.Escape(text, pattern.RegexSpecial)
}

func (sh *shell) matchRegex(subject, text string) int {
	key := patternKey{text, sh.matchFlags("") & pattern.FoldCase}
	expression := sh.cache.regexps[key]
	if expression == nil {
		var err error
		if expression, err = pattern.CompileRegex(text, key.flags != 0); err != nil {
			if errors.Is(err, pattern.ErrBackReference) {
				sh.warn("[[: %s: %v", text, err)
			}
			return 2
		}
		remember(&sh.cache.regexps, key, expression)
	}
	groups := expression.FindStringSubmatch(subject)
	v := sh.vars.EditAt("BASH_REMATCH", 0)
	v.Unset()
	v.Change(vars.Indexed, 0)
	v.Clear()
	for i, group := range groups {
		v.SetAt(int64(i), group)
	}
	return statusOf(groups != nil)
}

func comparesNumbers(operator string) bool {
	switch operator {
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return true
	}
	return false
}

func compareNumbers(a int64, operator string, b int64) bool {
	switch operator {
	case "-eq":
		return a == b
	case "-ne":
		return a != b
	case "-lt":
		return a < b
	case "-le":
		return a <= b
	case "-gt":
		return a > b
	}
	return a >= b
}

// binaryTest compares texts or files.
func (sh *shell) binaryTest(x, operator, y string) bool {
	switch operator {
	case "=", "==":
		return x == y
	case "!=":
		return x != y
	case "<":
		return x < y
	case ">":
		return x > y
	case "-ot":
		x, y = y, x
	}
	a, missingA := sh.stat(x)
	b, missingB := sh.stat(y)
	if operator == "-ef" {
		return missingA == nil && missingB == nil && a.Dev == b.Dev && a.Ino == b.Ino
	}
	return missingA == nil && (missingB != nil || a.Mtim.Nano() > b.Mtim.Nano())
}

func (sh *shell) unaryTest(letter byte, operand string) bool {
	switch letter {
	case 'n':
		return operand != ""
	case 'z':
		return operand == ""
	case 'v':
		return sh.isSet(operand)
	case 'R':
		return sh.vars.Get(operand).Is(vars.Nameref) && sh.vars.Get(operand).IsSet()
	case 'o':
		o, ok := setOptions.find(operand)
		return ok && sh.options[o]
	case 't':
		fd, ok := parseInteger(operand)
		return ok && sh.files.Get(int(fd)).IsTerminal()
	case 'r', 'w', 'x':
		return unix.Access(sh.reach(operand), 1<<strings.IndexByte("xwr", letter)) == nil
	case 'h', 'L':
		var status unix.Stat_t
		return unix.Lstat(sh.reach(operand), &status) == nil && status.Mode&unix.S_IFMT == unix.S_IFLNK
	}
	status, err := sh.stat(operand)
	return err == nil && fileIs(letter, &status)
}

func fileIs(letter byte, status *unix.Stat_t) bool {
	mode := uint32(status.Mode) //nolint:unconvert // it is 16 bits on macOS
	if at := strings.IndexByte("fdbcpS", letter); at >= 0 {
		return mode&unix.S_IFMT == [...]uint32{unix.S_IFREG, unix.S_IFDIR, unix.S_IFBLK, unix.S_IFCHR, unix.S_IFIFO, unix.S_IFSOCK}[at]
	}
	switch letter {
	case 's':
		return status.Size > 0
	case 'u':
		return mode&unix.S_ISUID != 0
	case 'g':
		return mode&unix.S_ISGID != 0
	case 'k':
		return mode&unix.S_ISVTX != 0
	case 'O':
		return int(status.Uid) == os.Geteuid()
	case 'G':
		return int(status.Gid) == os.Getegid()
	case 'N':
		return status.Mtim.Nano() > status.Atim.Nano()
	}
	return true
}
