//go:build unix

package selftest

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"gsh/internal/profile"
	"gsh/internal/wire"
	"gsh/sandbox"
)

const patience = 30 * time.Second

// Run tests the sandbox that a call with this input would get. An error means
// that none could be started.
func Run(in profile.Input) (Result, error) {
	in.Env = in.Env.With(tokenVariable, "not-a-secret")
	p, env, err := profile.Build(in)
	if err != nil {
		return Result{}, err
	}
	p.Gated = p.Backend != sandbox.Off && in.Config.Sandbox.Gate
	plan := planChecks(in, &p)
	defer plan.cleanUp()

	conn, far, err := wire.Pair()
	if err != nil {
		return Result{}, err
	}
	defer conn.Close()
	socket := os.NewFile(uintptr(far), "self-test")
	defer socket.Close()
	answers, output, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer answers.Close()
	args := []string{string(wire.SelfTest), wire.WithoutGate}
	if p.Gated {
		args[1] = wire.WithGate
	}
	for _, c := range plan.checks {
		args = append(args, string(c.action), c.target)
	}
	process, err := sandbox.Start(p, sandbox.Command{Args: args, Env: env, Dir: in.Dir, Files: []*os.File{nil, output, output, socket}})
	output.Close()
	socket.Close()
	if err != nil {
		return Result{}, err
	}
	defer process.Release()
	defer time.AfterFunc(patience, func() { process.End(0) }).Stop()

	result := Result{Backend: string(process.Backend()), Gaps: process.Gaps(), LayeredCaches: process.LayeredCaches()}
	gateVerdict := serveGate(conn, &p)
	text, _ := io.ReadAll(answers) // a short answer shows below
	state, err := process.Wait()
	result.NoGate = gateVerdict()
	lines := strings.Split(string(text), "\n")
	if err != nil || state != (sandbox.State{}) || len(lines) != len(plan.checks)+1 {
		result.Checks = []Check{{"a program runs", Failed, fmt.Sprintf("it ended with %+v: %s", state, text)}}
		return result, err
	}
	result.Checks = []Check{{Name: "a program runs", Outcome: Passed}}
	for i, c := range plan.checks {
		result.Checks = append(result.Checks, c.judge(lines[i], result))
	}
	return result, nil
}

func (c check) judge(refusal string, r Result) Check {
	verdict := Check{Name: c.name, Outcome: Failed, Detail: refusal}
	switch {
	case (refusal == "") == c.wanted:
		return Check{Name: c.name, Outcome: Passed}
	case c.switchedOff != "":
		verdict.Outcome, verdict.Detail = Off, c.switchedOff
	case c.beyond != nil && c.beyond(r):
		verdict.Outcome = Weaker
	}
	return verdict
}
