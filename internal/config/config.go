// Package config reads gsh's configuration layers and merges them.
package config

import (
	"time"

	"gsh/policy"
)

// Config is the merged result of every layer. Paths in it are absolute.
type Config struct {
	Policy policy.Settings
	// Timeout is a call's deadline; 0 means none. FixedTimeout is set when it
	// came from GSH_TIMEOUT, which nothing extends.
	Timeout      time.Duration
	FixedTimeout bool
	MaxTimeout   time.Duration
	// MaxCalls ends a session after that many calls; 0 means never.
	MaxCalls   int
	HumanLogin bool
	Sandbox    Sandbox
	Network    Network
	Undo       Undo
	Audit      Audit
	Hooks      []Hook
	// Files are the paths that configuration is read from, whether or not they exist.
	Files []string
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
	// Hide adds paths to the hidden secrets, and Read exempts some from them.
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
}

// Hook is a program that sees each call before it runs.
type Hook struct {
	Command []string
	Timeout time.Duration
}
