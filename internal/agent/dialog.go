package agent

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"gsh/internal/sys/environ"
)

// HasDialog reports whether the agent has a person before it, to whom it will put
// its hook's question. env is that of a hook or a call. hadTerminal reports whether
// a call of the session was given a terminal, which Gemini does only when it has a screen.
func (n Name) HasDialog(env environ.List, hadTerminal func() bool) bool {
	switch n {
	case Claude:
		return env.Get("CLAUDE_CODE_SESSION_ATTENDED") == "1"
	case Pi:
		return env.Get("GSH_PI_DIALOG") == "1" // from gsh's extension
	case Gemini:
		return hadTerminal()
	}
	return false
}

// OffersChoices reports whether the agent's dialog has more answers than yes and no.
func (n Name) OffersChoices() bool { return n == Pi }

// Choice is one yes in a dialog, and the command that the agent then runs.
// For a file tool there is no command.
type Choice struct {
	Label   string `json:"label"`
	Command string `json:"command,omitempty"`
}

// Command returns the text that the shell tool is about to run.
func (e Event) Command() (command string, isShell bool) {
	isShell = e.isShell && json.Unmarshal(e.input["command"], &command) == nil
	return command, isShell
}

// Ask returns the hook's answer that puts a question to the person.
func (e Event) Ask(question string, choices []Choice) ([]byte, error) {
	command := choices[0].Command
	switch e.Agent {
	case Pi:
		return json.Marshal(struct {
			Question string   `json:"question"`
			Choices  []Choice `json:"choices"`
		}{question, choices})
	case Gemini:
		answer := map[string]any{"decision": "ask", "systemMessage": question}
		if command != "" {
			answer["hookSpecificOutput"] = map[string]any{"hookEventName": "BeforeTool", "tool_input": e.inputWith(command)}
		}
		return json.Marshal(answer)
	}
	output := map[string]any{"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": question}
	if command == "" {
		return json.Marshal(map[string]any{"hookSpecificOutput": output})
	}
	return e.rewrite(command, "updatedInput", output)
}

// Transcripts returns the files in which the agent may record the hook's answer,
// and the text that appears there once this use of the tool is over.
func (e Event) Transcripts() (files []string, over string) {
	if e.Agent != Claude || e.transcript == "" { // the others run no command that the hook has not seen
		return nil, ""
	}
	files = []string{e.transcript}
	if e.subagent != "" {
		files = append(files, filepath.Join(strings.TrimSuffix(e.transcript, ".jsonl"), "subagents", "agent-"+filepath.Base(e.subagent)+".jsonl"))
	}
	return files, `"tool_use_id":"` + e.use + `"`
}

// yesMark starts the comment in which a command carries the person's yes.
const yesMark = "\n# yes to gsh: "

// WithYes returns a command that carries a token.
func WithYes(command, token string) string { return command + yesMark + token }

// CutYes undoes WithYes. The token is "" for any other command.
func CutYes(text string) (command, token string) {
	at := strings.LastIndex(text, yesMark)
	if at < 0 {
		return text, ""
	}
	if token = strings.TrimSpace(text[at+len(yesMark):]); token == "" || strings.ContainsAny(token, " \n") {
		return text, ""
	}
	return text[:at], token
}
