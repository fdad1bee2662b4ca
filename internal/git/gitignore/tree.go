//go:build unix

package gitignore

import (
	"path"
	"strings"

	"gsh/internal/git/gitstate"
	"gsh/internal/sys/nofollow"
	"gsh/internal/workspace"
)

const (
	// everywhere counts as ignored unless a project says otherwise.
	everywhere = "node_modules\n__pycache__\n"
	maxFile    = 1 << 20
	maxCached  = 4096
)

// Tree answers for one work tree. It reads each ignore file when it first
// needs it, and then remembers it: a command that deletes .gitignore does not
// change the answers. It is not safe for concurrent use.
type Tree struct {
	root     string
	global   string
	repo     workspace.Workspace
	base     []pattern
	patterns map[string][]pattern // by folder; only those with an ignore file
	matched  map[string]bool
	index    *gitstate.Index
}

// New returns the Tree at root, a real path. global is the user's own ignore file.
func New(root, global string) *Tree { return &Tree{root: root, global: global} }

// Skips reports whether git ignores the folder, given by its real path, and
// tracks nothing below it.
func (t *Tree) Skips(folder string) bool {
	if t.matched == nil {
		t.load()
	}
	relative := strings.Trim(strings.TrimPrefix(folder, t.root), "/")
	return t.isMatched(relative) && !t.holdsTracked(relative)
}

func (t *Tree) load() {
	t.matched, t.patterns = map[string]bool{}, map[string][]pattern{}
	t.repo, _ = workspace.Named(t.root)
	t.base = append(parse(everywhere), read(workspace.RealPath(t.global))...)
	if t.repo.CommonDir != "" {
		t.base = append(t.base, read(path.Join(t.repo.CommonDir, "info/exclude"))...)
	}
}

func (t *Tree) isMatched(folder string) bool {
	matched, known := t.matched[folder]
	if known {
		return matched
	}
	if folder != "" {
		parent, _ := path.Split(folder)
		matched = t.isMatched(strings.TrimSuffix(parent, "/")) || t.matchesItself(folder)
	}
	if !matched && t.patterns[folder] == nil {
		if patterns := read(path.Join(t.root, folder, ".gitignore")); patterns != nil {
			t.patterns[folder] = patterns
		}
	}
	if len(t.matched) >= maxCached {
		clear(t.matched)
	}
	t.matched[folder] = matched
	return matched
}

func (t *Tree) matchesItself(folder string) bool {
	// A nested repository's logs and branches are not the project's build output.
	if strings.Contains("/"+folder+"/", "/.git/") {
		return false
	}
	names := strings.Split(folder, "/")
	for depth := len(names) - 1; depth >= 0; depth-- {
		if ignored, decided := decide(t.patterns[strings.Join(names[:depth], "/")], names[depth:]); decided {
			return ignored
		}
	}
	ignored, _ := decide(t.base, names)
	return ignored
}

func (t *Tree) holdsTracked(folder string) bool {
	if t.index == nil && t.repo.GitDir != "" {
		if t.index, _ = (gitstate.Repo{Root: t.root, GitDir: t.repo.GitDir}).Index(); t.index == nil {
			t.index = &gitstate.Index{}
		}
	}
	return t.index != nil && t.index.Tracks(folder)
}

func read(file string) []pattern {
	content, _ := nofollow.ReadFile(file, maxFile)
	return parse(string(content))
}
