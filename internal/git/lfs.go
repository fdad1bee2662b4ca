package git

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/internal/sys/lists"
)

// IsLFSHook reports whether a hook is the one that Git LFS installs, which does
// nothing but run it. Its complaint about a missing git-lfs varies by version.
func IsLFSHook(name string, content []byte) bool {
	rest, starts := strings.CutPrefix(string(content), "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { ")
	rest, ends := strings.CutSuffix(rest, "\"; exit 2; }\ngit lfs "+name+" \"$@\"\n")
	complaint, prints := strings.CutPrefix(rest, `echo >&2 "`)
	if !prints {
		complaint, prints = strings.CutPrefix(rest, `printf >&2 "\n%s\n\n" "`)
	}
	return starts && ends && prints && lists.In(name, "pre-push post-checkout post-commit post-merge") &&
		!strings.ContainsAny(strings.ReplaceAll(complaint, `\n`, ""), "\"$`\\\n")
}

// LacksLFSHook reports whether the repository has large files, and no hook that pushes them.
func (r Repo) LacksLFSHook(home, configHome string) bool {
	if objects, _ := os.ReadDir(filepath.Join(r.CommonDir, "lfs", "objects")); len(objects) == 0 {
		return false
	}
	folder := filepath.Join(r.CommonDir, "hooks")
	for _, configured := range r.CorePaths("hookspath", home, configHome) {
		folder = configured
	}
	// husky's own hooks run the project's, one folder up, and lefthook runs Git LFS by itself.
	return !slices.ContainsFunc([]string{folder, filepath.Dir(folder)}, func(dir string) bool {
		hook, _ := fsys.Read(filepath.Join(dir, "pre-push"), fsys.SmallFile)
		return bytes.Contains(hook, []byte("lfs")) || bytes.Contains(hook, []byte("lefthook"))
	})
}

// isLFSFilter recognises what git lfs install sets.
func isLFSFilter(e setting) bool {
	return e.section == "filter" && e.subsection == "lfs" && slices.Contains([]string{
		"required=true", "clean=git-lfs clean -- %f", "smudge=git-lfs smudge -- %f", "smudge=git-lfs smudge --skip -- %f",
		"process=git-lfs filter-process", "process=git-lfs filter-process --skip",
	}, e.name+"="+e.value)
}
