//go:build unix

package decide

import (
	"path/filepath"
	"slices"

	"gsh/internal/kernel/gate"
	"gsh/internal/sys/fsys"
	"gsh/internal/workspace/unit"
	"gsh/policy"
	"gsh/sandbox"
)

// askForFolders widens the needs of a change outside the workspace to the folder around it.
func (d *Decider) askForFolders(ruling Ruling, c Change, file gate.File) Ruling {
	if ruling.Rule != outside.id {
		return ruling
	}
	// A yes makes the folder. These would then copy into it, rather than to it.
	copies := slices.Contains([]string{"cp", "mv", "scp"}, filepath.Base(c.By.Program()))
	folders := unit.Around(d.landmarks(), file.Path, c.Op == gate.Mkdir && !copies)
	if len(folders) > 0 && (folders[0] != file.Path || c.Op == gate.Mkdir || c.Op == gate.Chmod) {
		ruling.Needs = policy.Grant{Dirs: folders}
		ruling.Commands[0].Needs = ruling.Needs
	}
	return ruling
}

// gitFolderAround returns the git folder, of the workspace or of an opened
// repository, that a path may lie in. A repository that the call itself has made
// does not count: git is still writing its config.
func (d *Decider) gitFolderAround(path string) string {
	for _, dir := range slices.Concat(d.Standing.Dirs, d.Grant.Dirs) {
		for _, gitDir := range [...]string{dir + "/.git", dir} {
			if fsys.Within(path, gitDir) && slices.Contains(d.Profile().Protected, gitDir+"/config") {
				return gitDir
			}
		}
	}
	return d.Workspace.CommonDir
}

// removesOpenedFolder recognises the last step of removing an opened folder,
// which takes a right to its parent that the sandbox does not have.
func (d *Decider) removesOpenedFolder(c Change) bool {
	isOpened := slices.Contains(d.Standing.Dirs, c.File.Path) || slices.Contains(d.Grant.Dirs, c.File.Path)
	return c.Op == gate.Remove && c.File.Kind == gate.Directory && isOpened && !d.Preview && d.Profile().Access(c.File.Path) == sandbox.Writable
}
