package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gsh/internal/agent"
	"gsh/internal/agent/setup/jsonedit"
	"gsh/internal/sys/fsys"
)

// ownMark is in every file and line that is wholly gsh's.
const ownMark = "Written by gsh setup"

func shellLink(l layout) part {
	return part{
		path: l.shell(), link: true, about: "a link to " + l.Program,
		add:  func([]byte) ([]byte, error) { return []byte(l.Program), nil },
		drop: func(_, _ []byte) ([]byte, error) { return nil, nil },
	}
}

// ownFile is a file that holds nothing of the user's.
func ownFile(path, about, text string) part {
	return part{
		path: path, about: about, executable: strings.HasPrefix(text, "#!"),
		add: func(content []byte) ([]byte, error) {
			if len(content) > 0 && !bytes.Contains(content, []byte(ownMark)) {
				return nil, errors.New("gsh did not write this file; move it out of the way")
			}
			return []byte(text), nil
		},
		drop: func(content, _ []byte) ([]byte, error) {
			if bytes.Contains(content, []byte(ownMark)) {
				return nil, nil
			}
			return content, nil
		},
	}
}

// setting is gsh's share of a JSON file.
type setting interface {
	add(d *jsonedit.Document) error
	drop(d, original *jsonedit.Document) error
}

// dialect says whether an agent reads comments in its JSON.
type dialect bool

const (
	plainJSON    dialect = false
	withComments dialect = true
)

func settingsFile(path, about string, comments dialect, settings ...setting) part {
	// edit leaves the very bytes alone unless a setting changes.
	edit := func(content []byte, each func(*jsonedit.Document, setting) error) ([]byte, error) {
		d, err := jsonedit.Parse(content)
		if err != nil {
			return nil, err
		}
		before := d.Bytes()
		for _, s := range settings {
			if err := each(d, s); err != nil {
				return nil, err
			}
		}
		if bytes.Equal(before, d.Bytes()) {
			return content, nil
		}
		return d.Bytes(), nil
	}
	var former func([]byte) ([]byte, error)
	if older := slices.DeleteFunc(slices.Clone(settings), followsTool); len(older) < len(settings) {
		former = settingsFile(path, about, comments, older...).add
	}
	return part{
		path: path, about: about, former: former,
		add: func(content []byte) ([]byte, error) {
			return edit(content, func(d *jsonedit.Document, s setting) error {
				if comments == plainJSON && !d.Standard() {
					return errors.New("it has comments or trailing commas, which the agent cannot read; take them out")
				}
				return s.add(d)
			})
		},
		drop: func(content, original []byte) ([]byte, error) {
			was, err := jsonedit.Parse(original)
			if err != nil {
				return nil, err
			}
			return edit(content, func(d *jsonedit.Document, s setting) error { return s.drop(d, was) })
		},
	}
}

// followsTool recognises the hooks that earlier releases did not install.
func followsTool(s setting) bool {
	hook, _ := s.(hookSetting)
	return hook.event == "PostToolUse" || hook.event == "AfterTool"
}

// shellSetting names the agent's shell.
type shellSetting struct {
	link string
	path []string
}

func (s shellSetting) add(d *jsonedit.Document) error {
	var now string
	if d.Get(&now, s.path...) && now == s.link {
		return nil
	}
	return d.Set(s.link, s.path...)
}

// drop leaves a shell that the user has chosen since.
func (s shellSetting) drop(d, original *jsonedit.Document) error {
	var now string
	if !d.Get(&now, s.path...) || !strings.HasSuffix(now, "/gsh/"+filepath.Base(filepath.Dir(s.link))+"/bash") {
		return nil
	}
	return restore(d, original, s.path)
}

// prune takes out the empty objects and lists along path that gsh brought in.
func prune(d, original *jsonedit.Document, path []string) {
	for ; len(path) > 0 && d.Len(path...) == 0 && !original.Has(path...); path = path[:len(path)-1] {
		d.Delete(path...)
	}
}

// hookTimeout, in seconds, outlasts a wait for someone in `gsh watch`. An agent
// goes ahead when a hook times out.
const hookTimeout = 600

