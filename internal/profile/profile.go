// Package profile works out what a call may see and change.
package profile

import (
	"gsh/internal/config"
	"gsh/internal/environ"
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
	// Sockets are the supervisor's own, which the call must be able to reach.
	Sockets []string
	// Created reports whether this session made a file. It may be nil.
	Created func(path string) bool
	Grant   policy.Grant
}

// Build returns the profile of a call, and the environment that it gets.
func Build(in Input) (sandbox.Profile, environ.List, error) {
	return sandbox.Profile{Backend: sandbox.Off, Writable: append(in.Workspace.Roots(), in.User.Temp...)}, in.Env, nil
}
