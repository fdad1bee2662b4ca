//go:build unix && !linux

package shell

import "gsh/internal/kernel/gate"

func installGate(bool) (listener int, err error) { return gate.Install() }
