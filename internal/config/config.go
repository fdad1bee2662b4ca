// Package config reads gsh's configuration layers and merges them.
package config

import (
	"time"

	"gsh/audit"
	"gsh/internal/sys/release"
	"gsh/policy"
)

// Config is the merged result of every layer. Paths in it are absolute.
type Config struct {
	Policy policy.Settings
	// Timeout is a call's deadline; 0 means none. FixedTimeout is set when it
	// came from GSH_TIMEOUT, which nothing extends.
	Timeout      time.Duration
	FixedTimeout bool
	// TimeoutSet tells a Timeout that someone chose from the default.
	TimeoutSet bool
	MaxTimeout time.Duration
	// MaxCalls ends a session after that many calls; 0 means never.
	MaxCalls    int
	HumanLogin  bool
	Sandbox     Sandbox
	Network     Network
	Output      Output
	Undo        Undo
	Audit       Audit
	Hooks       []Hook
	Credentials []Credential
	// Notify is started for each new request. Its Command is empty for none.
	Notify Hook
	// Files are the paths that configuration is read from, whether or not they
	// exist, and the hooks' scripts that lie where commands could edit them.
	Files []string
	// UserFile is the user's own file, to which "always" appends.
	UserFile string
	// Layers are the files that were found, in the order in which they apply.
	Layers []Layer
	// Locked lists the keys that the administrator's file made final.
	Locked []string
	// Warnings name the settings that were ignored, and why.
	Warnings []string

	// setBy names the last layer to have set each key.
	setBy map[string]string
}

// Layer is one configuration file that exists.
type Layer struct {
	Path  string
	Owner Owner
	// Ignored lists its settings that would loosen the guard and may not.
	Ignored []Ignored
}

// Ignored is a setting that had no effect.
type Ignored struct {
	Line int
	Key  string
	// Locked is set when the administrator's lock, not a lack of trust, is why.
	Locked bool
}

// Owner says whose file a layer is.
type Owner string

// The owners.
const (
	Administrator    Owner = "administrator"
	User             Owner = "user"
	Project          Owner = "project"
	UntrustedProject Owner = "project, not trusted"
)

// Default returns the configuration that holds when no file exists.
func Default() Config {
	return Config{
		Policy:     policy.Settings{Mode: policy.Auto, MaxPrintSize: 500 << 10, RefuseBinary: true, WarnUncommitted: true, Critical: criticalFiles()},
		Timeout:    30 * time.Second,
		MaxTimeout: time.Hour,
		MaxCalls:   10_000,
		Sandbox: Sandbox{
			Enabled: true, Backend: AutoBackend, NamespaceRestrictions: true, NetworkIsolation: true,
			FilesystemMode: WorkspaceOnly, Gate: true,
		},
		Network: Network{AutoPublish: true},
		Output:  Output{MaskSecrets: true, MaxSize: 20 << 20},
		Undo:    Undo{Enabled: true, MaxSize: 1 << 30, MaxFileSize: 50 << 20, MaxAge: 7 * 24 * time.Hour},
		Audit:   Audit{Required: true, MaxSize: 10 << 20, Backups: 3},
	}
}

// Sandbox is the [sandbox] table.
type Sandbox struct {
	Enabled               bool
	Backend               Backend
	NamespaceRestrictions bool
	NetworkIsolation      bool
	FilesystemMode        FilesystemMode
	AllowedMounts         []string
	// Gate shows the supervisor every exec and file change (Linux).
	Gate bool
	// Hide adds paths and patterns to the hidden secrets, and Read exempts some from them.
	Hide, Read []string
	// PassEnv names token-like variables that commands may see all the same.
	PassEnv []string
	// PassFDs lists inherited descriptors above 2 that stay open.
	PassFDs []int
	// Sockets and Devices list host sockets and device files that commands may use.
	Sockets, Devices []string
	// MaxProcesses and MaxMemory (bytes) are caps; 0 means none.
	MaxProcesses int
	MaxMemory    int64
}

// Backend names a sandbox mechanism.
type Backend string

// The backends.
const (
	AutoBackend Backend = "auto"
	Namespaces  Backend = "namespaces"
	Landlock    Backend = "landlock"
	Seatbelt    Backend = "seatbelt"
)

// FilesystemMode says which paths are writable.
type FilesystemMode string

// The filesystem modes.
const (
	WorkspaceOnly FilesystemMode = "workspace-only"
	AllowList     FilesystemMode = "allow-list"
	FilesystemOff FilesystemMode = "off"
)

// Network is the [network] table.
type Network struct {
	Allow              []string
	HostPorts, Publish []uint16
	// AutoPublish shows the host every server that commands run for more than a moment.
	AutoPublish bool
}

// Output is the [output] table, which applies to agents' calls.
type Output struct {
	MaskSecrets bool
	// MaxSize bounds each of a call's two streams, in bytes; 0 means no limit.
	MaxSize int64
}

// Undo is the [undo] table.
type Undo struct {
	Enabled bool
	// MaxSize bounds a workspace's store and MaxFileSize one saved file, in bytes.
	MaxSize, MaxFileSize int64
	MaxAge               time.Duration
}

// Audit is the [audit] table.
type Audit struct {
	// Required refuses to run anything when the log cannot be written.
	Required bool
	// MaxSize is the size in bytes at which the log rotates.
	MaxSize int64
	Backups int
	// Syslog is the local socket that also gets each record; empty for none.
	Syslog string
	// Policy is a hash of the settings that the layers hold, for the records to carry.
	Policy string
}

// OpenLog returns the log in dir, kept as the table says.
func (a Audit) OpenLog(dir string) (*audit.Log, error) {
	return audit.Open(dir, audit.Options{MaxSize: a.MaxSize, Backups: a.Backups, Syslog: a.Syslog, Version: release.Version(), Policy: a.Policy})
}

// Hook is a program that sees each call before it runs.
type Hook struct {
	Command []string
	Timeout time.Duration
	// Dir is where it runs: the folder of the file that names it.
	Dir string
}
