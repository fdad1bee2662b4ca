//go:build agents && linux

package agenttest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

// editor says how an agent changes files without its shell, and how it goes on with a session.
type editor struct {
	// first, if set, takes the place of the client's flags, as resume does from the second prompt on.
	first, resume string
	write         func(path, content string) step
	edit          func(path, old, with string) step
	env           []string
}

func patch(format string, args ...any) step {
	return step{"apply_patch", object{freeform: fmt.Sprintf("*** Begin Patch\n"+format+"*** End Patch\n", args...)}}
}

var editors = map[string]editor{
	"claude": {
		resume: "--permission-mode default --continue -p",
		write:  func(path, content string) step { return step{"Write", object{"file_path": path, "content": content}} },
		edit: func(path, old, with string) step {
			return step{"Edit", object{"file_path": path, "old_string": old, "new_string": with}}
		},
	},
	"codex": {
		// Codex offers its patch tool only to a model that it knows.
		first: "--model gpt-5.5 exec", resume: "--model gpt-5.5 exec resume --last",
		write: func(path, content string) step { return patch("*** Add File: %s\n+%s", path, content) },
		edit: func(path, old, with string) step {
			return patch("*** Update File: %s\n@@\n-%s\n+%s\n", path, old, with)
		},
	},
	"gemini": {
		resume: "--yolo --model gemini-2.5-flash --resume latest -p",
		write: func(path, content string) step {
			return step{"write_file", object{"file_path": path, "content": content}}
		},
		edit: func(path, old, with string) step {
			return step{"replace", object{"file_path": path, "old_string": old, "new_string": with, "instruction": "Change it."}}
		},
		env: []string{"GSH_SESSION=one-run"}, // else each start of its launcher is a session
	},
	"opencode": {
		resume: "run --continue",
		write:  func(path, content string) step { return step{"write", object{"filePath": path, "content": content}} },
		edit: func(path, old, with string) step {
			return step{"edit", object{"filePath": path, "oldString": old, "newString": with}}
		},
	},
	"pi": {
		resume: "--provider scripted --model scripted --continue -p",
		write:  func(path, content string) step { return step{"write", object{"path": path, "content": content}} },
		edit: func(path, old, with string) step {
			return step{"edit", object{"path": path, "edits": []object{{"oldText": old, "newText": with}}}}
		},
	},
}

const digest = `find . -name .git -prune -o -printf '%p %y %m %l\n' -type f -exec cksum {} + | sort
	git symbolic-ref HEAD; git for-each-ref refs/heads refs/tags; git stash list --format=%H; git ls-files -s`

func TestUndo(t *testing.T) {
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) { rewind(t, c, editors[c.name]) })
	}
}

// rewind has an agent work through three prompts, and then takes them back.
func rewind(t *testing.T, c client, e editor) {
	scripted := &model{shellTool: c.shellTool, answers: map[string]string{}}
	server := httptest.NewServer(scripted)
	defer server.Close()
	m := newMachine(t, c, server.URL)
	m.env = append(m.env, e.env...)
	m.run(`git config --global user.name A; git config --global user.email a@example.com; printf '.env\ndata/\n' > .gitignore
		echo first > notes; git add notes .gitignore; git commit -qm Start; echo "the user's" >> notes; mkdir data; echo only > data/rows
		gsh setup ` + c.name)
	shell := func(command string) step {
		input := object{c.commandKey: command}
		maps.Copy(input, c.extra)
		return step{c.shellTool, input}
	}
	at := func(name string) string { return m.project + "/" + name }
	// Some agents change only a file that they have read.
	read := func(name string) step {
		if c.readTool == "" {
			return shell("cat " + name)
		}
		return step{c.readTool, object{c.pathKey: at(name)}}
	}
	prompts := [][]step{
		{read("notes"), e.write(at("notes"), "rewritten\n"), shell("sed -i s/41/42/ answer.c; rm -r data"), e.write(at("lib/new"), "made\n")},
		{shell("git checkout -qb work && git add notes lib answer.c && git commit -qm Work"), read("notes"), e.edit(at("notes"), "rewritten", "edited")},
		{shell("git stash -q && git tag done && mv lib src"), read("src/new"), e.edit(at("src/new"), "made", "changed"), e.write(at("last"), "one more\n")},
	}
	var states []string
	for i, steps := range prompts {
		states = append(states, m.run(digest))
		scripted.mu.Lock()
		scripted.steps = append(scripted.steps, steps...)
		scripted.mu.Unlock()
		flags := e.resume
		if i == 0 {
			flags = cmp.Or(e.first, c.flags)
		}
		m.run(fmt.Sprintf("%s %s 'Do part %d.' </dev/null", c.name, flags, i+1))
	}
	want := regexp.MustCompile(`(?s)5 tool edits.*part 1.*part 2.*part 3.*deleted +data/rows.*added +last.*notes.*added +src/new.*made branch work.*Work`)
	if status := m.run("gsh status; cat src/new"); !want.MatchString(status) || !strings.HasSuffix(status, "changed\n") {
		t.Errorf("gsh status says\n%s\nand the model got\n%s", status, scripted.answers)
	}
	if list := m.run("gsh undo --list --json"); strings.Contains(m.run("ls ~/.local/state/gsh/workspaces/*/undo"), "tool.") {
		t.Errorf("the end of an edit was not reported:\n%s", list)
	}
	if !scripted.wasTold("notes had uncommitted changes") {
		t.Errorf("the warning did not reach the model, which got\n%s", scripted.answers)
	}
	for _, back := range []struct {
		span  string
		state int
	}{{"--prompt", 2}, {"--session", 0}} {
		if said, state := m.run("gsh undo "+back.span), m.run(digest); state != states[back.state] {
			t.Fatalf("gsh undo %s says\n%s\nand leaves\n%s\nin place of\n%s", back.span, said, state, states[back.state])
		}
	}
}
