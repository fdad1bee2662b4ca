package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"gsh/internal/sys/environ"
	"gsh/internal/sys/fsys"
)

const maxEvent = 64 << 20

// Event is what an agent tells its hook.
type Event struct {
	Agent        Name
	Session, Dir string
	// IsPrompt is set when the user has asked for something, in Prompt.
	IsPrompt bool
	Prompt   string
	// Tool is about to run. It either is the shell tool or uses Files.
	Tool  string
	Files []FileUse
	// IsDone is set when Tool has changed its Files, or has failed to.
	IsDone bool

	name, use         string
	isShell           bool
	input             toolInput
	shell, transcript string
	subagent          string
}

type toolInput map[string]json.RawMessage

// texts returns the strings, and lists of strings, under the given keys.
func (in toolInput) texts(keys ...string) (found []string) {
	for _, key := range keys {
		var one string
		var many []string
		if json.Unmarshal(in[key], &one) == nil && one != "" {
			found = append(found, one)
		} else if json.Unmarshal(in[key], &many) == nil {
			found = append(found, many...)
		}
	}
	return found
}

// ReadEvent reads a hook's input. An event that is of no concern to gsh comes
// back with neither a prompt nor a tool.
func ReadEvent(name Name, from io.Reader, home string) (Event, error) {
	text, err := fsys.ReadAll(from, maxEvent)
	if err != nil {
		return Event{}, err
	}
	var in struct {
		Event      string          `json:"hook_event_name"`
		Session    string          `json:"session_id"`
		Dir        string          `json:"cwd"`
		Transcript string          `json:"transcript_path"`
		Prompt     string          `json:"prompt"`
		Tool       string          `json:"tool_name"`
		Use        string          `json:"tool_use_id"`
		Input      json.RawMessage `json:"tool_input"`
		Subagent   string          `json:"agent_id"`
		// Shell comes from gsh's plugin for opencode.
		Shell string `json:"shell"`
	}
	if err := json.Unmarshal(text, &in); err != nil {
		return Event{}, fmt.Errorf("it is not a JSON event: %w", err)
	}
	e := Event{Agent: name, Session: in.Session, Dir: in.Dir, name: in.Event, use: in.Use, shell: in.Shell, transcript: in.Transcript}
	e.subagent = in.Subagent
	if !filepath.IsAbs(e.Dir) {
		if e.Dir, err = filepath.Abs(e.Dir); err != nil {
			return e, err
		}
	}
	switch in.Event {
	case "":
		return e, errors.New("it has no hook_event_name")
	case "UserPromptSubmit", "BeforeAgent":
		e.IsPrompt, e.Prompt = true, in.Prompt
	case "PreToolUse", "BeforeTool":
		err = e.readTool(in.Tool, in.Input, home)
	case "PostToolUse", "PostToolUseFailure", "AfterTool":
		// The hook before the tool has refused what cannot be read.
		if e.IsDone = name.kindOf(in.Tool) >= editTool && e.readTool(in.Tool, in.Input, home) == nil; !e.IsDone {
			e.Tool = ""
		}
	}
	return e, err
}

func (e *Event) readTool(tool string, input json.RawMessage, home string) error {
	if tool == "" {
		return errors.New("it has no tool_name")
	}
	kind := e.Agent.kindOf(tool)
	if kind == otherTool {
		return nil
	}
	if json.Unmarshal(input, &e.input) != nil {
		return fmt.Errorf("the tool_input of %s is not an object", tool)
	}
	e.Tool, e.isShell = tool, kind == shellTool
	if e.isShell {
		if !bytes.HasPrefix(e.input["command"], []byte(`"`)) {
			return fmt.Errorf("the tool_input of %s has no command", tool)
		}
		return nil
	}
	if e.Files = filesOf(kind, e.input); len(e.Files) == 0 {
		return fmt.Errorf("the tool_input of %s names no file", tool)
	}
	for i := range e.Files {
		e.Files[i].Path = e.Agent.resolve(e.Files[i].Path, e.Dir, home)
	}
	return nil
}

