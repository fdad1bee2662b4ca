package main

import (
	"bufio"
	"io"
	"os"
	"time"
)

// callsOnRequest is an agent that makes a call with its shell for each line that it reads.
const callsOnRequest = `$| = 1; while (<STDIN>) { system @ARGV; print "\n" }`

func benchLaunch(b *bench) {
	b.env = append(b.env, "AI_AGENT=bench")
	defer func() { b.env = b.env[:len(b.env)-1] }()
	bwrap := b.timer(b.underBwrap("/bin/true")...)
	// Each name has a sandbox of its own, so that every launch is a first one. Its end counts too.
	b.compare("what a launch adds to a start, against bwrap + bash", 3, 30, func() time.Duration {
		dir, err := os.MkdirTemp(b.home, "agent")
		must(err)
		program := dir + ".link"
		must(os.Symlink("/bin/true", program))
		return b.run(b.gsh, "launch", program) - b.run(program)
	}, bwrap)

	launched, endLaunched := b.caller(b.gsh, "launch", "perl", "-e", callsOnRequest, "/bin/bash", "-c", "/bin/true")
	defer endLaunched()
	ordinary, endOrdinary := b.caller("perl", "-e", callsOnRequest, b.gsh, "-c", "/bin/true")
	defer endOrdinary()
	b.compare("a call under launch, against an agent's ordinary one", 1.5, 200, launched, ordinary)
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
