package sandbox

import (
	"errors"
	"os"
	"time"
)

var errWindows = errors.New("commands cannot run on Windows: run gsh and the agent inside WSL 2")

// Process is a started command. There is none on Windows.
type Process struct{}

// Enter does nothing on Windows.
func Enter() error { return nil }

// Start always fails on Windows.
func Start(Profile, Command) (*Process, error) { return nil, errWindows }

// LookAhead returns nil.
func LookAhead() *Lookahead { return nil }

// Pid returns 0.
func (*Process) Pid() int { return 0 }

// Backend returns Off.
func (*Process) Backend() Backend { return Off }

// Signal always fails.
func (*Process) Signal(os.Signal) error { return errWindows }

// Wait always fails.
func (*Process) Wait() (State, error) { return State{}, errWindows }

// End does nothing.
func (*Process) End(time.Duration) {}

// Members returns nil.
func (*Process) Members() []int { return nil }

// Release returns false.
func (*Process) Release() bool { return false }

// AllowHosts does nothing.
func (*Process) AllowHosts([]string) {}

// LayeredCaches returns nil.
func (*Process) LayeredCaches() []string { return nil }

// Gaps returns nil.
func (*Process) Gaps() []string { return nil }

// Jobs returns none on Windows.
func Jobs(string) ([]Job, error) { return nil, nil }

// Stop does nothing on Windows.
func Stop(string) (int, error) { return 0, nil }
