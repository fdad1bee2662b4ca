//go:build unix

package sandbox

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// Process is a started command, and with its descendants one call.
type Process struct{ pid int }

// Enter must be the first thing that main does.
func Enter() error { return nil }

// Start launches the command, confined to the profile.
func Start(profile Profile, command Command) (*Process, error) {
	path := command.Path
	if path == "" {
		var err error
		if path, err = os.Executable(); err != nil {
			return nil, err
		}
	}
	files := make([]uintptr, len(command.Files))
	for i, file := range command.Files {
		files[i] = file.Fd()
	}
	pid, err := syscall.ForkExec(path, command.Args, &syscall.ProcAttr{Dir: command.Dir, Env: command.Env, Files: files, Sys: &syscall.SysProcAttr{Setpgid: command.OwnGroup}})
	if err != nil {
		return nil, err
	}
	return &Process{pid}, nil
}

// Pid returns the process's id on the host.
func (p *Process) Pid() int { return p.pid }

// Backend returns the mechanism that confines the process.
func (p *Process) Backend() Backend { return Off }

// Signal sends a signal to the process alone.
func (p *Process) Signal(signal os.Signal) error { return syscall.Kill(p.pid, signal.(syscall.Signal)) }

// Wait returns when the process ends or stops.
func (p *Process) Wait() (State, error) {
	var status syscall.WaitStatus
	for {
		_, err := syscall.Wait4(p.pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return State{}, err
		case status.Stopped():
			return State{Signal: status.StopSignal(), Stopped: true}, nil
		case status.Signaled():
			return State{Signal: status.Signal()}, nil
		default:
			return State{Code: status.ExitStatus()}, nil
		}
	}
}

// End ends the call's processes.
func (p *Process) End(time.Duration) { _ = p.Signal(syscall.SIGKILL) }

// Members returns the host pids of the call's live processes.
func (p *Process) Members() []int { return []int{p.pid} }

// Release lets the call's jobs live on, and reports whether there are any.
func (p *Process) Release() (lingering bool) { return false }

// AllowHosts lets this call reach more hosts through the proxy.
func (p *Process) AllowHosts([]string) {}
