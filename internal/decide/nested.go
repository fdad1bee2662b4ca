package decide

import (
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/git"
	"gsh/internal/rebuildable"
	"gsh/internal/sensitive"
	"gsh/internal/sys/fsys"
	"gsh/sandbox"
)

func (d *Decider) isProtected(path string) bool {
	return d.Profile().Access(path) == sandbox.Protected || d.isObeyedDeeper(path, func(string) bool { return false })
}

// isObeyedDeeper recognises, by its name, what a profile could list only after
// walking the workspace: the hooks and config of the repositories in it, and the
// settings in its packages. made reports whether this call created a path.
//
// What the call has just made is left alone, or no test could build a repository.
func (d *Decider) isObeyedDeeper(path string, made func(path string) bool) bool {
	owner := ""
	if gitDir := nestedGitDir(path); gitDir != "" {
		owner = gitDir
	} else if folder := settingsFolder(path); folder != "" && (d.Place.Created == nil || !d.Place.Created(folder)) {
		owner = folder
	} else if git.IsHookName(filepath.Base(path)) {
		owner = d.repositoryThatRuns(path)
	}
	if owner == "" || made(owner) || !d.Workspace.Contains(owner) || d.isInRebuildable(owner) {
		return false
	}
	profile := d.Profile()
	// Only a grant inside the owner is a decision about its hooks.
	granted := slices.DeleteFunc(slices.Concat(profile.Writable, d.Grant.Write), func(grant string) bool { return fsys.Within(owner, grant) })
	return fsys.Exists(owner) && profile.Backend != sandbox.Off && profile.Access(path) == sandbox.Writable && !d.landmarks().Lifts(granted, path)
}

// nestedGitDir returns the git folder that runs or obeys path, or "".
func nestedGitDir(path string) string {
	if dir, name := filepath.Split(path); filepath.Base(dir) == "hooks" && !strings.HasSuffix(name, ".sample") {
		path = filepath.Dir(path)
	}
	if slices.Contains(sensitive.GitProtected, filepath.Base(path)) && git.IsGitFolder(filepath.Dir(path)) {
		return filepath.Dir(path)
	}
	return ""
}

// settingsFolder returns the innermost folder whose settings for agents or editors include path, or "".
func settingsFolder(path string) string {
	path = filepath.ToSlash(path)
	for at := strings.LastIndexByte(path, '/'); at > 0; at = strings.LastIndexByte(path[:at], '/') {
		rest := path[at+1:]
		// The first character spares most of the work, which every changed file pays for.
		isSettings := func(name string) bool {
			return rest != "" && rest[0] == name[0] && fsys.Within(rest, name) && name != ".gitmodules"
		}
		if fsys.WithinAny(rest, sensitive.AgentWorktrees) {
			break // an agent's worktree is a project of its own
		} else if slices.ContainsFunc(sensitive.WorkspaceProtected, isSettings) {
			return filepath.FromSlash(path[:at])
		}
	}
	return ""
}

// repositoryThatRuns returns the work tree whose core.hooksPath leads to a hook, or "".
func (d *Decider) repositoryThatRuns(hook string) string {
	repo, found := git.Find(filepath.Dir(hook))
	// husky's own hooks run the project's, one folder up.
	leadsToIt := func(folder string) bool {
		return folder == filepath.Dir(hook) || folder == filepath.Join(filepath.Dir(hook), "_")
	}
	if found && slices.ContainsFunc(repo.CorePaths("hookspath", d.Place.Home, d.ConfigHome), leadsToIt) {
		return repo.Root
	}
	return ""
}

func (d *Decider) isInRebuildable(dir string) bool {
	for roots := d.Workspace.Roots(); fsys.WithinAny(dir, roots) && !slices.Contains(roots, dir); dir = filepath.Dir(dir) {
		if rebuildable.ByName(filepath.Base(dir)) != rebuildable.Unknown {
			return true
		}
	}
	return false
}