// hookSetting runs `gsh hook` on one event. Claude, Codex and Gemini share its shape.
type hookSetting struct {
	event string
	group hookGroup
	// keepPlaces leaves an empty group where later ones would otherwise move up.
	keepPlaces bool
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// hooksOf returns an agent's hooks: on a prompt, before any tool, and after an edit.
func hooksOf(name agent.Name, l layout) (prompt, tool, edited hookSetting) {
	on := func(event, matcher string, timeout int) hookSetting {
		handler := hookHandler{"command", agent.HookCommand(l.Program, name), timeout}
		// Codex records its trust in a hook by the hook's place.
		return hookSetting{event: event, group: hookGroup{matcher, []hookHandler{handler}}, keepPlaces: name == agent.Codex}
	}
	if name == agent.Gemini {
		const milliseconds = hookTimeout * 1000
		return on("BeforeAgent", "", milliseconds), on("BeforeTool", name.ToolMatcher(), milliseconds), on("AfterTool", name.EditMatcher(), milliseconds)
	}
	return on("UserPromptSubmit", "", hookTimeout), on("PreToolUse", name.ToolMatcher(), hookTimeout), on("PostToolUse", name.EditMatcher(), hookTimeout)
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // strings, numbers and lists
	return string(text)
}

// place returns the index of the group that is just as gsh writes it, or -1.
func (h hookSetting) place(d *jsonedit.Document) int {
	var want any
	_ = json.Unmarshal([]byte(asJSON(h.group)), &want)
	var groups []any
	d.Get(&groups, "hooks", h.event)
	return slices.IndexFunc(groups, func(group any) bool { return reflect.DeepEqual(group, want) })
}

// handlers returns the paths of gsh's handlers, whichever gsh they run, last first.
func (h hookSetting) handlers(d *jsonedit.Document) (found [][]string) {
	for i := range d.Len("hooks", h.event) {
		for j := range d.Len("hooks", h.event, strconv.Itoa(i), "hooks") {
			path := []string{"hooks", h.event, strconv.Itoa(i), "hooks", strconv.Itoa(j)}
			var command string
			d.Get(&command, append(path, "command")...)
			if _, program, ok := agent.HookOf(command); ok && (strings.HasPrefix(filepath.Base(program), "gsh") || command == h.group.Hooks[0].Command) {
				found = append(found, path)
			}
		}
	}
	slices.Reverse(found)
	return found
}

func (h hookSetting) add(d *jsonedit.Document) error {
	if h.place(d) >= 0 && len(h.handlers(d)) == 1 {
		return nil
	}
	h.takeOut(d)
	return d.Append(h.group, "hooks", h.event)
}

func (h hookSetting) drop(d, original *jsonedit.Document) error {
	if h.takeOut(d) {
		prune(d, original, []string{"hooks", h.event})
	}
	return nil
}

func (h hookSetting) takeOut(d *jsonedit.Document) (found bool) {
	for _, path := range h.handlers(d) {
		found = true
		d.Delete(path...)
		isLast := path[2] == strconv.Itoa(d.Len(path[:2]...)-1)
		if d.Len(path[:4]...) == 0 && (isLast || !h.keepPlaces) {
			d.Delete(path[:3]...)
		}
	}
	return found
}

// readSettings returns an empty document for a file that the agent cannot read either.
func readSettings(path string) *jsonedit.Document {
	text, _ := fsys.ReadEdited(path)
	d, err := jsonedit.Parse(text)
	if err != nil {
		d, _ = jsonedit.Parse(nil)
	}
	return d
}

func isSet(d *jsonedit.Document, to bool, path ...string) bool {
	var value *bool
	return d.Get(&value, path...) && value != nil && *value == to
}

// otherShell reports a project's file that names a shell which is not gsh.
func otherShell(file string, path ...string) []Obstacle {
	var shell string
	if !readSettings(file).Get(&shell, path...) || agent.IsSelf(shell) {
		return nil
	}
	key := strings.Join(path, ".")
	return []Obstacle{{What: file + " sets " + key + " to another shell", Fix: "take " + key + " out of that file"}}
}
