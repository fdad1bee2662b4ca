package packs

import (
	"bytes"
	"slices"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

// leftToGate reports whether a write to a protected path needs no question
// beforehand. The gate gives the program a copy, and asks about what it wrote:
// that suits a script, which must not stop half way, and a write that will change nothing.
func leftToGate(c *facts.Command, t target, hit Hit, accesses []files.Access) bool {
	isProtected := hit.Rule == &agentSettings || hit.Rule == &protectedPath || hit.Rule == &gitHook
	switch {
	case !isProtected || !c.Gated || c.Program == "ln":
		return false
	case c.Depth != facts.Typed, c.Program == "mkdir" && hit.Rule != &gitHook:
		return true
	case c.Program == "touch":
		return fsys.Exists(t.path)
	}
	current, err := fsys.Read(t.path, fsys.SmallFile)
	return err == nil && argv.In(c.Program, "cp install") && slices.ContainsFunc(accesses, func(source files.Access) bool {
		content, err := fsys.Read(RealPath(c, source), fsys.SmallFile)
		return source.Op == files.Copy && err == nil && bytes.Equal(content, current)
	})
}
