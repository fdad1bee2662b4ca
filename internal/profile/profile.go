// Package profile works out what a call may see and change.
//
// It runs before every call, so it lists a few folders, and leaves trees to package survey.
// Commands can write most of what it reads: nothing found in the workspace may
// make a profile wider.
package profile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/config"
	"gsh/internal/network/logins"
	"gsh/internal/network/proxy"
	"gsh/internal/sensitive"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
)

// Input is what a profile depends on.
type Input struct {
	Config    config.Config
	User      workspace.User
	Workspace workspace.Workspace
	// Dir is the call's starting directory, a real path.
	Dir string
	Env environ.List
	// Script is the text of a -c call.
	Script string
	// Created reports whether this session made a file. It may be nil.
	Created func(path string) bool
	// Standing is what every command here is granted, and Grant what this one gets besides.
	Standing, Grant policy.Grant
	// Agent is set when the sandbox is not a call's, but a launched program's.
	Agent *Launched
	// AgentSocket is that of gsh's ssh agent, if the call has one.
	AgentSocket string
}

// builder fills a profile in. Its steps ask the profile what the earlier ones allow.
type builder struct {
	Input
	sandbox.Profile
	landmarks sensitive.Landmarks
	box       config.Sandbox
	state     string
	listings  listings
	// opened holds the real paths that grants and sandbox.read uncover, and
	// unlocked those that write grants name.
	opened, unlocked []string
	// logins are those that the proxy adds for the call.
	logins []logins.Login
}

// Build returns the profile of a call, and the environment that it gets.
func Build(in Input) (sandbox.Profile, environ.List, error) {
	b := &builder{Input: in, box: in.Config.Sandbox, state: in.User.StateOf(in.Workspace), listings: listings{}}
	b.Grant = in.Standing.With(in.Grant)
	b.landmarks = sensitive.Landmarks{
		Home: in.User.Home, Workspace: in.Workspace.Root, CommonDir: in.Workspace.CommonDir, Roots: in.Workspace.Roots(), Temp: in.User.Temp,
	}
	b.Home = sandbox.Home{Dir: Keepers(in.User, in.Workspace), Workspace: in.Workspace.Root}
	b.MaxProcesses, b.MaxMemory = b.box.MaxProcesses, b.box.MaxMemory
	if !b.box.Enabled || in.Grant.NoSandbox {
		b.Backend, b.Network.Open, b.Writable = sandbox.Off, true, append(in.Workspace.Roots(), in.User.Temp...)
		if !b.box.Enabled {
			return b.Profile, in.Env, nil
		}
		b.Home.Settings = "granted"
		return b.Profile, b.environment(), nil
	}
	b.Backend, b.SharePids, b.Devices = sandbox.Backend(b.box.Backend), !b.box.NamespaceRestrictions, b.box.Devices
	b.Home.Settings, b.Apart = b.settings(), in.Grant.Widens()
	b.Network = b.network()
	b.addWritable()
	b.addCaches()
	if err := b.addGrants(); err != nil {
		return sandbox.Profile{}, nil, fmt.Errorf("cannot apply a grant: %w", err)
	}
	if err := b.addAgent(); err != nil {
		return sandbox.Profile{}, nil, fmt.Errorf("cannot make the agent's folder: %w", err)
	}
	b.addWrapperFolders()
	b.hideSecrets()
	b.showSettings()
	b.addCredentials()
	b.hideByKind()
	b.offerAgent()
	b.hideDotenvs()
	b.traceSecrets()
	b.hideSockets()
	b.protectOwnFiles()
	b.protectWorkspace()
	b.protectDirs()
	b.protectHome()
	b.protectAgent()
	return b.Profile, b.environment(), nil
}

// Keepers returns the folder by which a workspace's sandboxes are found.
func Keepers(user workspace.User, w workspace.Workspace) string {
	return filepath.Join(user.StateOf(w), "keepers")
}

func (b *builder) readOnly() bool { return b.Config.Policy.Mode == policy.ReadOnly }

// settings describes whatever would let one call do more than another. A call
// can reach into its neighbours through /proc, so only equals share a sandbox.
func (b *builder) settings() string {
	parts := []string{string(b.Config.Policy.Mode), string(b.box.FilesystemMode), strconv.FormatBool(b.Workspace.TooWide), b.User.Home}
	for _, list := range [...][]string{b.box.AllowedMounts, b.box.Hide, b.box.Read, b.box.PassEnv, b.box.Sockets} {
		parts = append(parts, strings.Join(list, "\x00"))
	}
	return strings.Join(parts, "\x00\x01")
}

func (b *builder) network() sandbox.Network {
	if !b.box.NetworkIsolation {
		return sandbox.Network{Open: true}
	}
	configured := b.Config.Network
	return sandbox.Network{
		Allow: configured.Allow, HostPorts: configured.HostPorts, Publish: configured.Publish, AutoPublish: configured.AutoPublish,
		Granted: slices.Concat(b.Grant.Network, b.Config.GrantedHosts()), HostEnv: proxy.HostSettings(b.Env),
	}
}

func (b *builder) writable(path string) bool { return b.Access(path) == sandbox.Writable }

// variablePath returns the real path in a variable, or "" when it holds none.
func (b *builder) variablePath(name string) string {
	if path := b.Env.Get(name); filepath.IsAbs(path) {
		return fsys.RealPath(path)
	}
	return ""
}
