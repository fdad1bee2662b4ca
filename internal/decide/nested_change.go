//go:build unix

package decide

import (
	"path/filepath"
	"slices"

	"gsh/internal/git"
	"gsh/internal/kernel/gate"
	"gsh/sandbox"
)

// changesObeyedDeeper lets such files go with their folder, and lets git check them out.
func (d *Decider) changesObeyedDeeper(c Change, file gate.File) bool {
	return file == c.File && c.Op != gate.Remove && c.Op != gate.Mkdir && d.isObeyedDeeper(file.Path, c.Made) && !git.IsProgram(c.By.Program())
}

// removesPackageSecret recognises the removal of a package's .env, which must be able to go with its folder.
func (d *Decider) removesPackageSecret(c Change) bool {
	return c.Op == gate.Remove && !d.Preview && slices.Contains(d.Profile().Movable, c.File.Path) &&
		d.Workspace.Contains(c.File.Path) && d.Profile().Access(filepath.Dir(c.File.Path)) == sandbox.Writable
}
