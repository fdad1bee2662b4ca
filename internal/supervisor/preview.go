//go:build unix

package supervisor

import (
	"errors"
	"runtime"
	"slices"
	"sync"

	"gsh/internal/decide"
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

// rehearsal is the role of a supervisor whose call is a preview. Such a call
// asks nobody, gets no grant, and leaves no job behind.
type rehearsal struct {
	oneCall
	mu    sync.Mutex
	found Outcome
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
	if err := here.Configure(); err != nil {
		return 0, err
	}
	// A waiver of the sandbox must not make a preview real.
	g, err := newGuard(here.Confined(), 2)
	if err != nil {
		return 0, err
	}
	stage, err := preview.New(here.User.StateOf(here.Workspace), "/dev/shm")
	if err != nil {
		return 0, err
	}
	defer stage.Remove()
	r := &rehearsal{oneCall: oneCall{guard: g}, found: Outcome{Site: g.here, Stage: stage}}
	g.wrapper.Command, g.loggedAs = source, quoteWords([]string{"gsh", "preview", source})
	g.confine, g.onWaived = stage.Confine, r.waive
	g.amend(func(setting *decide.Setting) { setting.Preview = true })

	argv := []string{"gsh", "-c", "--", source}
	invocation, err := interp.ParseInvocation(argv)
	if err != nil {
		return 0, err
	}
	state, err := g.runShell(Shell{Argv: argv, Invocation: invocation}, r)
	if status = statusOf(state); err != nil || (status == wire.StatusRefused || status == wire.StatusSyntax) && !g.call.Load().ran.Load() {
		return status, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return status, report(r.found)
}

func (*rehearsal) endsJobs(bool) bool { return true }

// waive notes the questions that a real call would have had to ask.
func (r *rehearsal) waive(asks []policy.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, ask := range asks {
		if !slices.ContainsFunc(r.found.Asks, func(known policy.Finding) bool { return known.Key == ask.Key || known.Covers(ask) }) {
			r.found.Asks = append(r.found.Asks, ask)
		}
	}
}
