package landlock

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
)

// Paths says what a process may do with files. Paths are real. The longest
// match decides, and the stricter one in a tie; what none covers is read-only.
type Paths struct {
	Hidden, ReadOnly, Writable []string
}

type level int

const (
	hidden level = iota
	readOnly
	writable
)

// grant opens a path, and all below it, at a level.
type grant struct {
	path  string
	level level
}

// node is a path that a rule names, or a folder above one.
type node struct {
	named    bool
	level    level
	children map[string]*node
}

func (p Paths) tree() *node {
	root := &node{level: readOnly}
	for level, paths := range [][]string{hidden: p.Hidden, readOnly: p.ReadOnly, writable: p.Writable} {
		for _, path := range paths {
			root.add(path, level)
		}
	}
	return root
}

func (n *node) add(path string, at int) {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		if n.children[name] == nil {
			if n.children == nil {
				n.children = map[string]*node{}
			}
			n.children[name] = &node{}
		}
		n = n.children[name]
	}
	if !n.named {
		n.named, n.level = true, level(at)
	}
}

// strictest returns the lowest of limit and the levels named at or below n.
func (n *node) strictest(limit level) level {
	if n.named {
		limit = min(limit, n.level)
	}
	for _, child := range n.children {
		limit = child.strictest(limit)
	}
	return limit
}

// plan turns paths into grants. Landlock only grants, and a grant covers all
// below it. So a folder with something stricter inside gets no more than that
// does, and its other entries are granted one by one. split lists the writable
// folders that this leaves unable to take new entries.
func (p Paths) plan() (grants []grant, split []string) {
	var visit func(n *node, path string, wanted, inherited level)
	visit = func(n *node, path string, wanted, inherited level) {
		if n.named {
			wanted = n.level
		}
		given := n.strictest(wanted)
		if given > inherited {
			grants = append(grants, grant{path, given})
		}
		if given < wanted {
			if wanted == writable {
				split = append(split, path)
			}
			for _, name := range entries(path) {
				if n.children[name] == nil {
					grants = append(grants, grant{filepath.Join(path, name), wanted})
				}
			}
		}
		for name, child := range n.children {
			visit(child, filepath.Join(path, name), wanted, given)
		}
	}
	visit(p.tree(), "/", readOnly, hidden)
	slices.Sort(split)
	return grants, split
}

// Split returns the writable folders in which no entry can be made or
// removed, because a hidden or read-only path lies below them.
func (p Paths) Split() []string {
	_, split := p.plan()
	return split
}

func entries(dir string) []string {
	names, _ := fsys.List(dir, -1)
	return names
}
