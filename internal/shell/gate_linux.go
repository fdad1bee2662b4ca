package shell

import (
	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/landlock"
)

// installGate puts this process and its descendants behind checkpoint 3.
func installGate() (listener int, err error) { return gate.Install(landlock.GateRules()...) }
