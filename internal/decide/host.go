//go:build unix

package decide

import (
	"slices"

	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

var (
	hostSocket = rule{id: "host-socket",
		reason:  "it leads to a program outside the sandbox",
		instead: "start your own server, or ask the user to add the path to sandbox.sockets"}
	hostProcess = rule{id: "host-process",
		reason:  "it runs outside the sandbox",
		instead: "signal only what you started, which `gsh ps` lists, or ask the user to"}
)

// HostProcess explains a refused signal.
func HostProcess(pid string) policy.Finding { return hostProcess.deny("signalling process " + pid) }

// PipeWrite is a process opening a FIFO for writing, which a read-only mount allows.
type PipeWrite struct {
	Path string
	By   Actor
}

func (w PipeWrite) judge(d *Decider, _ Call) Ruling {
	ruling, profile := ruleOn(), d.Profile()
	// /dev/stdout may lead to one that the caller passed in.
	if profile.Access(w.Path) != sandbox.Writable && !fsys.WithinAny(w.Path, profile.Sockets) && !slices.Contains(w.By.OpenFiles(), w.Path) {
		ruling.File.Doing = "writing to the FIFO"
		ruling.add(hostSocket.deny(w.Path))
	}
	return ruling
}
