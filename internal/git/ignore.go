//go:build unix

package git

import (
	"path"
	"path/filepath"
	"strings"

	"gsh/internal/sys/fsys"
)

const (
	// ignoredEverywhere counts as ignored unless a project says otherwise.
	ignoredEverywhere = "node_modules\n__pycache__\n"
	maxIgnoreFile     = 1 << 20
	maxCached         = 4096
)

// Ignores answers for one work tree. It reads each ignore file when it first
// needs it, and then remembers it: a command that deletes .gitignore does not
// change the answers. It is not safe for concurrent use.
type Ignores struct {
	root, home, configHome string

	repo     Repo
	base     []ignorePattern
	patterns map[string][]ignorePattern // by folder; only those with an ignore file
	matched  map[string]bool
	index    *Index
}

// NewIgnores returns the Ignores at root, a real path, for a user with that home and XDG config folder.
func NewIgnores(root, home, configHome string) *Ignores {
	return &Ignores{root: root, home: home, configHome: configHome}
}

// Skips reports whether git ignores the folder, given by its real path, and
// tracks nothing below it.
func (t *Ignores) Skips(folder string) bool { return t.Matches(folder) && !t.HoldsTracked(folder) }

// Matches reports whether an ignore file names the folder, or one above it.
func (t *Ignores) Matches(folder string) bool {
	if t.matched == nil {
		t.load()
	}
	return t.isMatched(t.relative(folder))
}

func (t *Ignores) relative(folder string) string {
	return strings.Trim(strings.TrimPrefix(folder, t.root), "/")
}

func (t *Ignores) load() {
	t.matched, t.patterns = map[string]bool{}, map[string][]ignorePattern{}
	t.repo = At(t.root)
	t.repo.Root = t.root // also where there is no repository
	global := path.Join(t.configHome, "git/ignore")
	for _, configured := range t.repo.CorePaths("excludesfile", t.home, t.configHome) {
		global = configured
	}
	global, _ = filepath.EvalSymlinks(global)
	t.base = append(parseIgnores(ignoredEverywhere), readIgnores(global)...)
	if t.repo.GitDir != "" {
		t.base = append(t.base, readIgnores(path.Join(t.repo.CommonDir, "info/exclude"))...)
	}
}

func (t *Ignores) isMatched(folder string) bool {
	matched, known := t.matched[folder]
	if known {
		return matched
	}
	if folder != "" {
		parent, _ := path.Split(folder)
		matched = t.isMatched(strings.TrimSuffix(parent, "/")) || t.matchesItself(folder)
	}
	if !matched && t.patterns[folder] == nil {
		if patterns := readIgnores(path.Join(t.root, folder, ".gitignore")); patterns != nil {
			t.patterns[folder] = patterns
		}
	}
	if len(t.matched) >= maxCached {
		clear(t.matched)
	}
	t.matched[folder] = matched
	return matched
}

func (t *Ignores) matchesItself(folder string) bool {
	// A nested repository's logs and branches are not the project's build output.
	if strings.Contains("/"+folder+"/", "/.git/") {
		return false
	}
	names := strings.Split(folder, "/")
	for depth := len(names) - 1; depth >= 0; depth-- {
		if ignored, decided := lastMatch(t.patterns[strings.Join(names[:depth], "/")], names[depth:]); decided {
			return ignored
		}
	}
	ignored, _ := lastMatch(t.base, names)
	return ignored
}

// HoldsTracked reports whether git tracks a file below the folder.
func (t *Ignores) HoldsTracked(folder string) bool {
	if t.matched == nil {
		t.load()
	}
	if t.index == nil && t.repo.GitDir != "" {
		if t.index, _ = t.repo.Index(); t.index == nil {
			t.index = &Index{}
		}
	}
	return t.index != nil && t.index.Tracks(t.relative(folder))
}

func readIgnores(file string) []ignorePattern {
	content, _ := fsys.ReadNoLinks(file, maxIgnoreFile)
	return parseIgnores(string(content))
}
