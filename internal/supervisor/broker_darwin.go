package supervisor

import "gsh/internal/kernel/gate"

func (*supervisor) socketBroker() func(gate.Syscall) gate.Reply { return nil }
