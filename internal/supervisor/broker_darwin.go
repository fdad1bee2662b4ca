package supervisor

import "gsh/internal/gate"

func (*supervisor) socketBroker() func(gate.Call) gate.Reply { return nil }
