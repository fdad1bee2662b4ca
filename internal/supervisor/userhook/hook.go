// Package userhook runs the programs that the configuration asks to see each call.
package userhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"gsh/internal/config"
	"gsh/policy"
)

const protocolVersion = 1

// Call is what a hook reads on its standard input.
type Call struct {
	Command   string `json:"command"`
	Dir       string `json:"dir"`
	Workspace string `json:"workspace"`
	Session   string `json:"session"`
	Agent     string `json:"agent"`
}

// Result is the hooks' joint answer. Allow means only that none objects: the
// rules still judge Command.
type Result struct {
	Verdict         policy.Verdict
	Reason, Instead string
	// Command is what to judge and run: the call's own text, unless a hook rewrote it.
	Command string
}

// Run shows the call to each hook in turn, as rewritten by those before it, and
// stops at the first denial. A hook that fails, hangs or talks nonsense denies.
func (h Host) Run(hooks []config.Hook, call Call) Result {
	result := Result{Verdict: policy.Allow, Command: call.Command}
	for _, hook := range hooks {
		name := filepath.Base(hook.Command[0])
		answer, err := h.ask(hook, call)
		if err != nil {
			return Result{
				Verdict: policy.Deny, Command: call.Command,
				Reason:  fmt.Sprintf("the hook %s failed: %v", name, err),
				Instead: "ask the user to fix the [[hook]] in gsh's configuration",
			}
		}
		if answer.Verdict != policy.Deny {
			call.Command, result.Command = answer.Command, answer.Command
		}
		if answer.Verdict < result.Verdict {
			result.Verdict, result.Reason, result.Instead = answer.Verdict, answer.Reason, answer.Instead
			if result.Reason == "" {
				result.Reason = "the hook " + name + " says " + answer.Verdict.String()
			}
		}
		if result.Verdict == policy.Deny {
			break
		}
	}
	return result
}

func (h Host) ask(hook config.Hook, call Call) (Result, error) {
	path, env, err := h.Prepare(hook.Command[0])
	if err != nil {
		return Result{}, err
	}
	input, err := json.Marshal(struct {
		Version int `json:"version"`
		Call
	}{protocolVersion, call})
	if err != nil {
		return Result{}, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), hook.Timeout)
	defer cancel()
	// Escaped, the command that a hook echoes back can be six times as long.
	stdout, stderr := capped{limit: 1<<20 + 6*len(call.Command)}, capped{limit: 1 << 10}
	program := exec.CommandContext(ctx, path, hook.Command[1:]...)
	program.Dir, program.Env = hook.Dir, env
	program.Stdin, program.Stdout, program.Stderr = bytes.NewReader(append(input, '\n')), &stdout, &stderr
	// A job that the hook left running may hold its pipes open.
	program.WaitDelay = 500 * time.Millisecond
	endWithChildren(program)
	switch err := program.Run(); {
	case errors.Is(err, exec.ErrWaitDelay):
		return Result{}, errors.New("it left a process that holds its output open")
	case err != nil && ctx.Err() != nil:
		return Result{}, fmt.Errorf("it gave no answer within %v", hook.Timeout)
	case err != nil && len(bytes.TrimSpace(stderr.kept)) > 0:
		return Result{}, fmt.Errorf("%w: %s", err, bytes.TrimSpace(stderr.kept))
	case err != nil:
		return Result{}, err
	case stdout.overflowed:
		return Result{}, errors.New("its answer is too long")
	}
	return parseAnswer(stdout.kept, call.Command)
}

func parseAnswer(output []byte, command string) (Result, error) {
	result := Result{Verdict: policy.Allow, Command: command}
	if output = bytes.TrimSpace(bytes.TrimPrefix(output, []byte("\ufeff"))); len(output) == 0 {
		return result, nil
	}
	var answer struct {
		Version                   int
		Decision, Reason, Instead string
		Command                   string
	}
	decoder := json.NewDecoder(bytes.NewReader(output))
	// A misspelt "decision" must not pass for no objection.
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&answer)
	if err == nil && (output[0] != '{' || decoder.InputOffset() < int64(len(output))) {
		err = errors.New("there is other text")
	}
	if err != nil {
		return Result{}, fmt.Errorf("it must print nothing, or one JSON object with decision, reason, instead or command (%s)", strings.TrimPrefix(err.Error(), "json: "))
	}
	if answer.Version > protocolVersion {
		return Result{}, fmt.Errorf("it answers in version %d, and this gsh knows %d", answer.Version, protocolVersion)
	}
	switch strings.ToLower(answer.Decision) {
	case "", "allow":
	case "ask":
		result.Verdict = policy.Ask
	case "deny":
		result.Verdict = policy.Deny
	default:
		return Result{}, fmt.Errorf("its decision must be allow, ask or deny, not %.40q", answer.Decision)
	}
	result.Reason, result.Instead = answer.Reason, answer.Instead
	// JSON turns bytes that are not UTF-8 into U+FFFD; an echo of that is no rewrite.
	if answer.Command != "" && answer.Command != string([]rune(command)) {
		result.Command = answer.Command
	}
	return result, nil
}

// capped keeps the start of what is written to it.
type capped struct {
	kept       []byte
	limit      int
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	room := min(len(p), c.limit-len(c.kept))
	c.kept, c.overflowed = append(c.kept, p[:room]...), c.overflowed || room < len(p)
	return len(p), nil
}
