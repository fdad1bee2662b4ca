// Package completions completes the word at the cursor of gsh's prompt, and
// writes the scripts with which other shells complete gsh's own command line.
package completions

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Shell is what completion needs to know of a running shell.
type Shell interface {
	Dir() string
	Variables() []string
	Functions() []string
	Aliases() []string
	Builtins() []string
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (string, bool)
	// Complete runs the user's own rule for the command words[0], on the last of
	// words. ok is false when there is none, or it leaves the choice to files.
	Complete(line string, words []string) (choices []string, ok bool)
}

// ruleOptions is a Shell that can say more of the rule that Complete last ran.
type ruleOptions interface {
	OffersFiles() bool
	LeavesWordOpen() bool
}

// Result says how a line can go on.
type Result struct {
	// Insert is the text that all the choices add, quoted to suit the line.
	// After the only choice it also ends the word.
	Insert string
	// Choices are sorted, and may hold any bytes that a file's name can.
	Choices []string
}

// Complete completes the last word of line, which is the text before the
// cursor. gsh, if not nil, builds the tree of subcommands.
func Complete(line string, shell Shell, gsh func() *cobra.Command) Result {
	at := scan(line)
	if at.inComment {
		return Result{}
	}
	if name, braced, ok := at.variable(); ok {
		return variables(name, braced, shell)
	}
	end := " "
	if at.quote != 0 {
		end = string(at.quote) + end
	}
	if result, ok := byRule(at, shell, end); ok {
		return result
	}
	typed, choices := candidates(at, shell, gsh)
	return choose(typed, choices, at.escape, end)
}

func variables(name string, braced bool, shell Shell) Result {
	start, end := "$", ""
	if braced {
		start, end = "${", "}"
	}
	result := choose(name, named(shell.Variables(), name), func(text string) string { return text }, end)
	for i, choice := range result.Choices {
		result.Choices[i] = start + choice + end
	}
	return result
}

// byRule asks a rule that the complete builtin made.
func byRule(at position, shell Shell, end string) (result Result, ok bool) {
	command := at.command()
	if len(command) == 0 || at.redirected || at.word.valueAt > 0 {
		return Result{}, false
	}
	typed := at.word.text
	words := append(slices.Clone(command), typed)
	choices, ok := shell.Complete(strings.Join(words, " "), words)
	if !ok {
		return Result{}, false
	}
	options, hasOptions := shell.(ruleOptions)
	// git's rules end their own words.
	endsItself := slices.ContainsFunc(choices, func(choice string) bool { return strings.HasSuffix(choice, " ") })
	if hasOptions && options.LeavesWordOpen() && !endsItself {
		end = ""
	}
	folder := ""
	if hasOptions && options.OffersFiles() {
		folder = typed[:strings.LastIndexByte(typed, '/')+1]
	}
	choices = named(choices, typed)
	for i, choice := range choices {
		choices[i] = strings.TrimRight(choice[len(folder):], " ")
	}
	return choose(typed[len(folder):], choices, at.escape, end), true
}

// candidates returns the names that could stand at the cursor, and the part
// of them that is already there. A directory's name ends in a slash.
func candidates(at position, shell Shell, gsh func() *cobra.Command) (typed string, choices []string) {
	word := at.word.expand(shell)
	command := at.command()
	switch {
	case at.redirected:
		return files(word, shell, anyFile)
	case at.word.valueAt > 0:
		return files(at.word.value().expand(shell), shell, anyFile)
	case len(command) == 0 && (strings.Contains(word, "/") || word == "." || word == ".."):
		return files(word, shell, runnable)
	case len(command) == 0:
		return commands(word, shell)
	}
	switch command[0][strings.LastIndexByte(command[0], '/')+1:] {
	case "cd", "pushd", "rmdir":
		return files(word, shell, directories)
	case "export", "unset", "readonly", "declare", "local", "printenv":
		return word, named(shell.Variables(), word)
	case "unalias":
		return word, named(shell.Aliases(), word)
	case "type", "which", "man", "help":
		return commands(word, shell)
	case "gsh":
		if gsh == nil {
			break
		}
		if names := named(subcommandWords(gsh(), command[1:], word), word); len(names) > 0 {
			return word, names
		}
	}
	return files(word, shell, anyFile)
}

func choose(typed string, choices []string, escape func(string) string, end string) Result {
	slices.Sort(choices)
	choices = slices.Compact(choices)
	if len(choices) == 0 {
		return Result{}
	}
	shared := sharedPrefix(choices[0], choices[len(choices)-1])
	result := Result{Insert: escape(shared[min(len(typed), len(shared)):]), Choices: choices}
	if len(choices) == 1 && !strings.HasSuffix(shared, "/") && !strings.HasSuffix(shared, "=") {
		result.Insert += end
	}
	return result
}

// sharedPrefix never ends inside a character.
func sharedPrefix(a, b string) string {
	if strings.HasPrefix(b, a) {
		return a
	}
	length := 0
	for i := range a {
		if !strings.HasPrefix(b, a[:i]) {
			break
		}
		length = i
	}
	return a[:length]
}

func named(names []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}
