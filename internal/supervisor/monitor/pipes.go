//go:build unix

package monitor

import (
	"gsh/internal/decide"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/policy"
)

// openPipe keeps a process from writing to a program outside. No file changes, so nothing is recorded.
func (m *Monitor) openPipe(change gate.Change) gate.Reply {
	ruling := m.host.Decide(decide.PipeWrite{Path: change.Path, By: change.Process})
	// In a mount of the sandbox's own, the FIFO is the sandbox's too.
	if ruling.Verdict == policy.Allow || !fsys.SameFile(change.Process.View(change.Path), change.Path) {
		return gate.Proceed()
	}
	m.block(ruling, change.Process, change.Op)
	return gate.Refuse()
}
