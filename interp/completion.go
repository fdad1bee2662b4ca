//go:build unix

package interp

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"gsh/internal/parse"
	"gsh/internal/parse/quote"
	"gsh/internal/sys/lists"
	"gsh/interp/internal/tree"
	"gsh/interp/internal/vars"
)

// completion is a rule that the complete builtin has stored: its options, with
// each action in its long form.
type completion = flagSet

const (
	completionFlags   = "abcdefgjksuvo:A:G:W:F:C:X:P:S:"
	completionOptions = "bashdefault default dirnames filenames noquote nosort nospace plusdirs"
	// shortActions are named by actionLetters.
	actionLetters = "abcdefgjksuv"
	shortActions  = "alias builtin command directory export file group job keyword service user variable"
	longActions   = "arrayvar binding disabled enabled function helptopic hostname running setopt shopt signal stopped"
)

func (f flagSet) hasOption(name string) bool {
	return slices.Contains(f, flag{letter: 'o', value: name})
}

// completionOf picks the rule from a builtin's options.
func (sh *shell) completionOf(f flagSet) (rule completion, ok bool) {
	for _, given := range f {
		switch at := strings.IndexByte(actionLetters, given.letter); {
		case at >= 0:
			given = flag{letter: 'A', value: strings.Fields(shortActions)[at]}
		case given.letter == 'A' && !lists.In(given.value, shortActions+" "+longActions):
			sh.fail("%s: invalid action name", given.value)
			return nil, false
		case given.letter == 'o' && !lists.In(given.value, completionOptions):
			sh.fail("%s: invalid option name", given.value)
			return nil, false
		case strings.IndexByte(completionFlags, given.letter) < 0:
			continue
		}
		rule = append(rule, given)
	}
	return rule, true
}

// ruleNames adds -D, -E and -I, under which those rules are stored.
func ruleNames(f flagSet, names []string) []string {
	for _, letter := range []byte("DEI") {
		if f.has(letter) {
			return []string{"-" + string(letter)}
		}
	}
	return names
}

func builtinComplete(sh *shell, f flagSet, names []string) (status int) {
	rule, ok := sh.completionOf(f)
	if !ok {
		return 2
	}
	lists := f.has('p') || len(f) == 0 && len(names) == 0
	if names = ruleNames(f, names); len(names) == 0 {
		if !lists && !f.has('r') {
			return sh.usage()
		}
		names = sortedKeys(sh.completions.m)
	}
	for _, name := range names {
		switch old, known := sh.completions.m[name]; {
		case !lists && !f.has('r'):
			sh.completions.set(name, rule)
		case !known:
			status = sh.fail("%s: no completion specification", name)
		case lists:
			sh.print(describeCompletion(name, old))
		default:
			sh.completions.remove(name)
		}
	}
	return status
}

func describeCompletion(name string, rule completion) string {
	text := "complete "
	for _, letter := range []byte("oAGWPSXCF") {
		for _, given := range rule {
			switch at := slices.Index(strings.Fields(shortActions), given.value); {
			case given.letter != letter:
			case letter == 'A' && at >= 0:
				text += "-" + actionLetters[at:at+1] + " "
			case letter == 'o' || letter == 'A' || letter == 'F':
				text += "-" + string(letter) + " " + quote.IfNeeded(given.value) + " "
			default:
				text += "-" + string(letter) + " " + quote.Single(given.value) + " "
			}
		}
	}
	return text + quote.IfNeeded(name) + "\n"
}

