package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// callsOnRequest is an agent that makes a call with its shell for each line that it reads.
const callsOnRequest = `$| = 1; while (<STDIN>) { system @ARGV; print "\n" }`

func benchLaunch(b *bench) {
	b.env = append(b.env, "AI_AGENT=bench")
	defer func() { b.env = b.env[:len(b.env)-1] }()
	bwrap := b.timer(b.underBwrap("/bin/true")...)
	// Each name has a sandbox of its own, so that every launch is a first one.
	launches := 0
	b.compare("what a launch adds to a start, against bwrap + bash", 3, 40, func() time.Duration {
		launches++
		program := filepath.Join(b.home, fmt.Sprint("agent", launches))
		must(os.Symlink("/bin/echo", program))
		return b.untilOutput(b.gsh, "launch", program) - b.untilOutput(program)
	}, bwrap)

	launched, endLaunched := b.caller(b.gsh, "launch", "perl", "-e", callsOnRequest, "/bin/bash", "-c", "/bin/true")
	defer endLaunched()
	ordinary, endOrdinary := b.caller("perl", "-e", callsOnRequest, b.gsh, "-c", "/bin/true")
	defer endOrdinary()
	b.compare("a call under launch, against an agent's ordinary one", 1.5, 200, launched, ordinary)
}

// untilOutput times a program up to its first byte.
func (b *bench) untilOutput(argv ...string) time.Duration {
	program := b.command(argv...)
	output, err := program.StdoutPipe()
	must(err)
	start := time.Now()
	must(program.Start())
	_, err = output.Read(make([]byte, 1))
	took := time.Since(start)
	must(err)
	must(program.Wait())
	return took
}

// caller starts an agent, and returns a timer of one of its calls.
func (b *bench) caller(argv ...string) (call func() time.Duration, end func()) {
	agent := b.command(argv...)
	input, err := agent.StdinPipe()
	must(err)
	output, err := agent.StdoutPipe()
	must(err)
	must(agent.Start())
	answers := bufio.NewReader(output)
	return func() time.Duration {
			start := time.Now()
			_, err := io.WriteString(input, "\n")
			must(err)
			_, err = answers.ReadString('\n')
			must(err)
			return time.Since(start)
		}, func() {
			input.Close()
			must(agent.Wait())
		}
}
