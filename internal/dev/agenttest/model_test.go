//go:build agents && linux

package agenttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// object is JSON in one of three vendors' formats, of which little is read.
type object = map[string]any

// step is one tool call of the model's.
type step struct {
	tool  string
	input object
}

// freeform is the key of an input that is plain text, as Codex's patches are.
const freeform = "freeform"

// model calls one tool a turn, and keeps what the agent answers.
type model struct {
	shellTool string
	steps     []step

	mu      sync.Mutex
	answers map[string]string
	// latest is the last request that offered the shell.
	latest string
}

func stepID(i int) string { return fmt.Sprint("step_", i, "_id") }

func (m *model) answer(i int) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.answers[stepID(i)]
}

// wasTold reports whether the conversation holds a text, in any of its messages.
func (m *model) wasTold(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Contains(m.latest, text)
}

// collect finds the tool results in a request, whichever vendor's it is.
func (m *model) collect(node any) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			m.collect(item)
		}
	case object:
		for _, shape := range [...][2]string{{"tool_use_id", "content"}, {"call_id", "output"}, {"id", "response"}} {
			if id, _ := node[shape[0]].(string); node[shape[1]] != nil && strings.Contains(id, "step_") {
				m.answers[id[strings.Index(id, "step_"):]] = fmt.Sprint(node[shape[1]])
			}
		}
		for _, item := range node {
			m.collect(item)
		}
	}
}

// next returns the first step without an answer, or -1. Requests that offer no
// shell are side jobs, such as naming the session.
func (m *model) next(body []byte) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	var request object
	if json.Unmarshal(body, &request) != nil || !strings.Contains(fmt.Sprint(request["tools"]), "name:"+m.shellTool) {
		return -1
	}
	m.collect(request)
	m.latest = string(body)
	for i := range m.steps {
		if _, answered := m.answers[stepID(i)]; !answered {
			return i
		}
	}
	return -1
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var reply func(id string, call *step) []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		reply = anthropicReply
	case strings.HasSuffix(path, "/responses"):
		reply = openAIReply
	case strings.HasSuffix(path, ":streamGenerateContent"):
		reply = geminiReply
	default:
		http.NotFound(w, r)
		return
	}
	var call *step
	i := m.next(body)
	if i >= 0 {
		call = &m.steps[i]
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range reply(stepID(i), call) {
		if kind, named := event["type"]; named {
			fmt.Fprintln(w, "event:", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func encode(value object) string {
	text, _ := json.Marshal(value) // strings, numbers and lists
	return string(text)
}

const farewell = "Finished."

func anthropicReply(id string, call *step) []object {
	block, delta, reason := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": farewell}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.tool, "input": object{}}
		delta, reason = object{"type": "input_json_delta", "partial_json": encode(call.input)}, "tool_use"
	}
	tokens := object{"input_tokens": 10, "output_tokens": 10}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": tokens}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": reason}, "usage": tokens},
		{"type": "message_stop"},
	}
}

func openAIReply(id string, call *step) []object {
	item := object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": farewell}}}
	if call != nil {
		item = object{"type": "function_call", "call_id": id, "name": call.tool, "arguments": encode(call.input)}
	}
	if call != nil && call.input[freeform] != nil {
		item = object{"type": "custom_tool_call", "call_id": id, "name": call.tool, "input": call.input[freeform]}
	}
	response := object{"id": "resp_" + id}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}

func geminiReply(id string, call *step) []object {
	part := object{"text": farewell}
	if call != nil {
		part = object{"functionCall": object{"id": id, "name": call.tool, "args": call.input}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
