// Package agenttest drives the real coding agents, wired by `gsh setup`, against
// a scripted model on the loopback. `make agents` installs them and runs it.
package agenttest
