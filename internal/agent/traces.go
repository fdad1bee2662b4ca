package agent

import (
	"os"
	"path/filepath"
	"time"

	"gsh/internal/sys/fsys"
)

// Traces is what the state folder holds about one agent.
type Traces struct{ prefix string }

// Arrival is a way in which an agent reaches gsh.
type Arrival string

// The arrivals. Each is an empty file, whose time is that of the latest.
const (
	ByCall Arrival = ".call"
	ByHook Arrival = ".hook"
)

// TracesOf returns an agent's traces without touching the disk.
func TracesOf(name Name, stateDir string) Traces {
	return Traces{filepath.Join(stateDir, "agents", string(name))}
}

// SetupRecord returns the path of the record that `gsh setup` keeps.
func (t Traces) SetupRecord() string { return t.prefix + ".json" }

// IsSetUp reports whether `gsh setup` has wired the agent.
func (t Traces) IsSetUp() bool { return fsys.IsRegular(t.SetupRecord()) }

// Arrived notes that the agent has just reached gsh. Only `gsh doctor` reads
// this, so a failure is dropped.
func (t Traces) Arrived(how Arrival) {
	path, now := t.prefix+string(how), time.Now()
	if os.Chtimes(path, now, now) != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = os.WriteFile(path, nil, 0o600)
	}
}

// Last returns when the agent last reached gsh in that way, or the zero time.
func (t Traces) Last(how Arrival) time.Time { return fsys.Modified(t.prefix + string(how)) }

// SystemStateDir holds the records of `gsh setup --system`.
const SystemStateDir = "/var/lib/gsh"

// IsWired reports whether `gsh setup` has wired an agent, for this user or for all.
func IsWired(name Name, stateDir string) bool {
	return TracesOf(name, stateDir).IsSetUp() || TracesOf(name, SystemStateDir).IsSetUp()
}
