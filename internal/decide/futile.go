package decide

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// Futile says why no yes to the findings could work, or returns "".
func (d *Decider) Futile(findings ...policy.Finding) string {
	for _, finding := range findings {
		needs := finding.Needs
		paths := slices.Concat(needs.Dirs, needs.Write)
		switch {
		case len(paths) == 0 || needs.NoSandbox:
		case slices.ContainsFunc(paths, d.isOwnFile):
			return "only the user may change gsh's own files"
		case !slices.ContainsFunc(paths, fsys.MayWrite):
			return "the user may not write " + fsys.NearestExisting(paths[0]) + " either"
		case d.Backend == sandbox.Landlock && changesEntries(finding.Args):
			if at := slices.IndexFunc(needs.Write, d.holdsHidden); at >= 0 {
				return "under Landlock nothing can be renamed or removed directly in " + needs.Write[at] + ", which holds hidden files"
			}
		}
	}
	return ""
}

func (d *Decider) holdsHidden(dir string) bool {
	return d.landmarks().IsBroad(dir) && slices.ContainsFunc(d.Profile().Hidden, func(hidden string) bool { return fsys.Within(hidden, dir) })
}

// changesEntries recognises the commands that need more of a folder than one new file to write.
func changesEntries(args []string) bool {
	if len(args) == 0 {
		return false
	}
	copiesFolder := func(arg string) bool {
		return arg == "--recursive" || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, "rRa")
	}
	program := filepath.Base(args[0])
	return slices.Contains([]string{"rm", "rmdir", "unlink", "mv", "ln", "install", "sed", "mkdir"}, program) ||
		program == "cp" && slices.ContainsFunc(args, copiesFolder)
}
