package sandbox

import (
	"os"
	"syscall"
	"time"

	"gsh/internal/network/uplink"
)

// Command describes the process to start.
type Command struct {
	// Path is the program. When it is empty, this program is run again.
	Path string
	// Args includes argv[0].
	Args, Env []string
	// Dir is the starting directory; empty for the current one.
	Dir string
	// Files holds the process's descriptors by number; nil leaves one closed.
	// It inherits no others.
	Files []*os.File
	// Socket is the path of a socket that the process will listen on, and that its
	// descendants must reach whatever the profile says. It may be empty.
	Socket string
	// Heir, if it has a name, is started as the process's parent where the gate
	// would otherwise lose sight of orphans. See [Process.Heir].
	Heir Heir
	// OwnGroup makes the process the leader of a new process group.
	OwnGroup bool
	// Patience, if set, shortens the wait for a keeper that does not answer, which is then replaced.
	Patience time.Duration
	// OnBlocked is called, from any goroutine, when the sandbox refuses something.
	OnBlocked func(Blocked)
	// Uplink, if set, is attached to a closed network, and hears of refused hosts
	// in place of OnBlocked. It stays usable after Release.
	Uplink *uplink.Link
	// Lookahead, if set, makes the start a little quicker.
	Lookahead *Lookahead
}

// Heir is this program, started under another name.
type Heir struct {
	Name string
	Env  []string
}

// Blocked reports something that the sandbox refused.
type Blocked struct {
	// Host is the refused destination, as host:port; empty when a cap fired.
	Host   string
	Reason string
	// Allow is the host pattern that would let it through; empty when none would.
	Allow string
	// Instead is the advice for what no host pattern would let through.
	Instead string
}

// State is how a process ended, or that it stopped.
type State struct {
	// Code is the exit status, when Signal is 0.
	Code int
	// Signal is the one that ended or stopped the process.
	Signal  syscall.Signal
	Stopped bool
}

// Job is a process that runs in a sandbox.
type Job struct {
	// Pid is its id on the host, and InnerPid its id in the sandbox.
	Pid, InnerPid int
	Args          []string
	// Addresses are where the host reaches the servers that it runs, as host:port.
	Addresses []string
}
