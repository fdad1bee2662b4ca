package supervisor

import "gsh/internal/kernel/gate"

func (*guard) socketBroker() func(gate.Syscall) gate.Reply { return nil }
