package wire

import (
	"os"
	"sync"
)

// Role is the argv[0] under which gsh re-executes itself for one job.
type Role string

// The roles, with their arguments.
const (
	// Shell FD CALL GATE is the interpreter, attached to the supervisor on FD.
	Shell Role = "gsh: shell"
	// Granted FD CALL GATE PATH ARGV... attaches likewise, then becomes the program.
	Granted Role = "gsh: granted"
	// Agent FD CALL GATE attaches likewise, then becomes the program that Start names.
	Agent Role = "gsh: agent"
	// Job ADDRESS ARG... is a part of a script that needs a process of its own.
	Job Role = "gsh: job"
	// Stub ADDRESS PATH ARGV... stands in the sandbox for a granted program.
	Stub Role = "gsh: stub"
	// Warden answers for the processes that outlive their supervisor, and
	// supervises granted programs.
	Warden Role = "gsh: warden"
	// SelfTest GATE (ACTION TARGET)... tries the sandbox out for `gsh sandbox`.
	SelfTest Role = "gsh: self-test"
)

// The values of the GATE argument.
const (
	WithGate    = "gate"
	WithoutGate = "no-gate"
	// WithNetworkGate traps connections as well.
	WithNetworkGate = "network-gate"
)

// AddressVariable tells a nested gsh where its call's supervisor listens.
const AddressVariable = "GSH_CALL"

// The exit statuses that are gsh's own.
const (
	StatusSyntax   = 2
	StatusTimedOut = 124
	StatusNoGuards = 125
	StatusRefused  = 126
	StatusNotFound = 127
)

// Executable returns a path to this very build, even after an upgrade has
// replaced its file, where the system has one.
var Executable = sync.OnceValue(func() string {
	const running = "/proc/self/exe"
	if _, err := os.Lstat(running); err == nil {
		return running
	}
	path, _ := os.Executable() // an empty path fails where it is used
	return path
})
