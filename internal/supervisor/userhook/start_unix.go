//go:build unix

package userhook

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"gsh/internal/config"
	"gsh/internal/wire"
)

// Start runs a program with input, and leaves it to itself: it holds none of the
// caller's streams, and may outlive the call. scratch is a private folder.
func (h Host) Start(program config.Hook, input []byte, scratch string) error {
	path, env, err := h.Prepare(program.Command[0])
	if err != nil {
		return fmt.Errorf("%s: %w", program.Command[0], err)
	}
	// A pipe would need a writer that stays.
	stdin, err := os.CreateTemp(scratch, ".notify")
	if err != nil {
		return err
	}
	defer stdin.Close()
	_, writeErr := stdin.Write(input)
	_, seekErr := stdin.Seek(0, io.SeekStart)
	if err := errors.Join(writeErr, seekErr, os.Remove(stdin.Name())); err != nil {
		return err
	}
	for _, fd := range wire.Inherited() {
		if fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	command := &exec.Cmd{Path: path, Args: program.Command, Env: env, Dir: program.Dir, Stdin: stdin, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // its status is its own business
	return nil
}
