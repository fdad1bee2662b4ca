package argv

import "strings"

// Options is a command line, split into flags and operands.
type Options struct {
	flags    []flag
	Operands []string
	// Dashes counts the operands before "--"; it is -1 without one.
	Dashes int
}

type flag struct{ name, value string }

// Parse splits args as GNU programs do. valued lists the flags that take a value.
func Parse(args []string, valued string) Options { return parse(args, valued, false) }

// ParseLeading is like Parse, but the first operand ends the flags.
func ParseLeading(args []string, valued string) Options { return parse(args, valued, true) }

func parse(args []string, valued string, leading bool) Options {
	o := Options{Dashes: -1}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, value, attached := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			o.Dashes = len(o.Operands)
			o.Operands = append(o.Operands, args[i+1:]...)
			return o
		case !IsFlag(arg) && leading:
			o.Operands = args[i:len(args):len(args)]
			return o
		case !IsFlag(arg):
			o.Operands = append(o.Operands, arg)
		case arg[1] == '-' || len(name) > 2 && In(name, valued):
			if !attached && In(name, valued) {
				i++
				value = At(args, i)
			}
			o.flags = append(o.flags, flag{name, value})
		default:
			if o.addCluster(arg[1:], valued, At(args, i+1)) {
				i++
			}
		}
	}
	return o
}

// addCluster adds the flags of -abc, and reports whether the last took next as its value.
func (o *Options) addCluster(letters, valued, next string) (tookNext bool) {
	for i := range len(letters) {
		name, rest := "-"+letters[i:i+1], letters[i+1:]
		switch {
		case letters[i] == 0:
			return false
		case !In(name, valued):
			o.flags = append(o.flags, flag{name: name})
		case rest == "":
			o.flags = append(o.flags, flag{name, next})
			return true
		default:
			o.flags = append(o.flags, flag{name, rest})
			return false
		}
	}
	return false
}

// Unabbreviated spells out the flags that are a prefix of exactly one of longs,
// as git and GNU programs accept them.
func (o Options) Unabbreviated(longs string) Options {
	for i, f := range o.flags {
		if len(f.name) < 3 || In(f.name, longs) {
			continue
		}
		full, count := "", 0
		for long := range strings.SplitSeq(longs, " ") {
			if strings.HasPrefix(long, f.name) {
				full, count = long, count+1
			}
		}
		if count == 1 {
			o.flags[i].name = full
		}
	}
	return o
}

// Has reports whether any flag of a list was given.
func (o Options) Has(names string) bool {
	for _, f := range o.flags {
		if In(f.name, names) {
			return true
		}
	}
	return false
}

// Only reports whether every flag given is in a list.
func (o Options) Only(names string) bool {
	for _, f := range o.flags {
		if !In(f.name, names) {
			return false
		}
	}
	return true
}

// Values returns the values given to the flags of a list.
func (o Options) Values(names string) []string {
	var values []string
	for _, f := range o.flags {
		if In(f.name, names) {
			values = append(values, f.value)
		}
	}
	return values
}

// Value returns the last of Values, or "".
func (o Options) Value(names string) string {
	values := o.Values(names)
	return At(values, len(values)-1)
}

// Operand returns operand i, or "".
func (o Options) Operand(i int) string { return At(o.Operands, i) }

// IsFlag reports whether word starts with a dash and is more than that.
func IsFlag(word string) bool { return len(word) > 1 && word[0] == '-' }

// HasFlag reports whether args, of a program whose flags are not described,
// switch on any flag of a list. -f is also found in -fd, and --force in
// --force=true but not in --force=false. A list entry may hold a value.
func HasFlag(args []string, names string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if !IsFlag(arg) {
			continue
		}
		name, value, attached := strings.Cut(arg, "=")
		if In(arg, names) || attached && In(name, names) && !In(value, "false none 0 no") {
			return true
		}
		if len(arg) > 6 || strings.ContainsFunc(arg[1:], func(r rune) bool { return !isLetter(r) }) {
			continue
		}
		for i := 1; i < len(arg); i++ {
			if In("-"+arg[i:i+1], names) {
				return true
			}
		}
	}
	return false
}

// Subcommand matches the start of a command line against words, where | parts
// alternatives, * is any text, and ** is any number of words. It returns what
// follows them.
//
// Flags may come between the words, and a word after a flag may be its value.
func Subcommand(args []string, words string) (rest []string, ok bool) {
	if words == "" {
		return args, true
	}
	want, others, _ := strings.Cut(words, " ")
	anyDepth := want == "**"
	if anyDepth {
		want, others, _ = strings.Cut(others, " ")
	}
	for i, arg := range args {
		if IsFlag(arg) || arg != "" && arg[0] == '+' { // cargo +nightly
			continue
		}
		for pattern := range strings.SplitSeq(want, "|") {
			if Wildcard(pattern, arg) {
				if rest, ok := Subcommand(args[i+1:], others); ok {
					return rest, true
				}
			}
		}
		if !anyDepth && !MayBeValue(args, i) || In(arg, plainVerbs) {
			break
		}
	}
	return nil, false
}

// plainVerbs are subcommands after which the words are only names.
const plainVerbs = "get list ls describe show view help search info status log logs tail exec run-script add install create"

// MayBeValue reports whether args[i] could be the value of a flag before it.
func MayBeValue(args []string, i int) bool {
	before := At(args, i-1)
	return IsFlag(before) && before != "--" && !strings.Contains(before, "=") && args[i] != "run"
}
