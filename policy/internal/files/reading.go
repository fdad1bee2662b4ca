package files

import (
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

func (l *list) reading(c *facts.Command) bool {
	args := c.Rest()
	switch c.Program {
	case "cat", "tac", "nl", "less", "more", "bat":
		if o := argv.Parse(args, "-r --line-range"); o.Has("-r --line-range") {
			l.add(Read, o.Operands...)
		} else {
			l.add(Print, o.Operands...)
		}
	case "head", "tail":
		if o := argv.Parse(args, "-n -c --lines --bytes"); o.Has("-c --bytes") {
			l.add(Read, o.Operands...)
		} else {
			l.add(Peek, o.Operands...)
		}
	case "base64", "base32", "xxd", "od", "hexdump", "hd", "strings", "rev", "fold", "fmt", "column", "paste", "pr", "expand",
		"diff", "sdiff", "diff3", "colordiff", "delta", "comm", "join", "iconv", "zcat", "view", "pv", "shuf", "pbcopy", "xclip", "json.tool",
		"source", ".":
		operands := argv.Parse(args, "").Operands
		if c.Builtin {
			operands = operands[:min(1, len(operands))]
		}
		l.add(Read, operands...)
	case "xargs":
		l.add(Read, argv.ParseLeading(args, "-a --arg-file").Value("-a --arg-file"))
	case "sort":
		o := argv.Parse(args, "-o -k -t -T -S --output")
		l.add(Read, o.Operands...)
		l.add(Overwrite, o.Value("-o --output"))
	case "uniq":
		o := argv.Parse(args, "-f -s -w")
		l.add(Read, o.Operand(0))
		l.add(Overwrite, o.Operand(1))
	case "cut":
		if o := argv.Parse(args, "-d -f -c -b --delimiter --fields"); o.Value("-d --delimiter") != "=" || o.Value("-f --fields") != "1" {
			l.add(Read, o.Operands...)
		}
	case "grep", "rg", "ag", "ack":
		l.search(c)
	case "sed":
		l.sed(args)
	case "awk":
		o := argv.Parse(args, "-F -v -f -i --file")
		script, operands := scriptAndFiles(o, "-f --file")
		if o.Value("-i") == "inplace" {
			l.add(Edit, operands...)
		} else if o.Value("-F") != "=" || strings.Count(script, "$") != strings.Count(script, "$1") || !strings.Contains(script, "print $1") {
			l.add(Read, operands...)
		}
	case "jq", "yq", "dasel":
		o := argv.Parse(args, "-f --from-file --arg --argjson --indent")
		if _, operands := scriptAndFiles(o, "-f --from-file"); c.Program == "yq" && o.Has("-i --inplace") {
			l.add(Edit, operands...)
		} else {
			l.add(Read, argv.From(operands, len(o.Values("--arg --argjson")))...)
		}
	case "openssl":
		for i, arg := range args {
			if arg == "-in" && !argv.In(args[0], "x509 req") && !argv.AnyIn(args, "-pubout -pubin -check") {
				l.add(Read, argv.At(args, i+1))
			} else if arg == "-out" {
				l.add(Overwrite, argv.At(args, i+1))
			}
		}
	default:
		return false
	}
	return true
}

// scriptAndFiles splits the operands of a program whose first is a script,
// unless a flag gives that.
func scriptAndFiles(o argv.Options, scriptFlags string) (script string, files []string) {
	if o.Has(scriptFlags) {
		return strings.Join(o.Values(scriptFlags), "\n"), o.Operands
	}
	return o.Operand(0), argv.From(o.Operands, 1)
}

func (l *list) search(c *facts.Command) {
	valued := "-e -f -m -A -B -C --regexp --file --max-count --context --include --exclude --exclude-dir"
	if c.Program != "grep" {
		valued += " -g -t -T -r -j -M --glob --iglob --type --type-not --replace --ignore --ignore-file"
	}
	o := argv.Parse(c.Rest(), valued)
	pattern, operands := scriptAndFiles(o, "-e -f --regexp --file")
	// Counts, file names and the names of variables give no secret away.
	namesOnly := o.Has("-o --only-matching") && strings.HasPrefix(pattern, "^") && !strings.Contains(pattern, ".") &&
		!strings.Contains(strings.TrimSuffix(strings.ReplaceAll(pattern, "[^=]", ""), "="), "=")
	if namesOnly || o.Has("-q -c -l -L --quiet --silent --count --files --files-with-matches --files-without-match") {
		return
	}
	l.add(Read, operands...)
	l.add(Read, o.Values("--include -g --glob")...)
}

func (l *list) sed(args []string) {
	editing := false
	var rest []string
	for i := 0; i < len(args); i++ {
		if arg := args[i]; strings.HasPrefix(arg, "--in-p") || argv.IsFlag(arg) && strings.HasPrefix(strings.TrimLeft(arg[1:], "nErsuz"), "i") {
			if editing = true; i+1 < len(args) && args[i+1] == "" {
				i++ // BSD's empty suffix
			}
		} else {
			rest = append(rest, arg)
		}
	}
	script, operands := scriptAndFiles(argv.Parse(rest, "-e -f -l --expression --file"), "-e -f --expression --file")
	if editing {
		l.add(Edit, operands...)
	} else if len(script) < 5 || script[0] != 's' || script[2:5] != "=.*" || strings.ContainsAny(script, `&\`) {
		l.add(Read, operands...) // anything but s/=.*/=hidden/
	}
}
