//go:build unix

package supervisor

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/site"
	"gsh/internal/site/session"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace"
)

// HookAnswer is what an agent's hook tells the agent.
type HookAnswer struct {
	// Output rewrites the tool's input. Refusal, if set, is steering text that blocks the tool.
	Output  []byte
	Refusal string
	// Warning is for the person; Output tells the model.
	Warning string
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
	if event.IsDone {
		return concludeTool(here, event), nil
	}
	if !event.IsPrompt && len(event.Files) == 0 {
		output, err := event.Steer(self, env)
		agent.TracesOf(name, user.StateDir).Arrived(agent.ByHook)
		if err != nil {
			return HookAnswer{}, err
		}
		return answerCommand(here, event, self, output), nil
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