func builtinCompopt(sh *shell, f flagSet, names []string) (status int) {
	changes, ok := sh.completionOf(f)
	if names = ruleNames(f, names); !ok {
		return 2
	} else if len(names) == 0 && sh.completing == nil {
		return sh.fail("not currently executing completion function")
	}
	change := func(rule completion) completion {
		for _, c := range changes {
			rule = slices.DeleteFunc(slices.Clone(rule), func(old flag) bool { return old.letter == 'o' && old.value == c.value })
			if !c.off {
				rule = append(rule, c)
			}
		}
		return rule
	}
	if len(names) == 0 {
		*sh.completing = change(*sh.completing)
	}
	for _, name := range names {
		if rule, known := sh.completions.m[name]; known {
			sh.completions.set(name, change(rule))
		} else {
			status = sh.fail("%s: no completion specification", name)
		}
	}
	return status
}

func builtinCompgen(sh *shell, f flagSet, words []string) int {
	rule, ok := sh.completionOf(f)
	if !ok || len(rule) == 0 {
		return 2 * statusOf(ok)
	}
	word := append(words, "")[0]
	choices := sh.generate(&rule, []string{"compgen", word, ""})
	if len(choices) == 0 && rule.hasOption("default") {
		choices = sh.actionChoices("file", word)
	}
	if len(choices) == 0 {
		return 1
	}
	return sh.print(strings.Join(choices, "\n") + "\n")
}

// generate applies a rule. call holds the command's name, the word to complete
// and the word before it.
func (sh *shell) generate(rule *completion, call []string) (choices []string) {
	word := call[1]
	for _, given := range *rule {
		if given.letter == 'A' {
			choices = append(choices, sh.actionChoices(given.value, word)...)
		}
	}
	if text, ok := rule.value('G'); ok {
		choices = append(choices, sh.glob(text)...)
	}
	if text, ok := rule.value('W'); ok {
		choices = append(choices, startingWith(word, sh.wordList(text))...)
	}
	if name, _ := rule.value('F'); sh.functions.m[name] != nil {
		sh.unsetVariable("COMPREPLY")
		sh.call(sh.functions.m[name], append([]string{name}, call...))
		choices = append(choices, sh.variable("COMPREPLY").Values()...)
		sh.unsetVariable("COMPREPLY")
	}
	if command, ok := rule.value('C'); ok {
		for _, arg := range call {
			command += " " + quote.Single(arg)
		}
		output := sh.substitute(&tree.Substitution{Source: command})
		choices = append(choices, strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })...)
	}
	if text, ok := rule.value('X'); ok {
		negated := strings.HasPrefix(text, "!") && (!sh.options[optExtglob] || !strings.HasPrefix(text, "!("))
		filter := sh.compile(strings.ReplaceAll(text[statusOf(!negated):], "&", escapePattern(nil, word)), sh.matchFlags(""))
		choices = slices.DeleteFunc(choices, func(choice string) bool { return filter.Match(choice) != negated })
	}
	prefix, _ := rule.value('P')
	suffix, _ := rule.value('S')
	for i, choice := range choices {
		choices[i] = prefix + choice + suffix
	}
	if rule.hasOption("plusdirs") || len(choices) == 0 && rule.hasOption("dirnames") {
		choices = append(choices, sh.actionChoices("directory", word)...)
	}
	return choices
}

// wordList splits and expands the argument of -W, without matching files.
func (sh *shell) wordList(text string) (words []string) {
	noglob, ifs := sh.options[optNoglob], sh.separators()
	sh.options[optNoglob] = true
	defer func() { sh.options[optNoglob] = noglob }()
	start := 0
	for i := 0; i >= 0 && i < len(text); i = parse.Skip(text, i, false) {
		if size, _ := ifs.at(text[i:]); size > 0 {
			words, start = sh.appendFields(words, tree.NewPlainWord(text[min(start, i):i])), i+size
		}
	}
	return sh.appendFields(words, tree.NewPlainWord(text[start:]))
}

func startingWith(prefix string, words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(word, prefix) })
}

