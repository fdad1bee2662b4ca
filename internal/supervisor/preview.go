//go:build unix

package supervisor

import (
	"errors"
	"runtime"
	"slices"
	"sync"

	"gsh/internal/config"
	"gsh/internal/site"
	"gsh/internal/undo/preview"
	"gsh/internal/wire"
	"gsh/interp"
	"gsh/policy"
)

// Outcome is what a preview found.
type Outcome struct {
	Site  *site.Site
	Stage *preview.Stage
	// Asks are the parts that would have needed approval.
	Asks []policy.Finding
}

// rehearsal is the state of a supervisor whose call is a preview. Such a call
// asks nobody, gets no grant, and leaves no job behind.
type rehearsal struct {
	mu sync.Mutex
	Outcome
}

// Preview runs source on throwaway layers, and calls report unless nothing ran.
func Preview(source string, report func(Outcome) error) (status int, err error) {
	if runtime.GOOS != "linux" {
		return 0, errors.New("gsh preview needs Linux's overlay file system; `gsh check` shows the verdict on a command")
	}
	here, err := site.Here()
	if err != nil {
		return 0, err
	}
	s, err := newSupervisor(here, 2)
	if err != nil {
		return 0, err
	}
	// A waiver of the sandbox must not make a preview real.
	box := &here.Config.Sandbox
	box.Enabled, box.NetworkIsolation = true, true
	if box.FilesystemMode == config.FilesystemOff {
		box.FilesystemMode = config.WorkspaceOnly
	}
	s.policy.Store(here.Policy())
	stage, err := preview.New(here.User.StateOf(here.Workspace), "/dev/shm")
	if err != nil {
		return 0, err
	}
	defer stage.Remove()
	s.preview = &rehearsal{Outcome: Outcome{Site: here, Stage: stage}}

	argv := []string{"gsh", "-c", "--", source}
	invocation, err := interp.ParseInvocation(argv)
	if err != nil {
		return 0, err
	}
	state, err := s.runShell(Shell{Argv: argv, Invocation: invocation})
	if status = statusOf(state); err != nil || (status == wire.StatusRefused || status == wire.StatusSyntax) && !s.call.Load().ran.Load() {
		return status, err
	}
	s.preview.mu.Lock()
	defer s.preview.mu.Unlock()
	return status, report(s.preview.Outcome)
}

// waive notes the questions that a real call would have had to ask.
func (r *rehearsal) waive(asks []policy.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, ask := range asks {
		if !slices.ContainsFunc(r.Asks, func(known policy.Finding) bool { return known.Key == ask.Key || known.Covers(ask) }) {
			r.Asks = append(r.Asks, ask)
		}
	}
}
