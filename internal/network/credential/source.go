package credential

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"gsh/internal/network/hostpattern"
)

// Source is a credential, as its supervisor knows it.
type Source struct {
	Credential
	// Value may run a program. Its error never quotes the value.
	Value func(hostpattern.Target) (string, error)
	// Instead is the advice for a request that the credential is not for.
	Instead string
}

// Fixed is the Value of a secret that is at hand.
func Fixed(value string) func(hostpattern.Target) (string, error) {
	return func(hostpattern.Target) (string, error) { return value, nil }
}

// Printer is a program that prints a secret.
type Printer struct {
	Path       string
	Args, Env  []string
	Dir, Input string
}

// Run returns the program's output, less its last newline. What it writes to
// stderr is dropped, since that may hold the secret too.
func (p Printer) Run() (string, error) {
	const patience = time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, p.Path, p.Args...)
	command.Dir, command.Env, command.Stdin, command.WaitDelay = p.Dir, p.Env, strings.NewReader(p.Input), 100*time.Millisecond
	output, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not answer within a minute", p.Path)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // it may leave a daemon behind
		return "", fmt.Errorf("%s failed: %w", p.Path, err)
	}
	return strings.TrimRight(string(output), "\r\n"), nil
}
