package walk

import (
	"slices"
	"strings"

	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

// xargs walks the command that xargs or GNU parallel builds from its input.
func (w *walker) xargs(c *facts.Command, s state, around streams) {
	o := argv.ParseLeading(c.Rest(), "-a -d -E -I -J -L -n -P -s -j --arg-file --delimiter --max-args --max-procs --jobs")
	command, placeholder := o.Operands, o.Value("-I -J")
	if o.Has("-i --replace") || c.Program == "parallel" {
		placeholder = "{}"
	}
	input := argv.Unknown
	if at := slices.Index(command, ":::"); at >= 0 {
		command, input = command[:at], strings.Join(command[at+1:], "\n")
	} else if !o.Has("-a -d --arg-file --delimiter") {
		input = c.Input.Read(mentionsDestroyer(command))
	}
	items := strings.Fields(input)
	if placeholder != "" || o.Has("-0 --null") {
		items = splitLines(input)
	}
	if len(command) == 0 {
		return
	}
	if len(items) == 0 {
		items = unknown
	}
	if c.Program == "parallel" && strings.Contains(command[0], " ") {
		command = []string{"sh", "-c", strings.Join(command, " ")}
	}
	w.forEach(command, placeholder, items, s, around)
}

// findActions walks the commands of find -exec and fd --exec.
func (w *walker) findActions(c *facts.Command, s state, around streams) {
	search := files.ParseSearch(c)
	for i, command := range search.Commands {
		items := search.Sketch()
		if mentionsDestroyer(command) && !argv.AnyIn(command, "git") {
			items = search.Matches(i)
		}
		if len(items) == 0 {
			items = unknown
		}
		w.forEach(command, "{}", items, s, around)
	}
}

func mentionsDestroyer(command []string) bool {
	return slices.ContainsFunc(command, func(word string) bool {
		program, _, _ := strings.Cut(word, " ")
		return argv.In(argv.Program(program), destroyers)
	})
}

// forEach walks command with items in place of placeholder, or else at its end.
func (w *walker) forEach(command []string, placeholder string, items []string, s state, around streams) {
	around.input, around.fromPipe, around.bulk, around.toCaller = nil, false, true, false
	embedded := placeholder != "" && slices.ContainsFunc(command, func(word string) bool {
		return word != placeholder && strings.Contains(word, placeholder)
	})
	switch at := slices.Index(command, placeholder); {
	case embedded:
		if len(items) > maxValues || w.steps > maxRepeats {
			items = unknown
		}
		for _, item := range items {
			args := make([]string, len(command))
			for i, word := range command {
				args[i] = strings.ReplaceAll(word, placeholder, item)
			}
			w.run(invocation{args: args}, s, around)
		}
	case at >= 0 && placeholder != "":
		w.run(invocation{args: slices.Concat(command[:at], items, command[at+1:])}, s, around)
	default:
		w.run(invocation{args: slices.Concat(command, items)}, s, around)
	}
}
