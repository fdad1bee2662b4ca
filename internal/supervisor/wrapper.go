//go:build unix

package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"gsh/audit"
	"gsh/internal/agent"
	"gsh/internal/decide"
	"gsh/internal/network/proxy"
	"gsh/internal/site"
	"gsh/internal/sys/environ"
	"gsh/internal/wire"
	"gsh/policy"
)

// wrapper is the text that an agent puts around its model's command. The whole
// text runs, but only the command is shown, logged and judged beforehand. What
// leads up to the command is treated like a start-up file.
type wrapper struct {
	agent.Wrapper
	// passed is set once the model's command has been reached.
	passed atomic.Bool
}

// unwrap looks at a call before the configuration is read, which it may tighten.
func unwrap(shell Shell, here *site.Site) agent.Wrapper {
	if !shell.Invocation.HasCommand {
		return agent.Wrapper{}
	}
	call := agent.Unwrap(shell.Invocation.Command, here.User.Home, here.Env)
	if call.ReadOnly {
		here.Env = here.Env.With("GSH_MODE", string(policy.ReadOnly))
	}
	return call
}

// meetAgent notes the call for `gsh doctor`. It reports whether the agent times
// its own calls, and has been wired by `gsh setup`.
func (g *guard) meetAgent(call agent.Wrapper) (timesItself bool) {
	g.wrapper.Wrapper = call
	if call.Agent != "" && (g.caller == "" || g.caller == agent.Other) {
		g.caller = call.Agent
	}
	if !slices.Contains(agent.Names[:], g.caller) || call.Startup {
		return false
	}
	agent.TracesOf(g.caller, g.here.User.StateDir).Arrived(agent.ByCall)
	return g.caller.TimesItself() && (g.underLaunch() || agent.IsWired(g.caller, g.here.User.StateDir))
}

// source returns what the shell runs, given the command that was admitted.
func (w *wrapper) source(text, admitted string) string {
	switch {
	case w.Startup:
		return w.Unexporting(callVariables())
	case admitted == w.Command:
		return text
	}
	w.Command = admitted
	return w.With(admitted)
}

// callVariables names the variables whose values hold for one call only.
func callVariables() []string {
	names := []string{wire.AddressVariable, "GSH_MARK", "TMPDIR", "TMUX_TMPDIR", "XDG_RUNTIME_DIR"}
	for _, variable := range proxy.Environ(nil, proxy.Endpoint{Allow: []string{"example.com"}, Self: "gsh"}) {
		name, _, _ := strings.Cut(variable, "=")
		names = append(names, name)
	}
	return names
}

// watched adds the builtin at which Claude's wrapper hands over.
func (w *wrapper) watched(builtins []string) []string {
	if w.Agent == agent.Claude {
		return append(slices.Clip(builtins), "eval")
	}
	return builtins
}

// leading reports whether the agent's own text is what runs now.
func (w *wrapper) leading() bool {
	return w.Startup || (w.Agent == agent.Claude || w.Agent == agent.Codex) && !w.passed.Load()
}

// handsOver reports whether a request only leads from the agent's own text to
// the model's command, which has been judged.
func (w *wrapper) handsOver(request *wire.Request) bool {
	if !w.Wrapped() || request.Kind != wire.Command || !w.HandsOver(request.Path, request.Args) {
		return false
	}
	w.passed.Store(true)
	return true
}

// author says who wrote the text that makes a request. The gate has no request to give.
func (w *wrapper) author(request *wire.Request) decide.Author {
	switch {
	case w.leading() && (w.Routine || !w.Startup):
		return decide.AgentWrapper
	case w.leading() || request != nil && request.Has(wire.Startup):
		return decide.StartupFile
	}
	return decide.Caller
}

// logged leaves a routine probe or snapshot out of the log, but for its refusals.
func (w *wrapper) logged(records []audit.Record) []audit.Record {
	if !w.Routine {
		return records
	}
	return slices.DeleteFunc(slices.Clone(records), func(r audit.Record) bool { return r.Event != audit.Verdict })
}

// unmasked returns the grep, find or rg that Claude's own binary is standing in
// for, or else its arguments. as is the name that exec -a is about to give it.
func (g *guard) unmasked(path, as string, args []string) (string, []string) {
	if g.caller == agent.Claude && len(args) > 0 {
		if search := agent.SearchCommand(path, cmp.Or(as, args[0]), args, g.here.Env); search != nil {
			return filepath.Join("/usr/bin", search[0]), search
		}
	}
	return path, args
}

// below leaves the wrapper's own shells out of a process's ancestors, and shows
// Claude's find as what it is.
func (w *wrapper) below(ancestors [][]string, env environ.List) (shown [][]string) {
	for _, args := range ancestors {
		if w.Restarts(args) {
			continue
		}
		if len(args) > 0 && w.Agent == agent.Claude {
			if search := agent.SearchCommand(env.Get("CLAUDE_CODE_EXECPATH"), args[0], args, env); search != nil {
				args = search
			}
		}
		shown = append(shown, args)
	}
	return shown
}

// withoutLink takes the folder of gsh's link named bash off the front of PATH,
// where Gemini's launcher put it, so that scripts get the real bash.
func withoutLink(env environ.List) environ.List {
	first, rest, _ := strings.Cut(env.Get("PATH"), ":")
	if strings.HasSuffix(first, "/gsh/"+string(agent.Gemini)) {
		return env.With("PATH", rest)
	}
	return env
}

// insideAgentSandbox explains a failure to start by its likely cause.
func insideAgentSandbox(err error, env environ.List) error {
	why := agent.OwnSandbox(env)
	if err == nil || why == "" {
		return err
	}
	if logErr, ok := errors.AsType[*LogError](err); ok {
		// Its own advice, to move the state folder, would lead nowhere.
		cause, _, _ := strings.Cut(logErr.Err.Error(), ";")
		return &LogError{fmt.Errorf("%s\n  cause:   %s", why, cause)}
	}
	return fmt.Errorf("%w\n%s", err, why)
}
