package supervisor

import "gsh/internal/kernel/gate"

func (*supervisor) socketBroker() func(gate.Call) gate.Reply { return nil }
