package supervisor

import (
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/kernel/gate"
	"gsh/internal/kernel/kill"
	"gsh/internal/kernel/landlock"
	"gsh/internal/steering"
	"gsh/internal/sys/fsys"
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
		name := call.SocketFile()
		if name == "" {
			return sockets(call)
		}
		if !filepath.IsAbs(name) {
			name = call.Process.Dir() + "/" + name
		}
		reply := sockets(call)
		if g.backend == sandbox.Namespaces && g.profile.HostSocket(int(call.Process), name) != "" {
			reply = gate.Fail(unix.EACCES)
		}
		if path := fsys.RealPath(name); reply.Fails() || g.isClosedByKernel(call.Process, path) {
			g.call.Load().noteClosedSocket(path)
		}
		return reply
	}
}

// isClosedByKernel reports whether a path is a socket of the host's that a mount
// or Landlock keeps from a process.
func (g *guard) isClosedByKernel(process gate.Process, path string) bool {
	onHost, err := os.Lstat(path)
	if err != nil || onHost.Mode()&os.ModeSocket == 0 || fsys.WithinAny(path, g.profile.Sockets) {
		return false
	}
	if g.backend == sandbox.Landlock {
		abi, _ := landlock.Available() // it is in use
		return abi.ClosesSockets() && !g.here.Workspace.Contains(path) && onHost.ModTime().Before(g.call.Load().started.Add(-time.Second/100))
	}
	seen, err := os.Lstat(process.View(path))
	return err != nil || !os.SameFile(seen, onHost)
}

func (g *guard) explainOnce(finding policy.Finding) {
	if g.call.Load().tell(finding.Key) {
		g.sayBlocked(finding, steering.NoOtherRoute)
	}
}
