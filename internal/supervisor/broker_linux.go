package supervisor

import (
	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/landlock"
	"gsh/sandbox"
)

// socketBroker answers the socket calls that the gate traps under the Landlock backend.
func (g *guard) socketBroker() func(gate.Syscall) gate.Reply {
	var broker *landlock.Broker
	return func(call gate.Syscall) gate.Reply {
		if broker == nil {
			abi, _ := landlock.Available() // it is in use, or nothing would be trapped
			broker = &landlock.Broker{
				ABI: abi, OpenNetwork: g.profile.Network.Open, Ports: g.profile.Network.HostPorts, Sockets: g.profile.Sockets,
				Refused: func(destination, reason, instead string) {
					g.blocked(sandbox.Blocked{Host: destination, Reason: reason, Instead: instead})
				},
			}
		}
		return broker.Answer(call)
	}
}
