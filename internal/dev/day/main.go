//go:build unix

// Day replays two working days with real tools, under bash and under gsh, and
// counts what gsh costs the person. `make day` runs it.
//
// It needs the npm registry, PostgreSQL's server and the programs that
// set-up.sh in home.txtar lists, and changes nothing outside its scratch folders.
package main

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed steps.txt
var stepsText string

// The targets.
const (
	fewestSteps   = 100
	mostFirstDay  = 8
	mostSecondDay = 0
)

// step is one line of steps.txt.
type step struct {
	dir, command string
	byPerson     bool
}

func readSteps() (steps []step) {
	dir := ""
	for line := range strings.Lines(stepsText) {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); mark {
		case "in":
			dir = rest
		case "$", "%":
			steps = append(steps, step{dir, rest, mark == "%"})
		}
	}
	return steps
}

// tally is what one day under one shell came to.
type tally struct {
	steps, answers, silent, noisy int
	failed                        []int
}

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: day GSH SCRATCH")
		os.Exit(2)
	}
	gsh, _ := filepath.Abs(os.Args[1])
	underBash, err := replay("bash", gsh, os.Args[2])
	var underGsh [2]tally
	if err == nil {
		underGsh, err = replay("gsh", gsh, os.Args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "day:", err)
		os.Exit(2)
	}
	met := true
	fmt.Println("\nday  steps  fail in bash  fail only in gsh  silent failures  notes on success  answers")
	for day, most := range [...]int{mostFirstDay, mostSecondDay} {
		bash, t := underBash[day], underGsh[day]
		only := slices.DeleteFunc(t.failed, func(at int) bool { return slices.Contains(bash.failed, at) })
		fmt.Printf("%3d  %5d  %12d  %16d  %15d  %16d  %d (at most %d)\n", day+1, t.steps, len(bash.failed), len(only), t.silent, t.noisy, t.answers, most)
		met = met && t.steps-len(bash.failed) >= fewestSteps && len(only) == 0 && t.silent == 0 && t.answers <= most
	}
	if !met {
		os.Exit(1)
	}
}

func replay(shell, gsh, scratch string) (days [2]tally, err error) {
	m, err := newMachine(shell, gsh, scratch)
	if err != nil {
		return days, err
	}
	defer m.close()
	for day := range days {
		fmt.Printf("== %s, day %d\n", shell, day+1)
		m.beginDay(day + 1)
		for at, s := range readSteps() {
			if !m.take(s, &days[day]) {
				days[day].failed = append(days[day].failed, at)
			}
		}
	}
	return days, nil
}

var request = regexp.MustCompile("`gsh approve (\\w+)`")

// take runs a step as an agent would, with a person who says yes, and reports whether it succeeded.
func (m *machine) take(s step, t *tally) bool {
	const mostTries = 3
	if !s.byPerson {
		t.steps++
	}
	for try := 1; ; try++ {
		output, ok := m.run(s)
		note := ""
		if at := strings.Index("\n"+output, "\ngsh: "); at >= 0 {
			note, _, _ = strings.Cut(output[at:], "\n")
		}
		id := request.FindStringSubmatch(output)
		switch {
		case ok && note != "":
			t.noisy++
			fmt.Printf("note    %s\n        %s\n", s.command, note)
			return true
		case ok:
			return true
		case id == nil || try == mostTries:
			if note == "" && m.shell == "gsh" {
				t.silent++
			}
			fmt.Printf("FAILED  %s\n%s\n", s.command, output[max(0, len(output)-1500):])
			return false
		}
		t.answers++
		fmt.Printf("answer  %s\n        %s\n", s.command, note)
		if said, ok := m.run(step{s.dir, "gsh approve " + id[1] + " " + scopeFor(output), true}); !ok {
			fmt.Printf("FAILED  the yes: %s\n", said)
			return false
		}
	}
}

// scopeFor says yes for the project, except to signing, which is the same in every project.
func scopeFor(note string) string {
	if strings.Contains(note, "grant-signing") {
		return "--always"
	}
	return "--project"
}
