//go:build unix

package sandbox

import (
	"errors"
	"fmt"
	"strings"
)

// mechanism is one way of confining a process.
type mechanism interface {
	// probe runs once, in the keeper. It tries the real thing, and says why that
	// does not work here and how to fix it.
	probe(k *keeper) error
	// confine runs in the caller, before each launch.
	confine(l *launch) error
	// gaps says what the mechanism does not enforce of a profile.
	gaps(p *Profile) []string
}

// launch is a process about to be started.
type launch struct {
	Command
	profile *Profile
	admission
	// self is this program's path.
	self string
	// pidfd refers to the init whose namespaces are to be joined.
	pidfd int
	// gated is set when the process will be behind a gate.
	gated bool
	// heir is set once it has started, and settle is to be called when the process has ended.
	heir   *heirProcess
	settle func()
	// veils is set by a backend whose mounts need looking after.
	veils *veils
	// cleanUp runs once the process has started, or has failed to.
	cleanUp []func()
	traces  []trace
	platformLaunch
}

// chooseBackend settles on the first mechanism that works. It never settles
// for none.
func (k *keeper) chooseBackend() error {
	candidates := []Backend{k.backend}
	switch k.backend {
	case Off:
		return nil
	case Auto, "":
		candidates = strongestFirst[:]
	}
	var reasons []string
	for _, backend := range candidates {
		err := errors.New("this system does not have it")
		if m := mechanismOf(backend); m != nil {
			err = m.probe(k)
		}
		if err == nil {
			k.backend, k.notes = backend, append(reasons, k.notes...)
			return nil
		}
		reasons = append(reasons, fmt.Sprintf("the %s backend is unavailable: %v", backend, err))
	}
	fix := "set enabled = false under [sandbox] in gsh's config to run with the rules alone"
	if k.backend != Auto {
		fix = `set backend = "auto" under [sandbox] in gsh's config to try the others`
	}
	return fmt.Errorf("no sandbox works here\n  why:     %s\n  fix:     %s", strings.Join(reasons, "\n           "), fix)
}
