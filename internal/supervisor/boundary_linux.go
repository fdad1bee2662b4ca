package supervisor

import (
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/kill"
	"gsh/internal/steering"
	"gsh/policy"
	"gsh/sandbox"
)

// boundary answers the calls by which a process could reach the host's own
// programs: signals, and connections.
func (g *guard) boundary() func(gate.Syscall) gate.Reply {
	sockets := g.socketBroker()
	signals := &kill.Courier{Landlock: g.backend == sandbox.Landlock, Refused: func(target int) {
		g.explainOnce(decide.HostProcess(strconv.Itoa(target)))
	}}
	return func(call gate.Syscall) gate.Reply {
		switch {
		case kill.Traps(call) && (g.profile.SharePids || g.backend == sandbox.Off):
			return gate.Proceed()
		case kill.Traps(call):
			return signals.Answer(call)
		}
		if name := call.SocketFile(); name != "" && g.backend == sandbox.Namespaces {
			if !filepath.IsAbs(name) {
				name = call.Process.Dir() + "/" + name
			}
			if path := g.profile.HostSocket(int(call.Process), name); path != "" {
				g.explainOnce(decide.HostSocket(path))
				return gate.Fail(unix.EACCES)
			}
		}
		return sockets(call)
	}
}

func (g *guard) explainOnce(finding policy.Finding) {
	if g.call.Load().tell(finding.Key) {
		g.sayBlocked(finding, steering.NoOtherRoute)
	}
}
