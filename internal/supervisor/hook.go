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
	"gsh/internal/site"
	"gsh/internal/site/session"
	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
	"gsh/internal/sys/safetext"
	"gsh/internal/workspace"
	"gsh/policy"
	"gsh/sandbox"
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

	s, err := newSupervisor(here, noStderr)
	if err != nil {
		return HookAnswer{}, err
	}
	s.caller.Name = name
	c := &call{id: newCallID(), dir: here.Dir}
	s.call.Store(c)
	if event.IsPrompt {
		record := s.record(c, audit.Prompt)
		record.Prompt = event.Prompt
		return HookAnswer{}, s.append(record)
	}
	return s.judgeFiles(c, event)
}

// judgeFiles applies the rules for secrets and for writes to a built-in tool.
func (s *supervisor) judgeFiles(c *call, event agent.Event) (HookAnswer, error) {
	confinement, _, err := s.buildProfile(launch{})
	if err != nil {
		return HookAnswer{}, err
	}
	// The tool runs in the agent's own process, so no sandbox stands behind the rules.
	s.here.Config.Sandbox.Enabled = false
	s.policy.Store(s.here.Policy())

	decision := policy.Decision{Finding: policy.Finding{Verdict: policy.Allow}}
	var paths []string
	var writes []audit.Record
	for _, use := range event.Files {
		paths = append(paths, use.Path)
		if event.Agent.KeepsNotesAt(use.Path, s.here.User.Home, s.here.Env) {
			continue
		}
		finding := s.judgeFile(use, &confinement)
		finding.Text = event.Tool + " " + use.Path
		if decision.Commands = append(decision.Commands, finding); finding.Verdict < decision.Verdict {
			decision.Finding = finding
		}
		if use.Write {
			record := s.record(c, audit.File)
			record.Op, record.Path = "write", fsys.RealPath(use.Path)
			writes = append(writes, record)
		}
	}
	c.command = event.Tool + " " + safetext.Shorten(strings.Join(paths, " "), 1000)
	if verdict := s.settle(c, decision, whileRunning); !verdict.allowed {
		return HookAnswer{Refusal: verdict.notice}, nil
	}
	for _, record := range writes {
		_, err := os.Lstat(record.Path)
		s.here.Session.Touch(record.Path, err != nil)
	}
	s.here.Session.Flush()
	return HookAnswer{}, s.append(writes...)
}

func (s *supervisor) judgeFile(use agent.FileUse, confinement *sandbox.Profile) policy.Finding {
	finding := s.policy.Load().Open(policy.Open{Path: use.Path, Dir: s.here.Dir, Read: use.Read, Write: use.Write, Truncate: use.Replace}).Finding
	if finding.Verdict == policy.Ask && finding.ByMode() {
		finding = policy.Finding{Verdict: policy.Allow} // agents ask about their own edits
	}
	if finding.Verdict != policy.Allow {
		return finding
	}
	// What the configuration hides from commands is hidden from the tools too.
	path := fsys.RealPath(use.Path)
	for _, hidden := range s.here.Config.Sandbox.Hide {
		if fsys.Within(path, fsys.RealPath(hidden)) && confinement.Access(path) == sandbox.Hidden {
			return policy.Finding{
				Verdict: policy.Deny, Rule: "hide", Key: "hide\x00" + path, Reason: "the configuration hides " + hidden,
				Instead: "work without it, or ask the user",
			}
		}
	}
	return finding
}
