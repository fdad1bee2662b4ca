//go:build unix

package monitor

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"

	"golang.org/x/sys/unix"

	"gsh/internal/decide"
	"gsh/internal/kernel/gate"
	"gsh/policy"
)

// After manyChanges the heap is mostly sets of hashes. Those cost the collector
// next to nothing, so it need not wait for the heap to double.
const manyChanges, thriftyGC = 50_000, 30

func (h handler) Change(change gate.Change) gate.Reply {
	h.mu.Lock()
	defer h.mu.Unlock()
	if change.Kind == gate.Pipe && change.Op == gate.Write {
		return h.openPipe(change)
	}
	if h.changes++; h.changes == manyChanges {
		debug.SetGCPercent(thriftyGC)
	}
	h.settleFinished(change.Process, change.Path)
	sketched := h.call.findSketch(change.Path) != nil
	if change.Op == gate.Collide && !sketched {
		return gate.Proceed()
	}
	ruling := h.host.Decide(decide.Change{Op: change.Op, File: change.File, From: change.From, Mode: change.Mode, By: change.Process, Made: h.call.made.Has})
	if ruling.File.Draft || sketched && change.Op == gate.Remove {
		if reply, done := h.redirect(change); done {
			return reply
		}
	}
	h.noteInstall(change)
	switch {
	case ruling.File.BySandbox:
		if h.isWorthANote(change, ruling) {
			h.block(ruling, change.Process, change.Op)
		}
	case len(ruling.File.Settings) > 0 && h.holdSettings(change, ruling.File.Settings):
		return gate.Done()
	case ruling.Verdict != policy.Allow:
		h.block(ruling, change.Process, change.Op)
		return gate.Refuse()
	case ruling.File.Rewrite != nil:
		if change.Op == gate.Rename {
			change.Op, change.From = gate.Write, gate.File{}
		}
		h.record(change)
		if err := ruling.File.Rewrite(); errors.Is(err, unix.ENOTEMPTY) {
			return gate.Fail(unix.ENOTEMPTY)
		} else if err != nil {
			h.host.Warn("rewrite\x00"+change.Path, fmt.Sprintf("cannot write %s: %v", h.shorten(change.Path), err))
			return gate.Refuse()
		}
		return gate.Done()
	case !h.throwaway:
		h.noteCommit(change)
		h.restampIndex(change)
		return h.proceed(change)
	}
	return gate.Proceed()
}

// shorten returns a path in the workspace relative to its root.
func (m *Monitor) shorten(path string) string {
	if relative, err := filepath.Rel(m.config.Workspace.Root, path); err == nil && filepath.IsLocal(relative) && !m.config.Workspace.TooWide {
		return relative
	}
	return path
}
