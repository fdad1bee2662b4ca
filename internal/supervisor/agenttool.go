//go:build unix

package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/decide"
	"gsh/internal/site"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/undo"
)

// agentHook is the role of a process that an agent asks about its own file tool.
type agentHook struct{ *referee }

// judgeFiles rules on a tool that is about to run, and saves the files that it will change.
func (h agentHook) judgeFiles(c *call, event agent.Event) (HookAnswer, error) {
	var names, writes []string
	for _, use := range event.Files {
		names = append(names, h.here.Workspace.Short(use.Path, h.here.User.Home))
		if use.Write && !event.Agent.KeepsNotesAt(use.Path, h.here.User.Home, h.here.Env) {
			if writes = append(writes, fsys.Destination(use.Path)); use.Removes {
				writes = append(writes, filepath.Join(fsys.RealPath(filepath.Dir(use.Path)), filepath.Base(use.Path)))
			}
		}
	}
	if writes = slices.Compact(writes); h.here.Env.Get(gatedVariable) != "" {
		writes = nil
	}
	c.command = event.Tool + " " + safetext.Shorten(strings.Join(names, " "), 1000)
	ruling := h.decide(c, decide.ToolUse{Event: event, Env: h.here.Env}, decide.Caller)
	h.refuseWhatNoYesOpens(&ruling)
	question := h.leaveToDialog(c, event, &ruling)
	result := h.settle(c, ruling, whileRunning)
	if result.allowed && len(writes) > 0 && h.here.Config.Undo.Enabled {
		saved := h.save(c, event, writes)
		result = outcome{allowed: saved.allowed, notice: result.notice + saved.notice}
	}
	if !result.allowed {
		return HookAnswer{Refusal: result.notice}, nil
	}
	if len(writes) == 0 {
		return HookAnswer{Output: question}, nil
	}
	records := []audit.Record{h.record(c, audit.Tool)}
	for _, path := range writes {
		record := h.record(c, audit.File)
		record.Op, record.Path = "write", path
		records = append(records, record)
		for missing := path; isMissing(missing); missing = filepath.Dir(missing) {
			h.here.Session.Touch(missing, true)
		}
		if !isMissing(path) {
			h.here.Session.Touch(path, false)
		}
	}
	h.here.Session.Flush()
	answer := HookAnswer{Warning: result.notice}
	if answer.Output = event.Tell(result.notice); (answer.Output == nil || question != nil) && result.notice != "" {
		h.here.Session.Hold(result.notice)
	}
	if question != nil {
		answer.Output = question
	}
	return answer, h.append(records...)
}

// isMissing is false for a path that cannot be looked at, which must not count as the tool's own.
func isMissing(path string) bool {
	_, err := os.Lstat(path)
	return fsys.IsAbsent(err)
}

// save leaves a journal for the hook that follows the tool to seal.
func (h agentHook) save(c *call, event agent.Event, paths []string) outcome {
	result, store := outcome{allowed: true}, undo.StoreOf(h.here.User, h.here.Workspace, h.here.Config.Undo)
	journal := store.Begin(undo.Call{ID: c.id, Session: h.here.Session.Text, Command: c.command, Kind: undo.ByTool})
	defer journal.Leave(event.Key())
	journal.Failed = func(err error) { result.notice += h.warn("gsh undo will miss this edit: %v", err) }
	journal.Accept = func(loss *undo.Loss) bool {
		answer := h.settle(c, h.decide(c, decide.Loss{Loss: *loss, Command: c.command}, decide.Caller), whileRunning)
		if result.notice += answer.notice; answer.allowed {
			result.notice += h.warn("gsh undo cannot bring back %s: %v", h.here.Workspace.Short(loss.Path, h.here.User.Home), loss.Cause)
		}
		return answer.allowed
	}
	for _, path := range paths {
		for folder := filepath.Dir(path); isMissing(folder); folder = filepath.Dir(folder) {
			journal.Creating(folder, true)
		}
		if journal.Writing(path) != nil {
			result.allowed = false
			_, _ = journal.Seal() // nothing has changed, so that drops it
			break
		}
	}
	return result
}

// concludeTool seals the journal of a tool that has run. It never blocks: the
// edit is made, and a journal that stays open can still be undone.
func concludeTool(here *site.Site, event agent.Event) HookAnswer {
	notice := here.Session.Release()
	if here.Configure() == nil {
		sealed, err := undo.StoreOf(here.User, here.Workspace, here.Config.Undo).Conclude(event.Key())
		if err != nil {
			notice += "gsh: warning: gsh undo may mistake later edits for this one: " + safetext.Line(err.Error()) + "\n"
		} else if sealed.Evicted.Calls > 0 {
			notice += "gsh: warning: " + sealed.Evicted.String() + "\n"
		}
	}
	return HookAnswer{Output: event.Tell(notice), Warning: notice}
}
