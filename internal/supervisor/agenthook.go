//go:build unix

package supervisor

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/decide"
	"gsh/internal/site"
	"gsh/internal/site/session"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/workspace"
)

// HookAnswer is what an agent's hook tells the agent.
type HookAnswer struct {
	// Output rewrites the tool's input. Refusal, if set, is steering text that blocks the tool.
	Output  []byte
	Refusal string
}

// Hook handles one event from an agent's hook. self is the path of gsh.
func Hook(name agent.Name, input io.Reader, self string) (HookAnswer, error) {
	env := environ.List(os.Environ())
	user, err := workspace.CurrentUser(env)
	if err != nil {
		return HookAnswer{}, err
	}
	event, err := agent.ReadEvent(name, input, user.Home)
	if err != nil {
		return HookAnswer{}, fmt.Errorf("cannot read the hook's input: %w", err)
	}
	if !event.IsPrompt && event.Tool == "" {
		return HookAnswer{}, nil
	}
	event.Session = cmp.Or(env.Get("GSH_SESSION"), event.Session)
	id := session.ID{Text: event.Session, Declared: true}
	if id.Text == "" {
		id = session.Identify(env)
	}
	here, err := site.At(fsys.RealPath(event.Dir), env, id)
	if err != nil {
		return HookAnswer{}, err
	}
	// The session belongs where the user started it, wherever its first command
	// runs. A state folder that cannot be written stops that command.
	_ = here.Session.Begin(here.Workspace.Root)
	if !event.IsPrompt && len(event.Files) == 0 {
		output, err := event.Steer(self, env)
		agent.TracesOf(name, user.StateDir).Arrived(agent.ByHook)
		return HookAnswer{Output: output}, err
	}

	if err := here.Configure(); err != nil {
		return HookAnswer{}, err
	}
	r, err := newReferee(here, here.Setting(), noStderr)
	if err != nil {
		return HookAnswer{}, err
	}
	r.caller, event.Dir = name, here.Dir
	c := &call{id: newCallID(), dir: here.Dir}
	r.call.Store(c)
	if event.IsPrompt {
		record := r.record(c, audit.Prompt)
		record.Prompt = event.Prompt
		return HookAnswer{}, r.append(record)
	}
	return agentHook{r}.judgeFiles(c, event)
}

// agentHook is the role of a process that an agent asks about its own file tool.
type agentHook struct{ *referee }

func (h agentHook) judgeFiles(c *call, event agent.Event) (HookAnswer, error) {
	var paths []string
	var writes []audit.Record
	for _, use := range event.Files {
		paths = append(paths, use.Path)
		if use.Write && !event.Agent.KeepsNotesAt(use.Path, h.here.User.Home, h.here.Env) {
			record := h.record(c, audit.File)
			record.Op, record.Path = "write", fsys.RealPath(use.Path)
			writes = append(writes, record)
		}
	}
	c.command = event.Tool + " " + safetext.Shorten(strings.Join(paths, " "), 1000)
	ruling := h.decide(c, decide.ToolUse{Event: event, Env: h.here.Env}, decide.Caller)
	if result := h.settle(c, ruling, whileRunning); !result.allowed {
		return HookAnswer{Refusal: result.notice}, nil
	}
	for _, record := range writes {
		_, err := os.Lstat(record.Path)
		h.here.Session.Touch(record.Path, err != nil)
	}
	h.here.Session.Flush()
	return HookAnswer{}, h.append(writes...)
}
