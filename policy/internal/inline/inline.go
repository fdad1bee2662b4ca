// Package inline finds the calls with a literal argument in a one-liner of
// Python, JavaScript, Ruby, Perl, PHP or awk. It understands only strings and
// comments, which is enough to tell code from data.
package inline

import (
	"strings"

	"gsh/policy/internal/argv"
)

// Use is a call whose first argument is a string, or a list of them.
type Use struct {
	// Function is the dotted name before the parenthesis.
	Function, Argument string
	// Words is set instead of Argument for a list.
	Words []string
	// After is the source that follows the argument.
	After string
}

// Name returns the last part of the function's name.
func (u Use) Name() string { return u.Function[strings.LastIndexAny(u.Function, ".:")+1:] }

// The expressions that stand for the home directory and the current one.
const (
	homes = `os.environ["HOME"] os.environ['HOME'] os.getenv("HOME") os.getenv('HOME') pathlib.Path.home() Path.home() ` +
		`require("os").homedir() require('os').homedir() os.homedir() process.env.HOME Dir.home ENV["HOME"] ENV['HOME']`
	heres = "os.getcwd() pathlib.Path.cwd() Path.cwd() process.cwd() Dir.pwd"
)

// Scan lists the uses in code. The home directory comes back as ~.
func Scan(program, code string) []Use {
	comment := commentMark(program)
	var uses []Use
	for at, gap := 0, 0; at < len(code); at++ {
		if strings.HasPrefix(code[at:], comment) {
			line, _, _ := strings.Cut(code[at:], "\n")
			at += len(line)
			continue
		}
		text, after, ok := value(code[at:])
		if !ok {
			continue
		}
		use, found := complete(code[gap:at], text, after)
		gap = len(code) - len(use.After)
		if at = gap - 1; found {
			uses = append(uses, use)
		}
	}
	return uses
}

func commentMark(program string) string {
	if argv.In(program, "node deno bun tsx ts-node") {
		return "//"
	}
	return "#"
}

// complete reads the argument that starts with text, and the call around it.
func complete(before, text, after string) (use Use, found bool) {
	before = strings.TrimRight(before, " ")
	before, isList := strings.CutSuffix(before, "[")
	joiners := "+/"
	if rest, ok := cutCall(before, "os.path.join path.join File.join path.resolve"); ok {
		before, joiners = rest, ","
	} else if isList {
		joiners = ","
	}
	words := []string{text}
	for after = strings.TrimLeft(after, " "); after != "" && strings.Contains(joiners, after[:1]); after = strings.TrimLeft(after, " ") {
		more, rest, ok := value(strings.TrimLeft(after[1:], " "))
		if !ok {
			break
		}
		if words = append(words, more); after[0] != '+' {
			text += "/"
		}
		text, after = text+more, rest
	}
	before, _ = cutCall(before, "os.path.expanduser expanduser File.expand_path")
	use = Use{Function: callee(before), Argument: text, After: after}
	if isList {
		use.Argument, use.Words = "", words
	}
	return use, use.Function != "" && (after == "" || strings.ContainsRune("),;]\n", rune(after[0])))
}

func cutCall(code, functions string) (string, bool) {
	for function := range strings.SplitSeq(functions, " ") {
		if rest, ok := strings.CutSuffix(code, function+"("); ok {
			return rest, true
		}
	}
	return code, false
}

// value reads the string, or the well-known directory, at the start of code.
func value(code string) (text, after string, ok bool) {
	if code == "" {
		return "", "", false
	}
	if strings.HasPrefix(code, `f"`) || strings.HasPrefix(code, "f'") {
		text, after = literal(code[1:])
		if start, _, formats := strings.Cut(text, "{"); formats {
			text = start + argv.Unknown
		}
		return text, after, true
	}
	if strings.ContainsRune("'\"`", rune(code[0])) {
		text, after = literal(code)
		return text, after, true
	}
	if !strings.ContainsRune("opPrDE", rune(code[0])) {
		return "", "", false
	}
	for _, known := range [...]struct{ expressions, dir string }{{homes, "~"}, {heres, "."}} {
		for expression := range strings.SplitSeq(known.expressions, " ") {
			if after, ok := strings.CutPrefix(code, expression); ok {
				return known.dir, after, true
			}
		}
	}
	return "", "", false
}

// literal reads the quoted string at the start of code.
func literal(code string) (text, after string) {
	quote := code[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code, triple) {
		quote = triple
	}
	var out strings.Builder
	for at := len(quote); at < len(code); at++ {
		switch {
		case strings.HasPrefix(code[at:], quote):
			return out.String(), code[at+len(quote):]
		case code[at] == '\\' && at+1 < len(code):
			at++
		}
		out.WriteByte(code[at])
	}
	return argv.Unknown, ""
}

// callee returns the function whose argument starts where before ends. A bare
// parenthesis, as in (Path.home() / "x").read_text(), makes a Path.
func callee(before string) string {
	before, parenthesis := strings.CutSuffix(before, "(")
	name := before[strings.LastIndexFunc(before, func(r rune) bool {
		return r < 0x80 && r != '.' && r != ':' && r != '_' && (r|0x20 < 'a' || r|0x20 > 'z')
	})+1:]
	switch {
	case name == "" && parenthesis:
		return "Path"
	case !parenthesis && !argv.In(name, "system File.read"):
		return ""
	}
	return name
}
