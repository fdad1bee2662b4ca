//go:build unix

package interp

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// hooksVariable asks the test shell for hooks that print what they see.
const hooksVariable = "TEST_HOOKS"

// runTestShell starts the shell again, in this process, each time that it moves.
func runTestShell(config Config) int {
	if os.Getenv(hooksVariable) == "" {
		return Run(config)
	}
	var state string
	config.Interactive = Interactive{
		Editor: askingEditor{}, History: loudHistory{},
		OnLine: func(source string, _ View) (string, func(int) int, int) {
			if source == "refused\n" {
				return "", nil, statusRefused
			}
			return source, func(status int) int { return status }, 0
		},
		Move: func(_ View, next string) func(string) {
			if config.Resume != "" || !strings.HasPrefix(next, ": move") {
				return nil
			}
			return func(taken string) { state = taken }
		},
	}
	status := Run(config)
	if state == "" {
		return status
	}
	fmt.Println("arrived")
	config.Resume = state
	return Run(config)
}

// askingEditor answers the lines ?describe and ?complete itself.
type askingEditor struct{}

func (askingEditor) ReadLine(prompt string, shell View) (string, error) {
	shell.Signalled()
	line, err := shell.ReadPlain(prompt)
	switch verb, rest, _ := strings.Cut(line, " "); verb {
	case "?describe":
		at := slices.IndexFunc(shell.Values(), func(value string) bool { return strings.HasPrefix(value, "var=") })
		fmt.Printf("%s|%s|%s|%d jobs\n", shell.Expander()(rest), shell.Values()[at], shell.Functions()[0], shell.Jobs())
	case "?complete":
		fmt.Println(shell.Complete(rest, strings.Fields(rest)))
	default:
		return line, err
	}
	return "", nil
}

type loudHistory struct{}

func (loudHistory) Load() []string { return nil }
func (loudHistory) LoadDated() ([]string, []int64) {
	return []string{"stored", "undated"}, []int64{86400, 0}
}
func (loudHistory) Add(string)            {}
func (loudHistory) Remove(command string) { fmt.Println("removed", command) }
func (loudHistory) Clear()                { fmt.Println("cleared") }
