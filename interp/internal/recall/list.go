// Package recall holds a shell's numbered history, and does the ! expansion
// that refers to it.
package recall

import (
	"slices"
	"strings"
)

// List is the commands so far. The zero value is empty.
type List struct {
	// Commands are oldest first.
	Commands []string
	// Filed is the number of the last command that a file is known to hold.
	Filed int
	// times holds when each command was entered.
	times []int64
	// dropped counts those that Limit has taken from the front.
	dropped int
	// old and replacement are those of the last :s.
	old, replacement string
}

// New returns a list of commands. times is in Unix seconds, and may be nil.
func New(commands []string, times []int64) List {
	l := List{Commands: commands, times: make([]int64, len(commands))}
	copy(l.times, times)
	return l
}

// Time returns when the command at an index was entered, or 0.
func (l *List) Time(index int) int64 { return l.times[index] }

// First returns the number of the oldest command.
func (l *List) First() int { return l.dropped + 1 }

// Next returns the number that the next command will get.
func (l *List) Next() int { return l.First() + len(l.Commands) }

// Add appends a command unless control, which is $HISTCONTROL, rules it out.
func (l *List) Add(command, control string, entered int64) (added bool) {
	settings := strings.Split(control, ":")
	ignores := func(what string) bool {
		return slices.Contains(settings, "ignore"+what) || slices.Contains(settings, "ignoreboth")
	}
	repeats := len(l.Commands) > 0 && l.Commands[len(l.Commands)-1] == command
	if strings.TrimSpace(command) == "" || ignores("space") && command[0] == ' ' || ignores("dups") && repeats {
		return false
	}
	for i := len(l.Commands) - 1; i >= 0 && slices.Contains(settings, "erasedups"); i-- {
		if l.Commands[i] == command {
			l.Delete(i, i)
		}
	}
	// Subshells share the arrays.
	l.Commands, l.times = append(slices.Clip(l.Commands), command), append(slices.Clip(l.times), entered)
	return true
}

// Limit drops the oldest commands beyond size, unless that is negative.
func (l *List) Limit(size int) {
	if surplus := len(l.Commands) - size; size >= 0 && surplus > 0 {
		l.Commands, l.times, l.dropped = l.Commands[surplus:], l.times[surplus:], l.dropped+surplus
	}
}

// Index finds a command by its number, which counts from the end if negative.
func (l *List) Index(number int) (index int, ok bool) {
	if index = number - l.First(); number < 0 {
		index = len(l.Commands) + number
	}
	return index, index >= 0 && index < len(l.Commands)
}

// Delete removes the commands at the indexes from first to last.
func (l *List) Delete(first, last int) {
	l.Commands = slices.Concat(l.Commands[:first], l.Commands[last+1:])
	l.times = slices.Concat(l.times[:first], l.times[last+1:])
}

// Latest returns the index of the newest command that matches, or -1.
func (l *List) Latest(matches func(command, text string) bool, text string) int {
	for i, command := range slices.Backward(l.Commands) {
		if matches(command, text) {
			return i
		}
	}
	return -1
}