func (sh *shell) actionChoices(action, word string) (names []string) {
	variables := func(attributes vars.Attributes) []string {
		return slices.DeleteFunc(sh.variableNames(), func(name string) bool { return !sh.vars.Get(name).Is(attributes) })
	}
	switch action {
	case "file", "directory":
		return sh.fileChoices(word, action == "directory")
	case "command":
		return sh.commandChoices(word)
	case "alias":
		names = sortedKeys(sh.aliases.m)
	case "function":
		names = sortedKeys(sh.functions.m)
	case "builtin", "helptopic":
		names = builtinNames()
	case "enabled", "disabled":
		names = slices.DeleteFunc(builtinNames(), func(name string) bool { return sh.disabled.m[name] == (action == "enabled") })
	case "keyword":
		names = slices.Clone(keywords[:])
	case "variable":
		names = sh.variableNames()
	case "export":
		names = variables(vars.Exported)
	case "arrayvar":
		names = variables(vars.AnyArray)
	case "setopt", "shopt":
		for o := range optionCount {
			if (o < optAutocd) == (action == "setopt") {
				names = append(names, optionTable[o].name)
			}
		}
	case "signal":
		for number := range trapCount {
			names = append(names, trapName(number))
		}
	case "job", "running", "stopped":
		sh.proc.update(func() {
			for _, j := range sh.jobs {
				if name, _, _ := strings.Cut(j.command.String(), " "); action == "job" || (j.stopped != 0) == (action == "stopped") {
					names = append(names, name)
				}
			}
		})
	default:
		names = systemNames(action)
	}
	return startingWith(word, names)
}

func systemNames(action string) (names []string) {
	table := map[string]string{"user": "/etc/passwd", "group": "/etc/group", "service": "/etc/services", "hostname": "/etc/hosts"}[action]
	for _, fields := range tableRows(table) {
		if name, _, _ := strings.Cut(fields[0], ":"); action == "hostname" {
			names = append(names, fields[1:]...)
		} else {
			names = append(names, name)
		}
	}
	return names
}

func (sh *shell) fileChoices(word string, onlyDirs bool) (names []string) {
	if sh.completing != nil && sh.builtin == "compgen" {
		word, _ = parse.Delimiter(word) // bash-completion quotes it
	}
	dir, start := path.Split(word)
	real := sh.typedPath(dir)
	entries, _ := os.ReadDir(sh.locate(cmp.Or(real, "."))) // an unreadable folder offers nothing
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), start) && (!onlyDirs || sh.isDir(real+entry.Name())) {
			names = append(names, dir+entry.Name())
		}
	}
	return names
}

// typedPath expands the ~ or the variable that a path being completed starts with.
func (sh *shell) typedPath(text string) string {
	if first, rest, found := strings.Cut(text, "/"); found && sh.completing != nil && strings.HasPrefix(first, "$") {
		return sh.valueOr(strings.Trim(first, "${}"), first) + "/" + rest
	}
	return sh.expandTilde(text)
}

func (sh *shell) commandChoices(word string) (names []string) {
	if strings.Contains(word, "/") {
		return slices.DeleteFunc(sh.fileChoices(word, false), func(name string) bool { return !sh.isDir(name) && !sh.isExecutable(name) })
	}
	for _, action := range []string{"alias", "keyword", "function", "builtin"} {
		names = append(names, sh.actionChoices(action, word)...)
	}
	for start := range sh.candidates(word, sh.value("PATH")) {
		for _, name := range sh.fileChoices(start, false) {
			if sh.isExecutable(name) {
				names = append(names, path.Base(name))
			}
		}
	}
	return names
}

// builtinBind accepts bindings, so that start-up files load. The prompt is not
// GNU Readline, so they have no effect.
func builtinBind(sh *shell, _ flagSet, _ []string) int {
	if !sh.startup {
		sh.fail("warning: gsh does not support key bindings")
	}
	return 0
}

// tableRows returns the words on each line of a system table, which may be missing.
func tableRows(name string) (rows [][]string) {
	data, _ := os.ReadFile(name)
	for line := range strings.Lines(string(data)) {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			rows = append(rows, fields)
		}
	}
	return rows
}
