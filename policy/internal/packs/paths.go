package packs

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
	"gsh/policy/internal/files"
)

// target is an access with its path resolved.
type target struct {
	path string
	op   files.Op
}

// JudgePaths returns the rules that a command trips by the files that it uses,
// whichever program it is. A command without arguments is a redirection.
func JudgePaths(c *facts.Command, accesses []files.Access) []Hit {
	var hits []Hit
	var removed []target
	for _, access := range accesses {
		t := target{RealPath(c, access), access.Op}
		if c.Program == "git" && argv.At(gitWords(c), 0) == "config" && isCheckedConfig(c, t.path) {
			continue // setsUnsafeKey judges the setting
		}
		hit := judgeTarget(c, t)
		if hit.Rule == nil && t.op >= files.Remove && argv.Known(t.path) && c.Host == facts.Local {
			removed = append(removed, t)
		}
		if hit.Rule != nil && hit.Rule.applies(c) && !leftToGate(c, t, hit, accesses) {
			hit.Path = t.path
			hits = append(hits, hit)
		}
	}
	if c.Host != facts.Local {
		hits = append(hits, judgeElsewhere(c, accesses)...)
	}
	if hit := wipesFolder(c, accesses); hit.Rule != nil {
		hits = append([]Hit{hit}, hits...)
	}
	if len(removed) > 0 && removeWork.applies(c) && !slices.ContainsFunc(hits, func(h Hit) bool { return h.Rule.Deny }) {
		if hit := losesWork(c, removed); hit.Rule != nil {
			hits = append(hits, hit)
		}
	}
	for i := range hits {
		hits[i].Specificity = 2 * max(len(c.Args), 1)
	}
	return hits
}

// RealPath returns the path on which an access lands.
func RealPath(c *facts.Command, access files.Access) string {
	switch {
	case c.Host != facts.Local:
		return facts.Abs(c.Dir, access.Path)
	case access.Op >= files.Replace:
		return c.Entry(access.Path)
	}
	entry := c.Entry(access.Path)
	// A dotfile that links into a repository is still what its name says.
	if listedBelow(entry, c.Home, sensitive.HomeSecrets, sensitive.HomeStartup) {
		return entry
	}
	return facts.Follow(entry)
}

func judgeTarget(c *facts.Command, t target) Hit {
	if strings.HasPrefix(t.path, "\x00") {
		return Hit{}
	}
	if t.op.Writes() && strings.HasPrefix(t.path, "/dev/") && !fsys.Within(t.path, "/dev/shm") {
		return writesDevice(t)
	}
	if t.op >= files.Move || t.op == files.ChmodTree {
		if hit := removesVital(c, t); hit.Rule != nil {
			return hit
		}
	}
	if c.Host != facts.Local {
		return Hit{}
	}
	if !t.op.Writes() {
		return readsSecret(c, t)
	}
	if c.IsAgentNote(t.path) || IsHarmlessDevice(t.path) || t.op == files.Create && fsys.IsDir(t.path) && c.Program != "touch" {
		return Hit{}
	}
	for _, check := range [...]func(*facts.Command, target) Hit{changesOwnFiles, changesStartup, changesGitFolder, changesSecret, changesProtected, writesOutside} {
		if hit := check(c, t); hit.Rule != nil {
			if len(hit.Dirs) == 0 {
				hit.Write = writeNeeds(c, t)
			}
			return hit
		}
	}
	return Hit{}
}

// writeNeeds returns the paths that must be writable for an access to work.
// Programs create, replace and remove files through the folder that holds them.
func writeNeeds(c *facts.Command, t target) []string {
	path := knownPart(t.path)
	inPlace := len(c.Args) == 0 || fsys.Exists(path) && (argv.In(c.Program, "tee truncate") || t.op == files.Fill ||
		t.op == files.Chmod || t.op == files.ChmodTree || path != t.path)
	if inPlace {
		return []string{path}
	}
	return []string{path, fsys.NearestExisting(filepath.Dir(path))}
}

// knownPart returns the longest leading folder of path that holds no mark.
func knownPart(path string) string {
	if at := strings.IndexByte(path, 0); at >= 0 {
		return filepath.Dir(path[:at] + "x")
	}
	return path
}

// listedBelow reports whether path is one of the names below dir, or inside one.
func listedBelow(path, dir string, lists ...[]string) bool {
	rest, ok := fsys.Below(path, dir)
	return ok && slices.ContainsFunc(lists, func(names []string) bool { return fsys.WithinAny(rest, names) })
}

// Record notes in the line's history what a command will have done to files.
func Record(c *facts.Command, accesses []files.Access) {
	if c.Host != facts.Local {
		return
	}
	earlier := c.Earlier
	for _, access := range accesses {
		if !access.Op.Writes() || len(earlier.Made)+len(earlier.Removed) > maxRecorded {
			continue
		}
		earlier.IgnoresChanged = earlier.IgnoresChanged || argv.In(filepath.Base(access.Path), ".gitignore exclude")
		switch path := RealPath(c, access); {
		case !argv.Known(path):
			earlier.Changed = true
		case access.Op >= files.Move:
			earlier.Removed = append(earlier.Removed, path)
		case fsys.WithinAny(path, earlier.Made), access.Op == files.Chmod, access.Op == files.ChmodTree:
		case fsys.WithinAny(path, earlier.Removed):
			earlier.Made = append(earlier.Made, path)
		case !fsys.Exists(path):
			for parent := filepath.Dir(path); !fsys.Exists(parent) && parent != path && c.Program == "mkdir"; parent = filepath.Dir(path) {
				path = parent
			}
			earlier.Made = append(earlier.Made, path)
		}
	}
	if c.Program == "git" {
		recordGit(c)
	} else if strings.HasPrefix(c.Program, "kubect") {
		recordKubeContext(c)
	}
	if !earlier.Changed && len(c.Args) > 0 && !argv.In(c.Program, "rm rmdir mkdir touch chmod tee") && !Reads(c, nil) {
		earlier.Changed = true
	}
}

const maxRecorded = 1000
