package supervisor

import "gsh/internal/kernel/gate"

func (*guard) boundary() func(gate.Syscall) gate.Reply { return nil }
