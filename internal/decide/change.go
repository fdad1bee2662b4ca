//go:build unix

package decide

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gsh/internal/config"
	"gsh/internal/draft"
	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/policy"
	"gsh/sandbox"
)

// Change is a change to a file that the gate has trapped: checkpoint 3.
type Change struct {
	Op gate.Op
	// File and From are as in [gate.Change].
	File, From gate.File
	// Mode is what a Chmod sets.
	Mode fs.FileMode
	By   Actor
	// Made reports whether this call created a path.
	Made func(path string) bool
}

// Actor is the process that makes a change. Its answers cost system calls.
type Actor interface {
	Program() string
	OpenFiles() []string
}

func (c Change) judge(d *Decider, _ Call) Ruling {
	profile := d.Profile()
	confined := profile.Backend != sandbox.Off
	if confined && d.isGitConfigUpdate(c) {
		return d.judgeGitConfig(c)
	}
	if confined && d.isModeProbe(c) {
		return rewrite(func() error { return fsys.ChmodNoLinks(c.File.Path, uint32(c.Mode)) })
	}
	if confined && (d.removesWorktree(c) || d.removesOpenedFolder(c)) {
		return rewrite(func() error { return draft.Remove(c.File.Path, draft.Folder) })
	}
	if save := d.savesPreferences(c); save != nil {
		return rewrite(save)
	}
	if d.removesPackageSecret(c) {
		return rewrite(func() error { return draft.Remove(c.File.Path, draft.File) })
	}
	files := []gate.File{c.File}
	if c.Op.MovesAway() {
		files = append(files, c.From)
	}
	for _, file := range files {
		switch access := profile.Access(file.Path); {
		case access == sandbox.Protected && !d.mayGo(c, file):
			return d.stop(protected, c.Op, file.Path)
		case access == sandbox.Writable && confined && d.becomesProtected(c, file):
			return d.stop(protected, c.Op, file.Path)
		case access == sandbox.Hidden:
			ruling := d.stop(secret, c.Op, file.Path)
			// The mask of a traced path is no read-only mount.
			isTraced := slices.ContainsFunc(profile.Traced, func(path string) bool {
				return file.Path == path || filepath.Dir(file.Path) == filepath.Dir(path) && profile.Access(filepath.Dir(path)) == sandbox.Hidden
			})
			ruling.File.Hidden, ruling.File.BySandbox = true, !d.Workspace.Contains(file.Path) && !isTraced
			return ruling
		case access == sandbox.ReadOnly && d.makesStandardFolder(c):
			return rewrite(func() error { return draft.MakeFolder(file.Path) })
		case access == sandbox.ReadOnly:
			ruling := d.stop(d.whyReadOnly(), c.Op, file.Path)
			ruling.File.BySandbox = true
			return d.askForFolders(ruling, c, file)
		case d.damagesRepository(c, file):
			return d.stop(gitFolder, c.Op, file.Path)
		}
	}
	if original := d.copiedStandIn(c); original != "" {
		ruling := d.stop(standIn, c.Op, original)
		if c.Op != gate.Rename { // a copy may be made from the real file, but not a commit
			ruling.Commands[0].Needs.Read = []string{original}
		}
		return ruling
	}
	return ruleOn()
}

// rewrite allows a change that the sandbox keeps the process from making itself.
func rewrite(change func() error) Ruling {
	ruling := ruleOn()
	ruling.File.Rewrite = change
	return ruling
}

// stop refuses changes to paths, and says what a grant would have to cover.
func (d *Decider) stop(by rule, op gate.Op, paths ...string) Ruling {
	ruling := ruleOn()
	ruling.File.Doing = by.doing(op)
	ruling.File.Draft = by == protected && d.canDraft(paths[0])
	for _, path := range paths {
		finding := by.deny(path)
		if by.grantable {
			finding.Needs.Write = d.writeNeeds(op, path)
		}
		ruling.add(finding)
	}
	return ruling
}

func (r rule) doing(op gate.Op) string {
	if r.verb != "" {
		return r.verb
	}
	switch op {
	case gate.Create, gate.Mkdir, gate.Link:
		return "creating"
	case gate.Remove:
		return "removing"
	case gate.Chmod, gate.Rename, gate.Exchange:
		return "changing"
	}
	return "writing"
}

// writeNeeds adds the folder through which an entry is made, replaced or removed.
func (d *Decider) writeNeeds(op gate.Op, path string) []string {
	parent := fsys.NearestExisting(filepath.Dir(path))
	inPlace := op == gate.Write || op == gate.Truncate || op == gate.Chmod
	if inPlace || d.Profile().Access(parent) == sandbox.Writable {
		return []string{path}
	}
	return []string{path, parent}
}

func (d *Decider) whyReadOnly() rule {
	switch {
	case d.Config.Policy.Mode == policy.ReadOnly:
		return readOnly
	case d.Config.Sandbox.FilesystemMode == config.AllowList:
		return unlisted
	}
	return outside
}

// makesStandardFolder recognises a tool that makes the parent of its own folder.
// An empty one does no harm, and the tool's next step shows what to ask for.
func (d *Decider) makesStandardFolder(c Change) bool {
	name, _ := strings.CutPrefix(c.File.Path, d.Place.Home+"/")
	return c.Op == gate.Mkdir && (name == ".config" || name == ".local/share") && !d.Preview && d.whyReadOnly() == outside &&
		filepath.Base(c.By.Program()) != "go" // for its telemetry
}

// mayGo reports whether a change only removes a path that the profile guards
// but lets go with its folder, as in git worktree remove.
func (d *Decider) mayGo(c Change, file gate.File) bool {
	enforced := *d.Profile()
	enforced.Guarded = nil
	return c.Op == gate.Remove && enforced.Access(file.Path) == sandbox.Writable && !d.damagesRepository(c, file)
}

// becomesProtected catches what no entry of the profile names: a folder or a
// link that takes the place of a protected path's parent, and the hooks and
// config of a submodule that is new.
func (d *Decider) becomesProtected(c Change, file gate.File) bool {
	if d.isNewGitProgram(c, file) || d.changesObeyedDeeper(c, file) {
		return true
	}
	if !c.Op.MovesAway() && c.Op != gate.Create && c.Op != gate.Link {
		return false
	}
	isBelow := func(path string) bool { return len(path) > len(file.Path) && fsys.Within(path, file.Path) }
	holdsOne := slices.ContainsFunc(d.Profile().Protected, isBelow) || slices.ContainsFunc(d.Profile().Guarded, isBelow)
	return holdsOne && d.Workspace.Contains(file.Path) && !git.IsProgram(c.By.Program())
}