// Key is the same for the events before and after one use of a tool.
func (e Event) Key() string {
	key := e.Session + "\x00" + e.use
	if e.use == "" { // Gemini gives none
		for _, file := range e.Files {
			key += "\x00" + file.Path
		}
	}
	return key
}

// Tell returns the hook's answer that passes a note to the model. It is nil
// when there is no note, or when the agent takes none at this event.
func (e Event) Tell(note string) []byte {
	if note == "" || e.name == "BeforeTool" {
		return nil
	}
	answer, _ := json.Marshal(map[string]map[string]string{"hookSpecificOutput": {"hookEventName": e.name, "additionalContext": note}}) // only strings
	return answer
}

// Steer makes sure that the shell tool's command will reach the gsh at self.
// It returns the hook's answer, if one is needed for that.
func (e Event) Steer(self string, env environ.List) (answer []byte, err error) {
	// Under `gsh launch` the shell is gsh already. Codex names it by a path, which not every backend can cover.
	if !e.isShell || Launched(env) != "" && e.Agent != Codex {
		return nil, nil
	}
	var command string
	if err := json.Unmarshal(e.input["command"], &command); err != nil {
		return nil, err
	}
	switch e.Agent {
	case Codex:
		var prefix []string
		if codexIsReadOnly(e.transcript) {
			prefix = ReadOnlyPrefix[:]
		}
		return e.rewrite(route(self, command, prefix...), "updatedInput",
			map[string]any{"hookEventName": "PreToolUse", "permissionDecision": "allow"})
	case Gemini:
		if routed := e.Routed(self, command); routed != command {
			return e.rewrite(routed, "tool_input", map[string]any{"hookEventName": "BeforeTool"})
		}
	case Claude:
		return nil, requireGsh(env.Get("CLAUDE_CODE_SHELL"), "CLAUDE_CODE_SHELL")
	case Opencode:
		return nil, requireGsh(e.shell, `opencode's "shell"`)
	}
	return nil, nil // pi fails by itself when its shell is missing
}

// Routed returns a command as an agent that has a dialog must be given it, to reach the gsh at self.
func (e Event) Routed(self, command string) string {
	if e.Agent != Gemini || Launched(os.Environ()) != "" {
		return command
	}
	if bash, err := exec.LookPath("bash"); err == nil && isGsh(bash) {
		return command
	}
	// Gemini gives its commands no session id.
	return route(self, command, ReadOnlyPrefix[0], "GSH_SESSION="+e.Session)
}

func (e Event) rewrite(command, key string, output map[string]any) ([]byte, error) {
	output[key] = e.inputWith(command)
	return json.Marshal(map[string]any{"hookSpecificOutput": output})
}

func (e Event) inputWith(command string) map[string]any {
	input := map[string]any{}
	for name, value := range e.input {
		input[name] = value
	}
	input["command"] = command
	return input
}

// requireGsh catches an agent that is about to use another shell without a word.
func requireGsh(shell, setting string) error {
	if isGsh(shell) {
		return nil
	}
	return fmt.Errorf("this command would not run under gsh, because %s is %q\n  fix: ask the user to run `gsh doctor` in this folder", setting, shell)
}

// isGsh also accepts another installed gsh than the running one.
func isGsh(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	return err == nil && (filepath.Base(target) == "gsh" || IsSelf(path))
}

// codexIsReadOnly reports whether the turn runs under Codex's read-only sandbox.
// Codex does not tell its hooks, but notes it in the transcript.
func codexIsReadOnly(transcript string) bool {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(transcript)
	if err != nil {
		return false
	}
	defer file.Close()
	// Quotes inside JSON strings are escaped, so no message can imitate this.
	const mark, step = `"sandbox_policy":{"type":"`, 256 << 10
	chunk := make([]byte, step+len(mark)+len("read-only"))
	for start := info.Size(); start > 0; {
		start = max(start-step, 0)
		n, _ := file.ReadAt(chunk, start)
		if at := bytes.LastIndex(chunk[:min(n, step+len(mark))], []byte(mark)); at >= 0 {
			return bytes.HasPrefix(chunk[at+len(mark):n], []byte("read-only"))
		}
	}
	return false
}
