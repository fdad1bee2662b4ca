package supervisor

import (
	"path/filepath"
	"strconv"

	"gsh/internal/decide"
	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/kill"
	"gsh/internal/steering"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// boundary answers the calls by which a process could reach the host's own
// programs: signals, and connections.
func (g *guard) boundary() func(gate.Syscall) gate.Reply {
	sockets := g.newSocketBroker()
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
		reply := sockets.Answer(call)
		if name := call.SocketFile(); name != "" {
			path := fsys.RealPath(absoluteFor(call.Process, name))
			needsNoNote := isSystemSocket(path) || fsys.WithinAny(path, g.profile.Sockets)
			if !needsNoNote && (reply.Fails() || sockets.IsClosed(int(call.Process), name, path)) {
				g.call.Load().noteClosedSocket(path)
			}
		}
		return reply
	}
}

// isSystemSocket recognises the services that the C library and desktop toolkits try first.
func isSystemSocket(path string) bool {
	return path == "/dev/log" || filepath.Base(path) == "bus" ||
		fsys.WithinAny(path, []string{"/run/nscd", "/run/systemd", "/run/dbus", "/run/avahi-daemon", "/run/nslcd", "/var/lib/sss"})
}

func absoluteFor(process gate.Process, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return process.Dir() + "/" + name
}

func (g *guard) explainOnce(finding policy.Finding) {
	if g.call.Load().tell(finding.Key) {
		g.sayBlocked(finding, steering.NoOtherRoute)
	}
}
