//go:build unix

package decide

import (
	"slices"

	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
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
