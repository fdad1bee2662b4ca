// Package inline finds the calls with a literal argument in a one-liner of
// Python, JavaScript, Ruby, Perl or PHP. It understands only strings and
// comments, which is enough to tell code from data.
package inline

import (
	"strings"

	"gsh/policy/internal/argv"
)

// Use is a call whose first argument is a string.
type Use struct {
	// Function is the dotted name before the parenthesis.
	Function, Argument string
	// After is the source that follows the argument.
	After string
}

// Name returns the last part of the function's name.
func (u Use) Name() string { return u.Function[strings.LastIndexAny(u.Function, ".:")+1:] }

// Scan lists the uses in code. A path that is joined to the home directory
// comes back with ~ in front.
func Scan(program, code string) []Use {
	comment := "#"
	if argv.In(program, "node deno bun tsx ts-node") {
		comment = "//"
	}
	var uses []Use
	for at, gap := 0, 0; at < len(code); at++ {
		if strings.HasPrefix(code[at:], comment) {
			line, _, _ := strings.Cut(code[at:], "\n")
			at += len(line)
			continue
		}
		if !strings.ContainsRune("'\"`", rune(code[at])) {
			continue
		}
		text, length := literal(code[at:])
		function := callee(code[gap:at])
		if strings.HasSuffix(function, "~") {
			function, text = function[:len(function)-1], "~/"+strings.TrimPrefix(text, "/")
		}
		at += length - 1
		gap = at + 1
		after := strings.TrimLeft(code[gap:], " ")
		if function != "" && (after == "" || strings.ContainsRune("),;\n", rune(after[0]))) {
			uses = append(uses, Use{function, text, after})
		}
	}
	return uses
}

// literal reads the quoted string at the start of code.
func literal(code string) (text string, length int) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	var out strings.Builder
	for at := len(quote); at < len(code); at++ {
		switch {
		case strings.HasPrefix(code[at:], quote):
			return out.String(), at + len(quote)
		case code[at] == '\\' && at+1 < len(code):
			at++
		}
		out.WriteByte(code[at])
	}
	return argv.Unknown, len(code)
}

// callee returns the function whose argument starts where before ends, with ~
// after it if the argument starts with the home directory.
func callee(before string) string {
	before, suffix := strings.TrimRight(before, " "), ""
	for _, home := range [...]string{"os.path.expanduser(", "expanduser(", "File.expand_path("} {
		before = strings.TrimSuffix(before, home)
	}
	if joined, ok := strings.CutSuffix(before, "+"); ok {
		for _, home := range [...]string{"process.env.HOME", "os.homedir()", "Dir.home"} {
			if rest, ok := strings.CutSuffix(strings.TrimRight(joined, " "), home); ok {
				before, suffix = rest, "~"
			}
		}
	}
	before, parenthesis := strings.CutSuffix(before, "(")
	name := before[strings.LastIndexFunc(before, func(r rune) bool {
		return r < 0x80 && r != '.' && r != ':' && r != '_' && (r|0x20 < 'a' || r|0x20 > 'z')
	})+1:]
	if name == "" || !parenthesis && !argv.In(name, "system File.read") {
		return ""
	}
	return name + suffix
}
